import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeFiles, mergeTraces } from '../../tools/trace/merge.ts';
import { parseTrace } from '../../tools/trace/read.ts';
import { tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';

const log = (path, ...events) =>
  parseTrace(events.map((e) => (typeof e === 'string' ? e : JSON.stringify(e))).join('\n'), path);
const order = (traces, fields) =>
  mergeTraces(traces, fields)
    .events.map(({ event }) => event)
    .join(' ');
const messages = { sends: 'e.sent', receives: 'e.got' };

describe('merging the traces of several processes', () => {
  it('never puts a receipt before its send, however the clocks are skewed', () => {
    const step = fc.record({ process: fc.nat(2), receives: fc.option(fc.nat()), time: fc.nat(50) });
    const property = fc.property(fc.array(step, { minLength: 2, maxLength: 40 }), (steps) => {
      const events = steps.map(({ process, receives, time }, sent) => {
        const got = sent === 1 ? 0 : sent > 0 && receives !== null ? receives % sent : undefined;
        return { at: process, time, sent, got };
      });
      const logs = [0, 1, 2].map((at) => events.filter((event) => event.at === at)).filter((own) => own.length > 0);
      const merged = mergeTraces(
        logs.map((own, n) => log(`p${n}`, ...own)),
        { ...messages, clock: 'e.time' },
      ).events;
      const ids = merged.map(({ sent }) => sent);
      for (const own of logs)
        expect(merged.filter(({ at }) => at === own[0].at)).toMatchObject(own.map(({ sent }) => ({ sent })));
      for (const { sent, got } of events) expect(ids.indexOf(got)).toBeLessThan(ids.indexOf(sent));
    });
    fc.assert(property, { seed: 1 });
  });

  it('orders by nanoseconds, by times in any zone, and by vector clocks', () => {
    const by = (a, b) =>
      order([log('a', `{"event":"A","t":${a}}`), log('b', `{"event":"B","t":${b}}`)], { clock: 't' });
    expect(by('1712329729602453701', '1712329729602453700')).toBe('B A');
    expect(by('"2024-05-01T10:00:00.000000002Z"', '"2024-05-01T12:00:00.000000001+02:00"')).toBe('B A');
    expect(by('{"a":1,"b":1}', '{"b":1}')).toBe('B A');
    expect(by('[["a",1],["b",1]]', '[["b",1]]')).toBe('B A');
    expect(by('7', '7')).toBe('A B');
  });

  it('refuses logs that have no causal order, or nothing that orders them', () => {
    const circle = [log('a', { got: 2 }, { sent: 1 }), log('b', { got: 1 }, { sent: 2 })];
    expect(() => order(circle, messages)).toThrow('no causal order exists: each of a:1, b:1');
    expect(() => order(circle, {})).toThrow('nothing orders the processes');
    expect(() => order(circle, { ...messages, sends: 'e.snet' })).toThrow('no line has e.snet');
    expect(() => order(circle, { clock: 'e.t' })).toThrow('a:1: e.t is missing');
    expect(() => order([log('a', { t: 'noon' })], { clock: 'e.t' })).toThrow('a:1: e.t is "noon", not a number');
  });

  it('warns of a message that nobody sent', () => {
    expect(mergeTraces([log('a', { sent: 1 }, { got: 9 })], messages).warnings).toEqual([
      expect.stringContaining('a:2 receives'),
    ]);
  });

  it('writes a trace whose lines say where they came from, and overwrites nothing', async () => {
    const cwd = folderWith({
      'logs/a.ndjson': '\n{"event":"Get","got":1}\n',
      'logs/b.ndjson': '{"event":"Put","sent":[1],"id":18446744073709551615}\n',
    });
    const { exitCode } = await tlafit(
      ['merge', 'logs', '--sends', 'sent', '--receives', 'got', '--out', 'all.ndjson'],
      { cwd },
    );
    expect(exitCode).toBe(0);
    expect(readFileSync(join(cwd, 'all.ndjson'), 'utf8')).toBe(
      '{"event":"Put","sent":[1],"id":18446744073709551615,"process":"b.ndjson","seq":1}\n{"event":"Get","got":1,"process":"a.ndjson","seq":2}\n',
    );
    await expect(mergeFiles([join(cwd, 'logs')], messages, join(cwd, 'all.ndjson'))).rejects.toThrow('already exists');
  });
});
