/** Fills the folder of a copy. The functions that leave something out give warnings that say what. */

import { chmod, constants, copyFile, lstat, mkdir, readlink, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { advice } from '../../base/advice.ts';
import { sumOf } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { gitIn, gitOf, NO_USER_CONFIG } from '../../base/git.ts';
import type { ToolOptions } from '../../base/options.ts';
import { isInside } from '../../base/paths.ts';
import { listed, plural } from '../../base/text.ts';
import { filesAndLinks, type PathTest } from './source-paths.ts';
import type { Repository } from './source-schema.ts';

const MAX_FILES = 200_000;
const MAX_GIBIBYTES = 4;
const PARALLEL_COPIES = 16;
const PATHS_IN_WARNING = 5;
const OWNER_WRITES = 0o200;
const SUBMODULE_MODE = '160000';

function checkSize(files: number, bytes: number): void {
  if (files <= MAX_FILES && bytes <= MAX_GIBIBYTES * 2 ** 30) return;
  const limit = `${plural(MAX_FILES, 'file')} and ${MAX_GIBIBYTES} GiB`;
  throw new InputError(`the source is over the limit of ${limit}. Give a subfolder, or ${advice('exclude')}`);
}

function leftOut(entries: { path: string }[], noun: string, why: string): string[] {
  const paths = entries.map(({ path }) => path);
  return paths.length > 0
    ? [`The copy leaves out ${plural(paths.length, noun)} ${why}: ${listed(paths, PATHS_IN_WARNING)}`]
    : [];
}

/** Copies a folder as it is on disk. */
export async function copyFolder(folder: string, dest: string, skip: PathTest, { signal }: ToolOptions): Promise<void> {
  const copies: (() => Promise<void>)[] = [];
  let bytes = 0;
  for await (const { path, isLink } of filesAndLinks(folder, skip)) {
    signal?.throwIfAborted();
    const [from, to] = [join(folder, path), join(dest, path)];
    const { mode, size } = await lstat(from);
    bytes += size;
    checkSize(copies.length + 1, bytes);
    copies.push(async () => {
      signal?.throwIfAborted();
      await mkdir(dirname(to), { recursive: true });
      if (isLink) return symlink(await portableTarget(folder, from), to);
      await copyFile(from, to, constants.COPYFILE_FICLONE);
      if (!(mode & OWNER_WRITES)) await chmod(to, mode | OWNER_WRITES);
    });
  }
  const limit = pLimit(PARALLEL_COPIES);
  const started = copies.map((copy) => limit(copy));
  // Every copy settles first, so that none is still writing when the caller clears up after a failure.
  await Promise.allSettled(started);
  await Promise.all(started);
}

/** An absolute link to a place in the source must lead to that place in the copy. */
async function portableTarget(folder: string, link: string): Promise<string> {
  const target = await readlink(link);
  return isAbsolute(target) && isInside(folder, target) ? relative(dirname(link), target) || '.' : target;
}

/** Writes the files of a commit. A throwaway repository borrows the objects, so the real one is only read. */
export async function copyCommit(from: Repository, commit: string, dest: string, skip: PathTest, options: ToolOptions) {
  const { gitFolder, prefix } = from;
  const source = gitOf(gitFolder, options);
  const tree = await source.list(['ls-tree', '-r', '-z', '--full-tree', commit, '--', prefix || '.']);
  const entries = tree.flatMap((record) => {
    const [mode, , id] = record.split(/\s/, 3);
    const path = record.slice(record.indexOf('\t') + 1 + prefix.length);
    return skip(path) ? [] : { mode, id, path };
  });
  const blobs = entries.filter(({ mode }) => mode !== SUBMODULE_MODE);
  const git = gitIn(dest, options, NO_USER_CONFIG);
  await git.run(['init', '--quiet', `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`]);
  await writeFile(join(dest, '.git/objects/info/alternates'), join(gitFolder, 'objects'));

  // A partial clone lacks the content of some files.
  const ids = blobs.map(({ id }) => `${id}\n`).join('');
  const sizes = (ids && (await git.run(['cat-file', '--batch-check=%(objectsize)'], ids))).split('\n').map(Number);
  const present = blobs.filter((_, index) => !Number.isNaN(sizes[index]));
  const missing = blobs.filter((_, index) => Number.isNaN(sizes[index]));
  const bytes = sumOf(sizes, (size) => size || 0);
  checkSize(present.length, bytes);

  const index = present.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
  if (index) await git.run(['update-index', '-z', '--index-info'], index);
  await git.run(['checkout-index', '--all']);
  await rm(join(dest, '.git'), { recursive: true });
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE);
  return [
    ...leftOut(submodules, 'submodule', '(to include submodules, give a checkout that has them, with no ref)'),
    ...leftOut(missing, 'file', 'whose content is not in the repository'),
  ];
}

async function escapes(copy: string, link: string): Promise<boolean> {
  const target = await readlink(link);
  const named = resolve(dirname(link), target);
  return isAbsolute(target) || !isInside(copy, named) || !isInside(copy, await realpath(link).catch(() => named));
}

/** Removes the links that lead out of a copy, and counts what remains. */
export async function removeEscapingLinks(copy: string): Promise<{ files: number; warnings: string[] }> {
  const removed: { path: string }[] = [];
  let files = 0;
  for await (const entry of filesAndLinks(copy)) {
    if (entry.isLink && (await escapes(copy, join(copy, entry.path)))) removed.push(entry);
    else files++;
  }
  await Promise.all(removed.map(({ path }) => rm(join(copy, path))));
  return { files, warnings: leftOut(removed, 'symbolic link', 'leading outside the source') };
}

/**
 * Makes the copy a repository of one commit, which is equal for equal files. Builds that ask git for a version then
 * work, and git stops here instead of finding a repository around the copy.
 */
export async function commitSnapshot(copy: string, options: ToolOptions): Promise<void> {
  const date = '2000-01-01T00:00:00Z';
  const git = gitIn(copy, options, { ...NO_USER_CONFIG, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  await git.run(['init', '--quiet', '--initial-branch=main']);
  // With this threshold the objects go into one pack, which is quicker to write and to copy than a file each.
  await git.run(['-c', 'core.bigFileThreshold=1', '-c', 'core.compression=1', 'add', '--all', '--force']);
  const author = ['-c', 'user.name=tlafit', '-c', 'user.email=tlafit@localhost'];
  await git.run([...author, 'commit', '--quiet', '--allow-empty', '--message=Snapshot']);
}
