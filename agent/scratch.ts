/** The copy of the repository in which the model's `run` tool works. */
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { copyTree } from '../tools/base/folder.ts';
import { WorkingCopy } from '../tools/probe/build/working-copy.ts';
import type { Store } from './store/store.ts';

/** The `setup` that each scratch copy was made after. */
const setups = new WeakMap<Store, string | undefined>();

/** It is made again after each new `setup`, from the folder into which that has fetched. */
export async function scratchOf(store: Store): Promise<string> {
  const { original, source, scratch } = store.paths;
  const working = existsSync(source) ? await WorkingCopy.open(original, source) : undefined;
  const setup = working?.setup;
  if (existsSync(scratch) && (setup === undefined || setup === setups.get(store))) return scratch;
  const draft = `${scratch}.new`;
  for (const folder of [scratch, draft]) await rm(folder, { recursive: true, force: true });
  await (working && setup !== undefined ? working.copyUnprobed(draft) : copyTree(original, draft));
  await rename(draft, scratch);
  setups.set(store, setup);
  return scratch;
}
