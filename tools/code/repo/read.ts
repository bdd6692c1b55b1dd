import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { readForeign, resolveInside } from '../../base/files.ts';
import { clip, plural } from '../../base/text.ts';
import { suggestPath } from './source-paths.ts';

const MAX_LINES = 1000;
const MAX_CHARACTERS = 40_000;
const MAX_LINE_LENGTH = 1000;

/** Consecutive lines of a file, or entries of a folder, counted from 1. */
export interface Excerpt {
  kind: 'file' | 'folder';
  path: string;
  from: number;
  /** A folder's subfolders end in a slash. */
  lines: string[];
  total: number;
  /** Where to go on, when the size limit cut the range short. */
  next?: number;
}

/** Splits as editors and compilers count: a last line break does not start another line. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

export const isBinary = (text: string) => text.includes('\0');

/** Reads lines `from` to `to` of a file below `root`, or lists a folder. */
export async function readRange(root: string, path: string, from = 1, to?: number): Promise<Excerpt> {
  if (!Number.isInteger(from) || from < 1 || (to !== undefined && !(Number.isInteger(to) && to >= from))) {
    throw new InputError(`lines ${from} to ${to ?? 'the end'} are not a range: lines count from 1`);
  }
  const resolved = resolveInside(root, path);
  const shown = relative(resolve(root), resolved) || '.';
  if (shown.split(sep).includes('.git') || !existsSync(resolved)) {
    throw new InputError(`${path} does not exist.${await suggestPath(root, shown)}`);
  }
  const kind = (await stat(resolved)).isDirectory() ? 'folder' : 'file';
  const text = kind === 'file' ? await readForeign(resolved) : '';
  if (isBinary(text)) throw new InputError(`${shown} is not UTF-8 text`);
  const all = kind === 'file' ? linesOf(text) : await entriesOf(resolved);
  if (from > Math.max(all.length, 1)) throw new InputError(`${shown} has only ${plural(all.length, 'line')}`);
  const wanted = all.slice(from - 1, to);
  const lines = fitted(wanted);
  const next = lines.length < wanted.length ? from + lines.length : undefined;
  return { kind, path: shown, from, lines, total: all.length, next };
}

async function entriesOf(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .flatMap((entry) => (entry.name === '.git' ? [] : entry.name + (entry.isDirectory() ? '/' : '')))
    .sort();
}

function fitted(lines: string[]): string[] {
  let characters = 0;
  return lines
    .slice(0, MAX_LINES)
    .map((line) => clip(line, MAX_LINE_LENGTH))
    .filter((line) => {
      characters += line.length;
      return characters <= MAX_CHARACTERS;
    });
}

export function renderExcerpt({ kind, path, from, lines, total, next }: Excerpt): string {
  if (total === 0) return `${path} is empty.`;
  const unit = kind === 'file' ? 'lines' : 'entries';
  return [
    `${path}, ${unit} ${from}-${from + lines.length - 1} of ${total}`,
    ...(kind === 'file' ? lines.map((line, index) => `${from + index}\t${line}`) : lines),
    ...(next === undefined ? [] : [`[Cut here. Read from ${next} for more.]`]),
  ].join('\n');
}
