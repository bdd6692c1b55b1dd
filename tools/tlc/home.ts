import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const FOLDER_PREFIX = 'tlafit-jvm-';
const folders = new Set<string>();
let swept = false;

/** A private folder for one JVM's files, which also serves as its home. */
export function makeHome(): string {
  if (!swept) {
    swept = true;
    process.once('exit', () => folders.forEach(removeHome));
    removeOrphans();
  }
  const folder = mkdtempSync(join(tmpdir(), `${FOLDER_PREFIX}${process.pid}-`));
  folders.add(folder);
  mkdirSync(join(folder, '.tlaplus'));
  writeFileSync(join(folder, '.tlaplus/esc.txt'), 'NO_STATISTICS\n');
  return folder;
}

export function removeHome(folder: string): void {
  folders.delete(folder);
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Another user's folder, or one that a dying JVM still writes to: a later process removes it.
  }
}

/** A process that was killed could not remove its state files, which may be gigabytes. */
function removeOrphans(): void {
  for (const name of readdirSync(tmpdir()).filter((entry) => entry.startsWith(FOLDER_PREFIX))) {
    try {
      process.kill(Number.parseInt(name.slice(FOLDER_PREFIX.length), 10), 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ESRCH') removeHome(join(tmpdir(), name));
    }
  }
}

/** Counts 0 when TLC removes a folder during the count. The next count sees what is left. */
export function bytesIn(folder: string): number {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0)
      .reduce((sum, size) => sum + size, 0);
  } catch {
    return 0;
  }
}
