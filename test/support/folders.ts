import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';

const made = [];
afterAll(() => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

export const fixture = (...path) => join(packageRoot, 'test/fixtures', ...path);

/** Writes `files`, a map from relative path to content, into a folder. */
export function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A new folder that holds `files`. It is removed after the file's tests. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tlafit-test-'));
  made.push(folder);
  write(folder, files);
  return folder;
}

/** The text of each file in a folder, by its name. */
export const textsIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
