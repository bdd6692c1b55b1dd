import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { EnvironmentError, messageOf } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import { cacheFolder } from '../base/paths.ts';

const MAX_WAIT_MS = 600_000;

export const tlaCache = (...path: string[]) => resolve(join(cacheFolder(), 'tla', ...path));

/** Lets one process at a time fill the part of the cache called `name`. */
export async function withCacheLock<T>(name: string, fill: () => Promise<T>): Promise<T> {
  await mkdir(tlaCache(), { recursive: true }).catch((error: unknown) => {
    throw new EnvironmentError(`The cache cannot be written (${messageOf(error)}). Set TLAFIT_CACHE to a folder.`);
  });
  return withLock(tlaCache(name), fill, { maxWaitMs: MAX_WAIT_MS });
}
