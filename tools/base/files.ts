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

/** Reads a UTF-8 file, without its byte order mark. */
export async function readText(path: string, maxMebibytes = 16): Promise<string> {
  const status = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(error.code === 'ENOENT' ? `${path} does not exist` : messageOf(error));
  });
  if (!status.isFile()) throw new InputError(`${path} is not a file`);
  if (status.size > maxMebibytes * MEBIBYTE) throw new InputError(`${path} is over the limit of ${maxMebibytes} MiB`);
  return new TextDecoder().decode(await readFile(path));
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
