/**
 * The tracers' log. A tracer does nothing unless TLAFIT_TRACER_LOG names a folder. It appends each record with one
 * unbuffered write, so that the record survives a crash, to the file `all` there, whose order is then the real order
 * of all threads and processes. If TLAFIT_TRACER_LOCK_FREE is set it appends to `<pid>-<thread>`, and the clock
 * gives the order. A record is one line:
 *
 *     <check> <pid> <thread> <writer>:<count> <clock> <tag> <caller><tab><payload>
 *
 * - check: 32-bit FNV-1a, in decimal, of the bytes of TLAFIT_TRACER_KEY and then of all after the first space
 * - thread: a number that no other live thread of the process has
 * - count: 0, 1, 2... for each writer, which is any word that names a counter that one thread at a time uses
 * - clock: nanoseconds on the machine's monotonic clock, which every language and process shares, read after the values
 * - caller: the path of the source file that called the tracer, if that is known
 * - payload: a JSON array of the values, or for a fault a JSON string that describes it
 *
 * A map is `{"$map": [[key, value], ...]}`, a set `{"$set": [...]}` and a collection that may hold duplicates
 * `{"$bag": [...]}`, all in any order. A string may hold bytes that are not UTF-8.
 */
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { clip, textOfBytes } from '../../base/text.ts';
import type { Meaning } from '../instrument/records.ts';

export const LOG_VARIABLES = {
  folder: 'TLAFIT_TRACER_LOG',
  key: 'TLAFIT_TRACER_KEY',
  lockFree: 'TLAFIT_TRACER_LOCK_FREE',
} as const;

export interface LogRecord {
  pid: string;
  /** Unique across processes. */
  thread: string;
  clock: bigint;
  meaning: Meaning;
  payload: string;
}

/** The log holds something that the probes as they are now did not write. */
export class UntrustedLog extends Error {}

const RECORD = /^(\d+) ((\d+) (\d+) (\S+):(\d+) (-?\d+) (\S+) ([^\t]*)\t(.*))$/s;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/gs;
const FORGED = "Only probes may write a trace: the driver must call the target's code and leave the tracer alone";

/** The log is read with one character for each byte. */
const bytesOf = (raw: string) => Buffer.from(raw, 'latin1');

function decoded(payload: string): string {
  if (isUtf8(bytesOf(payload))) return bytesOf(payload).toString();
  return payload.replace(JSON_STRING, (string) => JSON.stringify(textOfBytes(bytesOf(JSON.parse(string)))));
}

function fnv1a(raw: string): number {
  let hash = 0x811c9dc5;
  for (const byte of bytesOf(raw)) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0;
}

async function logFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(folder, entry.name));
}

export async function logBytes(folder: string): Promise<number> {
  const sizes = await Promise.all((await logFiles(folder)).map(async (path) => (await stat(path)).size));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Reads and checks the records, in the order in which they happened. Past `maxBytes` the rest of a file is unread. */
export async function readLog(
  folder: string,
  key: string,
  meanings: ReadonlyMap<string, Meaning>,
  maxBytes: number,
): Promise<LogRecord[]> {
  const files = await logFiles(folder);
  const records: LogRecord[] = [];
  const counts: [writer: string, count: number][] = [];
  let complete: bigint | undefined;
  for (const path of files) {
    const stream = createReadStream(path, { end: maxBytes });
    // What follows the last line break was cut short.
    for (const line of (await buffer(stream)).toString('latin1').split('\n').slice(0, -1)) {
      const [, check, checked, pid = '', thread, writer, count, clock = '', tag = '', source = '', payload = ''] =
        RECORD.exec(line) ?? [];
      if (Number(check) !== fnv1a(key + checked)) {
        throw new UntrustedLog(
          `the tracer did not write this line of its log: ${clip(bytesOf(line).toString(), 160)}\n${FORGED}`,
        );
      }
      const meaning = meanings.get(tag);
      if (!meaning) {
        throw new UntrustedLog(
          'the code that ran holds older probes than probes.yaml: `build` must compile every probed file again',
        );
      }
      const caller = basename(bytesOf(source).toString());
      if (caller && caller !== basename(meaning.probe.file)) {
        throw new UntrustedLog(`${caller} called the tracer in the name of ${meaning.probe.id}. ${FORGED}`);
      }
      records.push({ pid, thread: `${pid}-${thread}`, clock: BigInt(clock), meaning, payload: decoded(payload) });
      counts.push([`${pid}-${writer}`, Number(count)]);
    }
    const last = records.at(-1)?.clock;
    if (stream.bytesRead > maxBytes && last !== undefined && (complete === undefined || last < complete))
      complete = last;
  }
  checkCounts(files.length > 1 ? counts.toSorted((a, b) => a[1] - b[1]) : counts);
  if (files.length <= 1) return records;
  // When clocks tie, the intervals count as overlapping.
  const rank = (record: LogRecord) => (record.meaning.probe.kind === 'opens' ? 0 : 1);
  return records
    .filter(({ clock }) => complete === undefined || clock <= complete)
    .sort((a, b) => Number(a.clock - b.clock) || (a.thread === b.thread ? 0 : rank(a) - rank(b)));
}

function checkCounts(counts: [writer: string, count: number][]): void {
  const next = new Map<string, number>();
  for (const [writer, count] of counts) {
    if (count !== (next.get(writer) ?? 0)) {
      throw new UntrustedLog(`lines of the tracer's log were removed, repeated or moved. ${FORGED}`);
    }
    next.set(writer, count + 1);
  }
}
