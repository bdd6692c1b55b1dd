import picomatch from 'picomatch';
import { InputError } from '../../base/errors.ts';

/**
 * Tests paths relative to the source's root. As in .gitignore, a glob without an inner slash applies at any depth,
 * and a folder that matches takes all its contents with it.
 */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const trimmed = glob.trim().replace(/\/+$/, '');
    const bare = trimmed.replace(/^\.?\//, '');
    if (bare === '' || bare === '.' || bare.split('/').includes('..')) {
      throw new InputError(
        `the glob ${JSON.stringify(glob)} names nothing inside the repository. Write one as tla/ or *.tla`,
      );
    }
    const pattern = trimmed.includes('/') ? bare : `**/${bare}`;
    return [pattern, `${pattern}/**`];
  });
  return picomatch(patterns, { dot: true, nonegate: true, flags: 's' });
}

export interface Exclusion {
  has(path: string): boolean;
  /** The globs that no path given to `has` has matched, which are likely to be misspelt. */
  unused(): string[];
}

export function exclusionOf(globs: readonly string[]): Exclusion {
  const rules = globs.map((glob) => ({ glob, matches: pathMatcher([glob]), used: false }));
  return {
    has(path) {
      const matching = rules.filter((rule) => rule.matches(path));
      for (const rule of matching) rule.used = true;
      return matching.length > 0;
    },
    unused: () => rules.filter((rule) => !rule.used).map((rule) => rule.glob),
  };
}
