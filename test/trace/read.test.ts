import { readFileSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../tools/base/errors.ts';
import { formatJson } from '../../tools/trace/json.ts';
import { MAX_TRACE_MEBIBYTES, parseTrace, readTraces } from '../../tools/trace/read.ts';
import { fixture, folderWith } from '../support/folders.ts';

const clean = readFileSync(fixture('election/trace.ndjson'), 'utf8');
const lines = clean.trimEnd().split('\n');
const values = lines.map((line) => JSON.parse(line));
const read = async (content, name = 't.ndjson') => (await readTraces([join(folderWith({ [name]: content }), name)]))[0];
const valuesOf = (trace) => trace.events.map(({ value }) => value);

describe('traces as people have them', () => {
  it.each([
    ['a byte order mark', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['blank lines', `\n${lines.join('\n \n')}\n\n`],
    ['no last newline', clean.trimEnd()],
    ['an array with an event on each line', `[\n${lines.join(',\n')}\n]\n`],
    ['an indented array', JSON.stringify(values, null, 2)],
    ['indented objects', values.map((value) => JSON.stringify(value, null, 2)).join('\n')],
    ['a log prefix', lines.map((line) => `[2024-05-01 10:00:00] [INFO] {main} node: ${line}`).join('\n')],
    ['gzip', gzipSync(clean)],
  ])('reads %s as the clean file', async (_, content) => {
    const trace = await read(content);
    expect(valuesOf(trace)).toEqual(values);
    expect(trace.warnings).toEqual([]);
  });

  it("keeps the file's own line numbers", () => {
    const numbers = (text) => parseTrace(text, 't').events.map(({ line }) => line);
    expect(numbers('\n{"a":1}\r\n\r\n{"a":2}')).toEqual([2, 4]);
    expect(numbers('[\n  {\n    "a": "}\\""\n  },\n  {"a": 2}\n]')).toEqual([2, 5]);
  });

  it('numbers the events of a one-line array by position, and says so', () => {
    const trace = parseTrace('[{"a":1},{"a":2}]', 't');
    expect(trace.events.map(({ line }) => line)).toEqual([1, 2]);
    expect(trace.warnings).toEqual([expect.stringContaining('positions in the array')]);
  });

  it('checks what precedes a crash, wherever the last line was cut', () => {
    const last = '10:00 INFO {"event":"A","msg":{"text":"} \\""},"n":12}';
    for (let length = 1; length < last.length; length++) {
      const trace = parseTrace(`{"a":1}\n${last.slice(0, length)}`, 't');
      expect(valuesOf(trace)).toEqual([{ a: 1 }]);
      expect(trace.warnings).toEqual([expect.stringContaining('t:2: the last line is cut short')]);
    }
  });

  it('checks what a cut array or gzip stream still holds', async () => {
    expect(parseTrace('[\n{"a":1},\n{"a":', 't')).toMatchObject({
      events: [{ line: 2 }],
      warnings: [expect.stringContaining('t:3')],
    });
    const trace = await read(gzipSync(clean).subarray(0, 1000));
    expect(trace.events.length).toBeGreaterThan(10);
    expect(valuesOf(trace)).toEqual(values.slice(0, trace.events.length));
    expect(trace.warnings[0]).toContain('gzip stream is cut short');
  });

  it('keeps every digit, and any text', () => {
    const line = '{"id":18446744073709551615,"ts":1712329729.60245371234,"tiny":1e-400,"who":"Zoë 日本 😀"}';
    expect(formatJson(parseTrace(line, 't').events[0].value)).toBe(line);
  });

  it("takes Python's NaN and Infinity, which matter only where a binding uses them", () => {
    const [{ value }] = parseTrace('{"a": NaN, "b": [-Infinity], "c": ": NaN"}', 't').events;
    expect(value).toEqual({ a: Number.NaN, b: [Number.NEGATIVE_INFINITY], c: ': NaN' });
  });

  it('reads a folder in natural order, each file once, and names what it passed over', async () => {
    const folder = folderWith({
      '10.ndjson': lines[0],
      '9.jsonl.gz': gzipSync(clean),
      'expected.json': '{}',
      'notes.md': '',
    });
    const traces = await readTraces([folder, join(folder, '10.ndjson')]);
    expect(traces.map(({ path }) => basename(path))).toEqual(['9.jsonl.gz', '10.ndjson']);
    expect(traces[0].warnings).toEqual([expect.stringContaining('expected.json')]);
  });
});

describe('traces that cannot be read', () => {
  it.each([
    ['an empty file', ' \n', 't has no events'],
    ['an empty array', '[]', 't has no events'],
    ['a cut line that is not the last', '{"a":{"b":1}\n{"a":2}', 't:1: not valid JSON'],
    ['nothing but a cut line', '{"a":', 't:1: not valid JSON'],
    ['a whole last line that is wrong', '{"a":1}\n{"a":None}', 't:2: not valid JSON'],
    ['two events on a line', '{"a":1}\n{"a":2}{"a":3}', 't:2: not valid JSON'],
    ['a line of prose', '{"a":1}\npanic: oops\n{"a":2}', 't:2: no JSON object in "panic: oops"'],
    ['a number in an array', '[\n{"a":1},\n7]', 't:3: expected an event'],
    ['deep nesting', `{"a":1}\n{"a":${'['.repeat(100_000)}`, 't:2: nested deeper than the limit of 64'],
    ['a huge line', `{"a":"${'x'.repeat(2 ** 20)}"}`, 't:1: the event is over the limit of 1 MiB'],
  ])('refuses %s', (_, content, message) => {
    expect(() => parseTrace(content, 't')).toThrow(InputError);
    expect(() => parseTrace(content, 't')).toThrow(message);
  });

  it('refuses a file that is too large, packed or not', async () => {
    const path = join(folderWith({ 'big.ndjson': '' }), 'big.ndjson');
    truncateSync(path, (MAX_TRACE_MEBIBYTES + 1) * 2 ** 20);
    await expect(readTraces([path])).rejects.toThrow('over the limit of 256 MiB');
    const member = gzipSync(Buffer.alloc(2 ** 20, '\n'));
    await expect(read(Buffer.concat(Array(MAX_TRACE_MEBIBYTES + 1).fill(member)))).rejects.toThrow('unpacked, is over');
  });

  it('names a missing file, a folder without traces and a damaged archive', async () => {
    await expect(readTraces(['nowhere.ndjson'])).rejects.toThrow('nowhere.ndjson does not exist');
    await expect(readTraces([folderWith({ 'a.txt': '' })])).rejects.toThrow('holds no trace');
    await expect(read(gzipSync(clean).fill(7, 20, 60))).rejects.toThrow('damaged gzip file');
  });
});
