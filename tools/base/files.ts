import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';
import { InputError, messageOf } from './errors.ts';
import { MEBIBYTE } from './machine.ts';
import { isInside } from './paths.ts';

const LARGEST_JSON_MEBIBYTES = 256;

async function readBytes(path: string, maxMebibytes = 16): Promise<Buffer> {
  const status = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(error.code === 'ENOENT' ? `${path} does not exist` : messageOf(error));
  });
  if (!status.isFile()) throw new InputError(`${path} is not a file`);
  if (status.size > maxMebibytes * MEBIBYTE) throw new InputError(`${path} is over the limit of ${maxMebibytes} MiB`);
  return readFile(path);
}

/** Reads a file that a user wrote for tlafit, without its byte order mark. Anything but UTF-8 text is refused. */
export async function readText(path: string, maxMebibytes?: number): Promise<string> {
  const bytes = await readBytes(path, maxMebibytes);
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  throw new InputError(`${path} is not UTF-8 text. If it was saved as UTF-16 or Latin-1, save it again as UTF-8`);
}

/** Reads a file of the target, or one that its program wrote. These are in whatever encoding their owners chose. */
export async function readForeign(path: string, maxMebibytes?: number): Promise<string> {
  return new TextDecoder().decode(await readBytes(path, maxMebibytes));
}

/** Writes a whole file or nothing, and makes its folder. */
export async function writeText(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, text);
}

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeText(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Resolves a path that someone else chose, and refuses one that leaves `root` by name or through a link. */
export function resolveInside(root: string, path: string): string {
  const resolved = resolve(root, path);
  let existing = resolved;
  while (!existsSync(existing)) existing = dirname(existing);
  if (!isInside(resolve(root), resolved) || !isInside(realpathSync(root), realpathSync(existing))) {
    throw new InputError(`${path} leads outside the folder that it must stay in`);
  }
  return resolved;
}

export async function withTempFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'tlafit-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

export const hashOfFile = async (path: string) => sha256(await readFile(path));

/** Reads a JSON file that tlafit wrote. These can be far larger than the files that people write. */
export async function readJson<S extends z.ZodType>(path: string, schema: S): Promise<z.output<S>> {
  const text = await readText(path, LARGEST_JSON_MEBIBYTES);
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    throw new InputError(`${path} is damaged, or comes from a newer tlafit: ${messageOf(error).slice(0, 500)}`);
  }
}
