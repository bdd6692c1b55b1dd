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
import { sumOf } from '../../base/collections.ts';
import { listFiles } from '../../base/folder.ts';
import { clip, textOfBytes } from '../../base/text.ts';
import { badProbes } from '../failure.ts';
import type { Meaning } from '../instrument/records.ts';

export function logVariables(folder: string, key: string, lockFree: boolean): Record<string, string> {
  return { TLAFIT_TRACER_LOG: folder, TLAFIT_TRACER_KEY: key, ...(lockFree && { TLAFIT_TRACER_LOCK_FREE: '1' }) };
}

export interface LogRecord {
  pid: string;
  /** Unique across processes. */
  thread: string;
  clock: bigint;
  meaning: Meaning;
  payload: string;
}

const RECORD = /^(\d+) ((\d+) (\d+) (\S+):(\d+) (-?\d+) (\S+) ([^\t]*)\t(.*))$/s;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/gs;
const FORGED = "Only probes may write a trace: the driver must call the target's code and leave the tracer alone";
const STALE = 'the code that ran holds older probes than probes.yaml: `build` must compile every probed file again';

const forged = (what: string) => badProbes({ message: what + FORGED });

/** The log is read with one character for each byte. */
const bytesOf = (raw: string) => Buffer.from(raw, 'latin1');

function decoded(payload: string): string {
  if (isUtf8(bytesOf(payload))) return bytesOf(payload).toString();
  return payload.replace(JSON_STRING, (string) => JSON.stringify(textOfBytes(bytesOf(JSON.parse(string)))));
}

function fnv1a(raw: string): number {
  return bytesOf(raw).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
}

export async function logBytes(folder: string): Promise<number> {
  const files = await readdir(folder);
  return sumOf(await Promise.all(files.map((file) => stat(join(folder, file)))), ({ size }) => size);
}

/** Reads and checks the records, in the order in which they happened. Past `maxBytes` the rest of a file is unread. */
export async function readLog(folder: string, key: string, meanings: Map<string, Meaning>, maxBytes: number) {
  const files = await listFiles(folder, { hidden: true });
  const records: LogRecord[] = [];
  const counts: [writer: string, count: number][] = [];
  let complete: bigint | undefined;
  for (const path of files) {
    const stream = createReadStream(join(folder, path), { end: maxBytes });
    // What follows the last line break was cut short.
    for (const line of (await buffer(stream)).toString('latin1').split('\n').slice(0, -1)) {
      const [, check, checked, pid = '', thread, writer, count, clock = '', tag = '', source = '', payload = ''] =
        RECORD.exec(line) ?? [];
      if (Number(check) !== fnv1a(key + checked)) {
        throw forged(`the tracer did not write this line of its log: ${clip(bytesOf(line).toString(), 160)}\n`);
      }
      const meaning = meanings.get(tag);
      if (!meaning) throw badProbes({ message: STALE });
      const { id, file } = meaning.probe;
      const caller = basename(bytesOf(source).toString());
      if (caller && caller !== basename(file)) throw forged(`${caller} called the tracer in the name of ${id}. `);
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
    if (count !== (next.get(writer) ?? 0)) throw forged("lines of the tracer's log were removed, repeated or moved. ");
    next.set(writer, count + 1);
  }
}
