import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { writableCache } from '../base/disk.ts';
import { hashOfFile, writeText } from '../base/files.ts';
import { withLock } from '../base/lock.ts';
import { cacheFolder } from '../base/paths.ts';

const MAX_WAIT_MS = 600_000;

export const tlaCache = (...path: string[]) => resolve(join(cacheFolder(), 'tla', ...path));

/** Lets one process at a time fill the part of the cache called `name`. */
export async function withCacheLock<T>(name: string, fill: () => Promise<T>): Promise<T> {
  writableCache(tlaCache());
  return withLock(tlaCache(name), fill, { maxWaitMs: MAX_WAIT_MS });
}

/** The path of `name` in the cache, which `make` must create whole or not at all. Only the first caller runs it. */
export async function cached(name: string, make: (path: string) => Promise<void>): Promise<string> {
  const path = tlaCache(name);
  if (!existsSync(path)) await withCacheLock(name, async () => existsSync(path) || make(path));
  return path;
}

/** Has `make` write `files`, unless they are in the cache just as it last wrote them. */
export async function keepWhole(name: string, files: string[], make: () => Promise<void>): Promise<void> {
  const seal = tlaCache(`${name}.sha256`);
  const hashes = async () => (await Promise.all(files.map((file) => hashOfFile(file).catch(() => 'none')))).join('\n');
  const isWhole = async () => (await readFile(seal, 'utf8').catch(() => '')) === (await hashes());
  if (await isWhole()) return;
  await withCacheLock(name, async () => {
    if (await isWhole()) return;
    await make();
    await writeText(seal, await hashes());
  });
}
