import { appendFileSync, existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { InputError } from '../../tools/base/errors.ts';

const NEWLINE = 0x0a;

function wholeLines(path: string): Buffer {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  return bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
}

/** Reads a journal. A last line without its newline was torn by a crash, and was never acted on. */
export function readJournal<Line>(path: string): Line[] {
  const lines = wholeLines(path).toString().split('\n').slice(0, -1);
  return lines.map((line, index) => {
    try {
      return JSON.parse(line) as Line;
    } catch {
      throw new InputError(`${path}:${index + 1}: the line is damaged: it is not JSON`);
    }
  });
}

/** Removes a torn last line, so that the next entry starts a line of its own. */
export function mendJournal(path: string): void {
  if (existsSync(path)) truncateSync(path, wholeLines(path).length);
}

/** Returns once the line is on the disk. If the disk is full, the journal stays as it was. */
export function appendLine(path: string, line: string): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  try {
    appendFileSync(path, `${line}\n`, { flush: true });
  } catch (error) {
    if (existsSync(path)) truncateSync(path, size);
    throw error;
  }
}
