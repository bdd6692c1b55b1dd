import { existsSync, statSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import { layoutOf } from '../store/store.ts';
import type { Skip } from './skip.ts';

const DEEPEST = 4;

export interface Found {
  kind: 'run' | 'comparison';
  folder: string;
}
type Seen = Found | { kind: 'foreign'; folder: string };

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

/** A folder with nothing of tlafit's below it is one foreign folder, however many it holds. */
async function below(folder: string, depth: number, out: string): Promise<Seen[]> {
  if (existsSync(layoutOf(folder).record)) return [{ kind: 'run', folder }];
  if (existsSync(join(folder, 'plan.json')) && isFolder(join(folder, 'tries'))) return [{ kind: 'comparison', folder }];
  const found: Seen[] = [];
  for (const name of depth < DEEPEST ? (await readdir(folder)).sort() : []) {
    const child = join(folder, name);
    if (!name.startsWith('.') && isFolder(child) && (await realpath(child)) !== out)
      found.push(...(await below(child, depth + 1, out)));
  }
  return found.some(({ kind }) => kind !== 'foreign') ? found : [{ kind: 'foreign', folder }];
}

/** The runs and comparisons at or below `paths`, each once. The export's own folder, `out`, is passed over. */
export async function findFolders(paths: string[], out: string, skip: Skip): Promise<Found[]> {
  const wrong = paths.find((path) => !isFolder(path));
  if (wrong !== undefined)
    throw new InputError(
      existsSync(wrong) ? `${wrong} is a file. Give the folder of a run or a comparison.` : `${wrong} does not exist`,
    );
  const own = existsSync(out) ? await realpath(out) : out;
  const distinct = new Map<string, Found>();
  for (const path of paths) {
    for (const found of await below(path, 0, own)) {
      if (found.kind === 'foreign') skip(found.folder, 'it holds no run or comparison');
      else distinct.set(await realpath(found.folder), found);
    }
  }
  return [...distinct.values()];
}
