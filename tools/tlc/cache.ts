import { existsSync } from 'node:fs';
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

/** The path of `name` in the cache, which `make` must create whole or not at all. Only the first caller runs it. */
export async function cached(name: string, make: (path: string) => Promise<void>): Promise<string> {
  const path = tlaCache(name);
  if (!existsSync(path)) await withCacheLock(name, async () => existsSync(path) || make(path));
  return path;
}
