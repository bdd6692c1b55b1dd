import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { conform } from '../../tools/conform/conform.ts';
import { conformReportSchema } from '../../tools/conform/conform-schema.ts';
import { inspect } from '../../tools/conform/inspect.ts';
import { runTlc } from '../../tools/tlc/tlc.ts';
import { fixture, folderWith, textsIn } from '../support/folders.ts';

const election = (...path) => fixture('election', ...path);
const expected = (name) => JSON.parse(readFileSync(election(name, 'expected.json'), 'utf8'));
const linesOf = (report, kind) => report.mismatches.filter((one) => one.kind === kind).map(({ line }) => line);

async function check(variant, trace, job) {
  const harnessFolder = folderWith();
  const report = await conform({ binding: election(variant, 'binding.yaml'), traces: [trace], harnessFolder, ...job });
  const stock = async () => {
    const request = { files: textsIn(harnessFolder), module: 'ElectionTrace1' };
    return JSON.stringify(await runTlc({ ...request, workers: 1, warm: true, timeoutMs: 300_000 }));
  };
  return { report, stock };
}

describe('the spec that fits', () => {
  let report, stock;
  beforeAll(async () => {
    ({ report, stock } = await check('.', election('trace.ndjson'), { strictness: true, invariants: true }));
  });

  it('conforms, in a report of the published shape', () => {
    expect(conformReportSchema.parse(report)).toMatchObject({
      verdict: 'conforms',
      events: 400,
      matched: 400,
      actions: { HandleNotification: { events: 168, matched: 168 } },
      coverage: { Broadcast: { taken: 194, changed: 48, refusals: 0, events: ['Broadcast'], silent: false } },
      model: { init: 'Init', next: 'Next', constants: { Server: '{1, 2, 3}', MaxEpoch: '1000' } },
      slack: [],
      violations: [],
    });
  });

  it('rejects every corruption, and leaves only the network uncompared', () => {
    expect(report.strictness.tried).toBeGreaterThanOrEqual(300);
    expect(report.strictness).toMatchObject({
      rejected: report.strictness.tried,
      unchecked: [],
      uncompared: ['network'],
    });
  });

  it('keeps a harness that TLC alone accepts', async () => {
    expect(await stock()).toContain('Every line has an explanation');
  });
});

describe('the textbook spec', () => {
  let report, stock;
  beforeAll(async () => {
    ({ report, stock } = await check('textbook', election('trace.ndjson')));
  });

  it('fails at exactly the expected lines', () => {
    const { events, matched } = report;
    const found = {
      events,
      matched,
      disabled: linesOf(report, 'disabled'),
      'wrong-effect': linesOf(report, 'wrong-effect'),
    };
    expect(found).toEqual(expected('textbook'));
    expect(report.mismatches.filter(({ provisional }) => provisional)).toEqual([]);
  });

  it('names the false conjunct, and the conjunct that set a wrong value', () => {
    expect(report.mismatches.slice(0, 2)).toMatchObject([
      { line: 28, specLine: 31, conjunct: 'm.epoch = epoch[i]', values: { 'm.epoch': '2', 'epoch[i]': '1' } },
      { line: 39, specLine: 35, diffs: [{ expression: 'received[e.node]', trace: '{[from |-> 1, leader |-> 2]}' }] },
    ]);
  });

  it('keeps a harness in which TLC alone finds the first of them', async () => {
    expect(await stock()).toMatch(/No explanation for line\W+28\b/);
  });
});

describe('the permissive spec', () => {
  let report;
  beforeAll(async () => {
    ({ report } = await check('permissive', election('permissive/trace.ndjson'), { strictness: true }));
  });

  it('allows what the code refused, and has slack, at exactly the expected lines', () => {
    const { events, matched } = report;
    const slack = report.slack.map(({ line }) => line);
    expect({ events, matched, 'too-permissive': linesOf(report, 'too-permissive'), slack }).toEqual(
      expected('permissive'),
    );
    expect(report.mismatches[0]).toMatchObject({ call: 'Decide(1)', values: { 'role[i]': '"looking"' } });
  });

  it('lists the guards that no refusal rests on', () => {
    const guards = report.unexercisedGuards.filter(({ action }) => action === 'HandleNotification');
    expect(guards.map(({ conjunct }) => conjunct)).toEqual(['role[i] = "looking"', 'm.from # i']);
  });
});

describe('inspect', () => {
  const at = (line, expression) =>
    inspect({ binding: election('binding.yaml'), trace: election('trace.ndjson'), line, expression });

  it('evaluates an expression on both sides of a line', async () => {
    expect(await at(7, '<<vote[e.node], Cardinality(network)>>')).toMatchObject({
      event: 'Notification',
      matched: true,
      before: ['<<1, 3>>'],
      after: ['<<2, 3>>'],
    });
  });

  it('says why an expression has no value', async () => {
    await expect(at(7, 'vote[9]')).rejects.toThrow(/cannot evaluate the expression there/);
    await expect(at(7, 'votes')).rejects.toThrow(/Did you mean vote\?/);
    await expect(at(999, 'vote')).rejects.toThrow(/lines 1 to 400/);
  });
});
