import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { uniqueBy } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { hold } from '../../tools/base/lock.ts';

/** Runs lie in the runs folder, in a batch there, or a few levels into a comparison. */
const DEEPEST = 4;

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

/** Holds the folder of a batch or a comparison while `use` works. It must be empty, or have the file `mark`. */
export async function withFolder<T>(folder: string, kind: string, mark: string, use: () => Promise<T>): Promise<T> {
  await mkdir(folder, { recursive: true });
  // A kill may have left the temporary file that was to become the mark.
  const isOurs = (name: string) => name.startsWith('.') || name.startsWith(mark);
  if (!existsSync(join(folder, mark)) && !(await readdir(folder)).every(isOurs)) {
    throw new InputError(`${folder} is neither empty nor a ${kind}'s folder, so the ${kind} cannot go there`);
  }
  const release = await hold(folder);
  return use().finally(release);
}

/** The keys in which what is asked for now differs from what a folder was begun on. */
export function changedKeys(begun: object, asked: object, keys = Object.keys(asked)): string[] {
  const [before, now] = JSON.parse(JSON.stringify([begun, asked]));
  return keys.filter((key) => !isDeepStrictEqual(before[key], now[key]));
}

/**
 * The wanted folders at or below `roots`, each once, and the others that lie beside them. A folder with nothing wanted
 * below it counts as one, however many it holds.
 */
export async function findFolders(
  roots: string[],
  isWanted: (folder: string) => boolean,
  enters = (_: string) => true,
) {
  async function below(folder: string, depth: number): Promise<string[]> {
    if (isWanted(folder) || depth === DEEPEST) return [folder];
    const children = (await readdir(folder).catch(() => [])).sort().map((name) => join(folder, name));
    const found: string[] = [];
    for (const child of children.filter(isFolder).filter(enters)) found.push(...(await below(child, depth + 1)));
    return found.some(isWanted) ? found : [folder];
  }
  const wrong = roots.find((root) => !isFolder(root));
  if (wrong !== undefined) throw new InputError(`${wrong} ${existsSync(wrong) ? 'is not a folder' : 'does not exist'}`);
  const found = (await Promise.all(roots.map((root) => below(root, 0)))).flat();
  return uniqueBy(found, (folder) => realpathSync(folder));
}
