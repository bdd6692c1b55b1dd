import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { isSafeNumber, LosslessNumber, parse } from 'lossless-json';
import { InputError, messageOf } from '../base/errors.ts';
import { MEBIBYTE } from '../base/machine.ts';
import { clip, plural } from '../base/text.ts';
import type { Json } from './json.ts';
import { type EventText, eventTexts } from './records.ts';

export const MAX_TRACE_MEBIBYTES = 256;
const MAX_EVENTS = 1_000_000;
const MAX_TRACE_BYTES = MAX_TRACE_MEBIBYTES * MEBIBYTE;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
/** A folder's traces are the files of the first kind that it has. */
const TRACE_NAMES = [/\.(ndjson|jsonl)(\.gz)?$/i, /\.(json|log)(\.gz)?$/i];
/** JSON.parse is several times faster than the lossless parser, and exact for every other number. */
const UNUSUAL_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE]|NaN|Infinity)/;
/** Python writes NaN and Infinity, which JSON lacks. They pass the parser as 0 and 1 with this exponent. */
const NOT_FINITE = 'e999999';

export interface TraceEvent {
  /** The file's own line, or the event's position where several share a line. It grows from event to event. */
  line: number;
  value: Json;
}

export interface Trace {
  path: string;
  events: TraceEvent[];
  warnings: string[];
}

function parseNumber(digits: string): Json {
  if (digits.endsWith(NOT_FINITE)) return Number.parseInt(digits, 10) / 0;
  return isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits);
}

function parseJson(text: string): Json {
  if (!UNUSUAL_NUMBER.test(text)) return JSON.parse(text);
  const json = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|Infinity/g, (token) =>
    token.startsWith('"') ? token : `${token === 'NaN' ? 0 : 1}${NOT_FINITE}`,
  );
  return parse(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

function parseEvent({ line, text }: EventText, file: string): TraceEvent {
  if (!/^[{[]/.test(text)) {
    throw new InputError(
      `${file}:${line}: no JSON object in ${JSON.stringify(clip(text, 80))}. ` +
        'A trace has one JSON event on each line, in UTF-8; filter other lines out first.',
    );
  }
  try {
    return { line, value: parseJson(text) };
  } catch (error) {
    throw new InputError(
      `${file}:${line}: not valid JSON (${messageOf(error)}): ${clip(text.replace(/\s+/g, ' '), 120)}`,
    );
  }
}

/** Reads the events of one trace from its text. `path` is only used to name it. */
export function parseTrace(content: string, path: string): Trace {
  const events: TraceEvent[] = [];
  const warnings: string[] = [];
  for (const found of eventTexts(content, path)) {
    if (events.length === MAX_EVENTS) {
      throw new InputError(`${path} is over the limit of ${plural(MAX_EVENTS, 'event')}`);
    }
    if (!found.cut || events.length === 0) events.push(parseEvent(found, path));
    else warnings.push(`${path}:${found.line}: the last line is cut short, so only the events before it are checked`);
  }
  if (events.length === 0) throw new InputError(`${path} has no events, and an empty trace shows nothing`);
  if (events.every(({ line }, index) => line !== events[index - 1]?.line)) return { path, events, warnings };
  warnings.push(`${path}: several events share a line, so line numbers are positions in the array, from 1`);
  return { path, events: events.map(({ value }, index) => ({ line: index + 1, value })), warnings };
}

const tooLarge = (path: string) => new InputError(`${path} is over the limit of ${MAX_TRACE_MEBIBYTES} MiB`);

function gunzip(bytes: Buffer, path: string, warnings: string[], finishFlush = constants.Z_FINISH): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_TRACE_BYTES, finishFlush });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(`${path}, unpacked,`);
    if (code !== 'Z_BUF_ERROR' || finishFlush !== constants.Z_FINISH) {
      throw new InputError(`${path} is a damaged gzip file: ${messageOf(error)}`);
    }
    warnings.push(`${path}: the gzip stream is cut short, so only what it still holds is checked`);
    return gunzip(bytes, path, warnings, constants.Z_SYNC_FLUSH);
  }
}

function unreadable(path: string) {
  return (error: NodeJS.ErrnoException): never => {
    throw new InputError(error.code === 'ENOENT' ? `${path} does not exist` : messageOf(error));
  };
}

export async function readTrace(path: string): Promise<Trace> {
  const status = await stat(path).catch(unreadable(path));
  if (!status.isFile()) throw new InputError(`${path} is not a file`);
  if (status.size > MAX_TRACE_BYTES) throw tooLarge(path);
  const bytes = await readFile(path).catch(unreadable(path));
  const warnings: string[] = [];
  const plain = GZIP_MAGIC.equals(bytes.subarray(0, 2)) ? gunzip(bytes, path, warnings) : bytes;
  const trace = parseTrace(new TextDecoder().decode(plain), path);
  return { ...trace, warnings: [...warnings, ...trace.warnings] };
}

/** The trace files that a path stands for, and a warning if its folder has others that may be traces. */
async function filesAt(path: string): Promise<{ files: string[]; warnings: string[] }> {
  if (!(await stat(path).catch(unreadable(path))).isDirectory()) return { files: [path], warnings: [] };
  const names = (await readdir(path).catch(unreadable(path)))
    .filter((name) => !name.startsWith('.'))
    .sort(new Intl.Collator('en', { numeric: true }).compare);
  const [taken, passedOver] = TRACE_NAMES.map((kind) => names.filter((name) => kind.test(name))).filter(
    (found) => found.length > 0,
  );
  if (!taken) throw new InputError(`${path} holds no trace: no .ndjson, .jsonl, .json or .log file, gzipped or not`);
  const warnings = passedOver ? [`${path}: not read unless named: ${clip(passedOver.join(', '), 200)}`] : [];
  return { files: taken.map((name) => join(path, name)), warnings };
}

/** Reads files and folders of traces, each file once, in the order given. */
export async function readTraces(paths: readonly string[]): Promise<Trace[]> {
  if (paths.length === 0) throw new InputError('no trace was given');
  const traces = new Map<string, Trace>();
  for (const path of paths) {
    const { files, warnings } = await filesAt(path);
    for (const file of files.filter((name) => !traces.has(resolve(name)))) {
      const trace = await readTrace(file);
      traces.set(resolve(file), { ...trace, warnings: [...warnings.splice(0), ...trace.warnings] });
    }
  }
  return [...traces.values()];
}
