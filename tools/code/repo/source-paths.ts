/** Paths below a source's root, with forward slashes. */
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import { InputError, messageOf } from '../../base/errors.ts';
import { listFiles } from '../../base/folder.ts';
import { didYouMean } from '../../base/text.ts';

const MAX_SUGGESTIONS = 3;

type FileOrLink = { path: string; isLink: boolean };
export type PathTest = (path: string) => boolean;

/** As in .gitignore, a glob without an inner slash applies at any depth, and a folder takes all its contents with it. */
export function pathMatcher(globs: readonly string[]): PathTest {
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

/** What a query's globs ask for, which is everything if they name only the root. */
export function wantedBy(globs: readonly string[]): PathTest {
  const narrower = globs.filter((glob) => !/^(\.\/?)?$/.test(glob));
  return narrower.length > 0 ? pathMatcher(narrower) : () => true;
}

/** The files and links below `root`, in order. It follows no link, and enters no .git and no folder that `skip` names. */
export async function* filesAndLinks(root: string, skip?: PathTest, below = ''): AsyncGenerator<FileOrLink> {
  const entries = await readdir(join(root, below), { withFileTypes: true }).catch((error: unknown) => {
    throw new InputError(`cannot list ${join(root, below)}: ${messageOf(error)}`);
  });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = below + entry.name;
    if (entry.name === '.git' || skip?.(path)) continue;
    if (entry.isDirectory()) yield* filesAndLinks(root, skip, `${path}/`);
    else if (entry.isFile() || entry.isSymbolicLink()) yield { path, isLink: entry.isSymbolicLink() };
  }
}

/** A sentence that offers the files that a missing path may stand for, or nothing. */
export async function suggestPath(root: string, path: string): Promise<string> {
  const paths = await listFiles(root, { hidden: true });
  const namesakes = paths.filter((other) => basename(other) === basename(path)).slice(0, MAX_SUGGESTIONS);
  return namesakes.length > 0 ? ` Did you mean ${namesakes.join(' or ')}?` : didYouMean(path, paths);
}
