import { readlink, realpath, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { ToolOptions } from '../../base/options.ts';
import { isInside } from '../../base/paths.ts';
import { git, NO_USER_CONFIG } from './git.ts';
import { walk } from './walk.ts';

/** Equal files give an equal commit. */
const SNAPSHOT_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'tlafit'],
    [`GIT_${role}_EMAIL`, 'tlafit@localhost'],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);

/** Removes the links that lead out of a copy, and counts what remains. */
export async function removeEscapingLinks(copy: string): Promise<{ files: number; removed: string[] }> {
  const removed: string[] = [];
  let files = 0;
  for await (const { path, isLink } of walk(copy)) {
    if (isLink && (await escapes(copy, join(copy, path)))) removed.push(path);
    else files++;
  }
  await Promise.all(removed.map((path) => rm(join(copy, path))));
  return { files, removed };
}

async function escapes(copy: string, link: string): Promise<boolean> {
  const target = await readlink(link);
  const named = resolve(dirname(link), target);
  return isAbsolute(target) || !isInside(copy, named) || !isInside(copy, await realpath(link).catch(() => named));
}

/**
 * Makes the copy a repository of one commit. Builds that ask git for a version then work, and git stops here
 * instead of finding a repository around the copy.
 */
export async function commitSnapshot(copy: string, options: ToolOptions): Promise<void> {
  const place = { cwd: copy, env: { ...NO_USER_CONFIG, ...SNAPSHOT_IDENTITY } };
  await git(place, ['init', '--quiet', '--initial-branch=main'], options);
  // With this threshold the objects go into one pack, which is quicker to write and to copy than a file each.
  await git(place, ['-c', 'core.bigFileThreshold=1', '-c', 'core.compression=1', 'add', '--all', '--force'], options);
  await git(place, ['commit', '--quiet', '--allow-empty', '--message=Snapshot'], options);
}
