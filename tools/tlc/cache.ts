import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { EnvironmentError, messageOf } from '../base/errors.ts';
import { cacheFolder } from '../base/paths.ts';

/** Waits up to ten minutes for a holder that is alive. A dead holder's lock goes stale in seconds. */
const WAITING = { retries: 3000, factor: 1, minTimeout: 200 };

export const tlaCache = (...path: string[]) => resolve(join(cacheFolder(), 'tla', ...path));

/** Lets one process at a time fill the part of the cache called `name`. */
export async function withCacheLock<T>(name: string, fill: () => Promise<T>): Promise<T> {
  await mkdir(tlaCache(), { recursive: true }).catch((error: unknown) => {
    throw new EnvironmentError(`The cache cannot be written (${messageOf(error)}). Set TLAFIT_CACHE to a folder.`);
  });
  // A lock that was lost while the machine slept costs only repeated work, since each result appears atomically.
  const release = await lock(tlaCache(name), { realpath: false, retries: WAITING, onCompromised: () => {} });
  try {
    return await fill();
  } finally {
    await release().catch(() => {});
  }
}
