import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { inject } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';

export const fixture = (...path) => join(packageRoot, 'test/fixtures', ...path);

/** Writes `files`, a map from relative path to content, into a folder. */
export function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A new folder that holds `files`. It is removed after the last test. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(inject('folders') + sep);
  write(folder, files);
  return folder;
}

/** The text of each file in a folder, by its name. */
export const textsIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
