import { lstat, mkdir, readdir, readFile, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../../../tools/base/errors.ts';
import { resolveInside } from '../../../tools/base/files.ts';
import { MEBIBYTE } from '../../../tools/base/machine.ts';

/** Redis takes no longer value, and holds all of them in memory. */
const MAX_MEBIBYTES = 512;

/** The first byte of a packed entry. */
const KIND = { file: 0, program: 1, link: 2, folder: 3 } as const;
const OWNER_MAY_RUN = 0o100;

/** A folder's entries by relative path, each packed. */
export type Parcel = Record<string, Buffer>;

/** By path, parents first, a stamp that changes whenever the entry does. `wanted` chooses among the top-level names. */
export async function stampsOf(root: string, wanted: (name: string) => boolean): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  let bytes = 0n;
  async function visit(path: string): Promise<void> {
    const status = await lstat(join(root, path), { bigint: true });
    bytes += status.size;
    if (bytes > MAX_MEBIBYTES * MEBIBYTE) {
      throw new InputError(`${root} is over the queue's limit of ${MAX_MEBIBYTES} MiB. Give a URL, or exclude more`);
    }
    stamps.set(path, status.isDirectory() ? 'folder' : `${status.ino} ${status.size} ${status.ctimeNs}`);
    if (status.isDirectory()) for (const name of await readdir(join(root, path))) await visit(`${path}/${name}`);
  }
  for (const name of (await readdir(root)).filter(wanted)) await visit(name);
  return stamps;
}

export async function packEntry(path: string): Promise<Buffer> {
  const status = await lstat(path);
  if (status.isDirectory()) return Buffer.of(KIND.folder);
  if (status.isSymbolicLink()) return Buffer.concat([Buffer.of(KIND.link), await readlink(path, 'buffer')]);
  const kind = status.mode & OWNER_MAY_RUN ? KIND.program : KIND.file;
  return Buffer.concat([Buffer.of(kind), await promisify(gzip)(await readFile(path), { level: 1 })]);
}

export async function pack(root: string, paths: Iterable<string>): Promise<Parcel> {
  const parcel: Parcel = {};
  for (const path of paths) parcel[path] = await packEntry(join(root, path));
  return parcel;
}

/** Writes a parcel into `root`, and nowhere else whatever its paths say. Links come last, so none is written through. */
export async function unpack(parcel: Parcel, root: string): Promise<void> {
  const isLink = ([, entry]: [string, Buffer]) => Number(entry[0] === KIND.link);
  for (const [name, entry] of Object.entries(parcel).sort((a, b) => isLink(a) - isLink(b))) {
    const path = resolveInside(root, name);
    const [kind, content] = [entry[0], entry.subarray(1)];
    await mkdir(kind === KIND.folder ? path : dirname(path), { recursive: true });
    if (kind === KIND.link) {
      await rm(path, { force: true });
      await symlink(content, path);
    } else if (kind !== KIND.folder) {
      const mode = kind === KIND.program ? 0o755 : 0o644;
      await writeFileAtomic(path, await promisify(gunzip)(content), { mode, fsync: false });
    }
  }
}
