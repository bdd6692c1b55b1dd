import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, vi } from 'vitest';
import { sha256 } from '../../../tools/base/files.ts';
import { copySource } from '../../../tools/code/repo/copy.ts';
import { folderWith } from '../../support/folders.ts';
import { commit, git } from '../../support/git.ts';

beforeEach(() => {
  vi.stubEnv('TLAFIT_CACHE', folderWith());
  vi.stubEnv('no_proxy', '127.0.0.1');
});
afterEach(() => vi.unstubAllEnvs());

export { commit, git };

export function repositoryWith(files) {
  const folder = folderWith();
  git(folder, 'init');
  commit(folder, 'Start', files);
  return folder;
}

/** Every file and link below a folder, outside .git. */
export const filesIn = (folder) =>
  execFileSync('find', ['.', '-name', '.git', '-prune', '-o', '!', '-type', 'd', '-print0'], {
    cwd: folder,
    encoding: 'utf8',
  })
    .split('\0')
    .filter(Boolean)
    .map((path) => path.slice(2))
    .sort();

/** The content and time of everything below a folder, .git included. */
export const fingerprint = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => {
    const status = lstatSync(join(folder, name));
    return [name, status.mtimeMs, status.isFile() && sha256(readFileSync(join(folder, name)))];
  });

export async function copyOf(from, request = {}) {
  const dest = request.dest ?? join(folderWith(), 'copy');
  const source = await copySource({ source: from, dest, ...request });
  return { source, dest, files: filesIn(dest), read: (path) => readFileSync(join(dest, path), 'utf8') };
}
