/** What users stored with a release, as an archive. A placeholder stands for the folder that held it. */
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

export const RELEASES = ['0.1.0'];
export const ROOT = '/@stored@';
export const ARCHIVE = 'stored.tar.gz';
export const PROMISES = 'promises.json';

export const promisesOf = (release) => JSON.parse(readFileSync(join(import.meta.dirname, release, PROMISES), 'utf8'));

export const filesBelow = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

export function replaceBelow(folder, old, next) {
  for (const file of filesBelow(folder)) {
    const bytes = readFileSync(file);
    if (isUtf8(bytes) && bytes.includes(old)) writeFileSync(file, bytes.toString().replaceAll(old, next));
  }
}

/** Lays out what was stored with a release in `folder`, as if it had been made there. */
export async function unpack(release, folder) {
  await execa('tar', ['-xzf', join(import.meta.dirname, release, ARCHIVE), '-C', folder]);
  replaceBelow(folder, ROOT, folder);
}
