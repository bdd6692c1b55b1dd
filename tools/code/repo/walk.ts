import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';

export interface Entry {
  /** Relative to the root, with forward slashes. */
  path: string;
  isLink: boolean;
}

/** The files and links below `root`, in order. It follows no link, and enters no .git and no folder that `skip` names. */
export async function* walk(
  root: string,
  skip: (path: string) => boolean = () => false,
  below = '',
): AsyncGenerator<Entry> {
  const entries = await readdir(join(root, below), { withFileTypes: true }).catch((error: unknown) => {
    throw new InputError(`cannot list ${join(root, below)}: ${messageOf(error)}`);
  });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = below + entry.name;
    if (entry.name === '.git' || skip(path)) continue;
    if (entry.isDirectory()) yield* walk(root, skip, `${path}/`);
    else if (entry.isFile() || entry.isSymbolicLink()) yield { path, isLink: entry.isSymbolicLink() };
  }
}
