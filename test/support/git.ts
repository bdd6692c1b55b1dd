import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { write } from './folders.ts';

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost', '-c', 'init.defaultBranch=main'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Commits `files`, and returns the commit's id. */
export function commit(folder, message, files = {}) {
  write(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--message', message);
  return git(folder, 'rev-parse', 'HEAD');
}
