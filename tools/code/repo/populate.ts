/** Fills the folder of a copy. The functions that leave something out give warnings that say what. */

import { copyFileSync, existsSync, lstatSync, type Stats } from 'node:fs';
import { chmod, constants, mkdir, readlink, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { advice } from '../../base/advice.ts';
import { groupsOf, sumOf } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { type Git, gitIn, gitOf, NO_USER_CONFIG } from '../../base/git.ts';
import type { ToolOptions } from '../../base/options.ts';
import { isInside } from '../../base/paths.ts';
import { listed, plural } from '../../base/text.ts';
import { filesAndLinks, type PathTest } from './source-paths.ts';
import type { Repository } from './source-schema.ts';

const MAX_FILES = 200_000;
const MAX_GIBIBYTES = 4;
/** Past this many files the copy's commit is empty, since adding them costs more than copying them. */
const MOST_COMMITTED = 10_000;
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

/** Node decodes such a name with this character, and then finds no file by it. */
const isMisnamed = (path: string) => path.includes('\uFFFD');
const MISNAMED = 'whose name is not UTF-8';

/** Copies a folder as it is on disk. Waiting for each of many small files would cost several times the copy. */
export async function copyFolder(folder: string, dest: string, skip: PathTest, { signal }: ToolOptions) {
  const misnamed: { path: string }[] = [];
  const isLost = (path: string) => isMisnamed(path) && !existsSync(join(folder, path)) && misnamed.push({ path }) > 0;
  const files: { path: string; status: Stats }[] = [];
  let bytes = 0;
  for await (const { path } of filesAndLinks(folder, (path) => skip(path) || isLost(path))) {
    signal?.throwIfAborted();
    const status = lstatSync(join(folder, path));
    bytes += status.size;
    checkSize(files.push({ path, status }), bytes);
  }
  for (const group of groupsOf(files, ({ path }) => dirname(path))) {
    signal?.throwIfAborted();
    await mkdir(join(dest, dirname(group[0].path)), { recursive: true });
    for (const { path, status } of group) {
      const [from, to] = [join(folder, path), join(dest, path)];
      if (status.isSymbolicLink()) await symlink(await portableTarget(folder, from), to);
      else copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      if (!(status.mode & OWNER_WRITES)) await chmod(to, status.mode | OWNER_WRITES);
    }
  }
  return leftOut(misnamed, 'path', MISNAMED);
}

/** Git leaves an empty folder for a submodule that was never fetched, and the build then fails far from the cause. */
export async function missingSubmodules(git: Git, folder: string, skip: PathTest): Promise<string[]> {
  const empty = (await git.list(['ls-files', '-z', '--stage']))
    .filter((record) => record.startsWith(SUBMODULE_MODE))
    .map((record) => ({ path: record.slice(record.indexOf('\t') + 1) }))
    .filter(({ path }) => !skip(path) && !existsSync(join(folder, path, '.git')));
  return leftOut(empty, 'submodule', 'that the checkout lacks (run git submodule update --init --recursive)');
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
  const blobs = entries.filter(({ mode, path }) => mode !== SUBMODULE_MODE && !isMisnamed(path));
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
    ...leftOut(
      entries.filter(({ path }) => isMisnamed(path)),
      'file',
      MISNAMED,
    ),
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
export async function commitSnapshot(copy: string, files: number, options: ToolOptions): Promise<void> {
  const date = '2000-01-01T00:00:00Z';
  const git = gitIn(copy, options, { ...NO_USER_CONFIG, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  await git.run(['init', '--quiet', '--initial-branch=main']);
  // With this threshold the objects go into one pack, which is quicker to write and to copy than a file each.
  const packed = ['-c', 'core.bigFileThreshold=1', '-c', 'core.compression=1'];
  if (files <= MOST_COMMITTED) await git.run([...packed, 'add', '--all', '--force']);
  const author = ['-c', 'user.name=tlafit', '-c', 'user.email=tlafit@localhost'];
  await git.run([...author, 'commit', '--quiet', '--allow-empty', '--message=Snapshot']);
}
