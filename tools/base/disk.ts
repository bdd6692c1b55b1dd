/** Faults of the disk, which must be taken neither for the spec's nor for the code's. */
import { accessSync, constants, existsSync, mkdirSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { EnvironmentError, messageOf } from './errors.ts';
import { MEBIBYTE } from './machine.ts';

/** How the system, and so every program, says it. */
export const NO_ROOM = /No space left on device|Disk quota exceeded/i;

export const diskFull = (folder: string) =>
  new EnvironmentError(`The disk is full, at or near ${folder}. Make room, or move TMPDIR, TLAFIT_CACHE or --out.`);

/** For a program that failed while it wrote to `folder`, and that may not say why. */
export function requireRoom(folder: string): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < MEBIBYTE) throw diskFull(folder);
}

/** Makes a folder of the cache. Node's own `recursive` never ends below a folder such as /proc. */
export function writableCache(folder: string): void {
  if (!existsSync(dirname(folder))) writableCache(dirname(folder));
  try {
    if (!existsSync(folder)) mkdirSync(folder);
    accessSync(folder, constants.W_OK);
  } catch (error) {
    // Another process has just made it.
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return;
    throw new EnvironmentError(
      `The cache cannot be written (${messageOf(error)}). Set TLAFIT_CACHE to a folder that can.`,
    );
  }
}
