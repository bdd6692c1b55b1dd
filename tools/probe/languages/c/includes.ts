/** What a file takes from the headers that it includes by a quoted name. */
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { memoized } from '../../../base/collections.ts';
import { type Macros, macrosIn } from '../../../code/parse/c/macros.ts';
import { isDirective, partsOfDirective, tokensOf } from '../../../code/parse/c/tokens.ts';
import type { SourceFile } from '../language.ts';

/** The header beside the file that includes it, or else the only one of that name. `written` has its quotes. */
export function headerOf(written: string, from: string, folder: string): string | undefined {
  const name = /^"(.+)"$/.exec(written)?.[1];
  if (!name) return undefined;
  const beside = posix.join(posix.dirname(from), name);
  const place = join(folder, beside);
  if (!beside.startsWith('../') && existsSync(place) && lstatSync(place).isFile()) return beside;
  const found = globSync(`**/${escapePath(posix.basename(name))}`, { cwd: folder, followSymbolicLinks: false });
  const matches = found.filter((path) => `/${path}`.endsWith(`/${name}`));
  return matches.length === 1 ? matches[0] : undefined;
}

const directivesOf = memoized((text: string) => tokensOf(text).filter(isDirective));

/** Under any condition, so a name may have several definitions. */
export function visibleMacros({ folder, path, text }: SourceFile): Macros {
  const files = new Map([[path, directivesOf(text)]]);
  const names = new Set<string>();
  // A map's iterator also visits what is added on the way.
  for (const [from, directives] of files) {
    for (const [kind, written] of directives.map(partsOfDirective)) {
      const key = `${posix.dirname(from)} ${written}`;
      const header = kind === 'include' && !names.has(key) && headerOf(written, from, folder);
      names.add(key);
      if (header && !files.has(header)) files.set(header, directivesOf(readFileSync(join(folder, header), 'utf8')));
    }
  }
  return macrosIn([...files.values()].flat());
}
