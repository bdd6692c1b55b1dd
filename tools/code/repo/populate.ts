import { chmod, constants, copyFile, lstat, mkdir, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import pLimit from 'p-limit';
import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { isInside } from '../../base/paths.ts';
import { git, inGitFolder, NO_USER_CONFIG, records } from './git.ts';
import type { Repository } from './source-schema.ts';
import { type Entry, walk } from './walk.ts';

const MAX_FILES = 200_000;
const MAX_GIBIBYTES = 4;
const PARALLEL_COPIES = 16;
const OWNER_WRITES = 0o200;
const SUBMODULE_MODE = '160000';

type Skip = (path: string) => boolean;

function checkSize(files: number, bytes: number): void {
  if (files <= MAX_FILES && bytes <= MAX_GIBIBYTES * 2 ** 30) return;
  throw new InputError(
    `the source is over the limit of ${MAX_FILES.toLocaleString('en-US')} files and ${MAX_GIBIBYTES} GiB. Give a subfolder, or leave data out with --exclude`,
  );
}

/** Copies a folder as it is on disk. */
export async function copyFolder(folder: string, dest: string, skip: Skip, options: ToolOptions): Promise<void> {
  const entries: (Entry & { mode: number })[] = [];
  let bytes = 0;
  for await (const entry of walk(folder, skip)) {
    options.signal?.throwIfAborted();
    const { mode, size } = await lstat(join(folder, entry.path));
    entries.push({ ...entry, mode });
    bytes += size;
    checkSize(entries.length, bytes);
  }
  const limit = pLimit(PARALLEL_COPIES);
  const copy = async ({ path, isLink, mode }: (typeof entries)[number]) => {
    options.signal?.throwIfAborted();
    const [from, to] = [join(folder, path), join(dest, path)];
    await mkdir(dirname(to), { recursive: true });
    if (isLink) return symlink(await portableTarget(folder, from), to);
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    if (!(mode & OWNER_WRITES)) await chmod(to, mode | OWNER_WRITES);
  };
  // Every copy settles first, so that none is still writing when the caller clears up after a failure.
  const failed = (await Promise.allSettled(entries.map((entry) => limit(copy, entry)))).find(
    (result) => result.status === 'rejected',
  );
  if (failed) throw failed.reason;
}

/** An absolute link to a place in the source must lead to that place in the copy. */
async function portableTarget(folder: string, link: string): Promise<string> {
  const target = await readlink(link);
  return isAbsolute(target) && isInside(folder, target) ? relative(dirname(link), target) || '.' : target;
}

export interface LeftOut {
  submodules: string[];
  /** Files whose content the repository lacks, as a partial clone does. */
  missing: string[];
}

/** Writes the files of a commit. A throwaway repository borrows the objects, so the real one is only read. */
export async function copyCommit(
  { gitFolder, prefix, commit }: Repository & { commit: string },
  dest: string,
  skip: Skip,
  options: ToolOptions,
): Promise<LeftOut> {
  const listed = (await treeEntries({ gitFolder, prefix }, commit, options)).filter(({ path }) => !skip(path));
  const blobs = listed.filter(({ mode }) => mode !== SUBMODULE_MODE);
  const place = { cwd: dest, env: NO_USER_CONFIG };
  await git(place, ['init', '--quiet', `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`], options);
  await writeFile(join(dest, '.git/objects/info/alternates'), join(gitFolder, 'objects'));

  const ids = blobs.map(({ id }) => `${id}\n`).join('');
  const answers = ids && (await git({ ...place, input: ids }, ['cat-file', '--batch-check=%(objectsize)'], options));
  const sizes = answers.split('\n').map(Number);
  const present = blobs.filter((_, index) => !Number.isNaN(sizes[index]));
  checkSize(
    present.length,
    sizes.reduce((sum, size) => sum + (size || 0), 0),
  );

  const index = present.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
  if (index) await git({ ...place, input: index }, ['update-index', '-z', '--index-info'], options);
  await git(place, ['checkout-index', '--all'], options);
  await rm(join(dest, '.git'), { recursive: true });
  return {
    submodules: listed.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path),
    missing: blobs.filter((_, index) => Number.isNaN(sizes[index])).map(({ path }) => path),
  };
}

async function treeEntries({ gitFolder, prefix }: Repository, commit: string, options: ToolOptions) {
  const args = ['ls-tree', '-r', '-z', '--full-tree', commit, '--', prefix || '.'];
  return records(await git(inGitFolder(gitFolder), args, options)).map((record) => {
    const tab = record.indexOf('\t');
    const [mode = '', , id = ''] = record.slice(0, tab).split(' ');
    return { mode, id, path: record.slice(tab + 1 + prefix.length) };
  });
}
