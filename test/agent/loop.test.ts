import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { allowance } from '../../agent/budget.ts';
import { resume, run } from '../../agent/run.ts';
import { outcomeOf, readStatus } from '../../agent/status.ts';
import { resultSchema } from '../../report/run-schema.ts';
import { hashOf } from '../../tools/base/folder.ts';
import { hold } from '../../tools/base/lock.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { call, deskFiles, deskRepo, journalOf, runScripted, scripted, writes } from '../support/scripted.ts';

const note = (text) => [call('write', { path: 'notes.md', content: text })];
const notes = (count) => Array.from({ length: count }, (_, index) => note(`note ${index}`));
const contextsOf = (out) => journalOf(out).filter(({ type }) => type === 'context');

describe('a run', () => {
  it('goes from a mismatch to a validated spec, and leaves the repository as it was', async () => {
    const before = await hashOf(deskRepo);
    const { result, out, answers } = await runScripted([
      [
        call('read', { path: 'src/desk/Desk.java', symbol: 'Desk.take' }),
        call('run', { command: 'ls src; touch made' }),
      ],
      [...writes(deskFiles({ 'Desk.tla': [['loans + 1', 'loans + 2']] })), call('check'), call('conform')],
      [call('inspect', { trace: 'traces/1/seed-1.ndjson', line: 1, expression: 'loans + 41' })],
      [call('edit', { path: 'Desk.tla', old: 'loans + 2', new: 'loans + 1' }), call('conform'), call('finish')],
    ]);
    expect(answers('read')[0]).toContain('lines 8-15');
    expect(answers('run')[0]).toContain('desk');
    expect(answers('conform')[0]).toMatch(/wrong-effect[\s\S]*Desk\.java:\d+/);
    expect(answers('inspect')[0]).toContain('41');
    expect(resultSchema.parse(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8')))).toMatchObject({
      outcome: 'validated',
      tier: 'diamond',
      scores: { syntax: 1, runtime: 1, conformance: 1, invariants: 1 },
      usage: { turns: 4, dollars: null },
    });
    expect(result.revisions.map(({ events, matched }) => events === matched)).toEqual([false, true, true]);
    // The last revision adds only what the gate kept for `verify`.
    expect(result.revisions[2].diff.match(/^Index: .*/gm)).toEqual(['Index: scripts/seeds.txt']);
    expect(result.revisions[1].diff).toContain("+    /\\ loans' = loans + 1");
    expect(result.loosenings).toContainEqual(expect.objectContaining({ kind: 'unprobed', subject: 'Desk.close' }));
    expect(readdirSync(out)).toEqual(
      expect.arrayContaining(['report.md', 'report.html', 'instrumentation.patch', 'harness']),
    );
    expect(JSON.parse(readFileSync(join(out, 'spec/source.json'), 'utf8')).files).toHaveProperty([
      'src/desk/Desk.java',
    ]);
    expect(await hashOf(deskRepo)).toBe(before);
    expect((await resume(out)).usage.turns).toBe(4);
  });

  it('answers bad calls, and writes nothing outside the spec folder', async () => {
    const { out, answers } = await runScripted([
      [
        call('wirte'),
        call('write', { file: 'a' }),
        call('write', { path: '../task.json', content: 'x' }),
        call('write', { path: 'source.json', content: 'x' }),
        call('read', { path: '../../task.json' }),
        { name: 'edit', input: {}, malformed: 'not JSON' },
      ],
    ]);
    expect(answers('wirte')[0]).toContain('Did you mean write?');
    expect(answers('write')).toEqual([
      expect.stringContaining('write takes: path, content'),
      expect.stringContaining('leads outside'),
      expect.stringContaining('not yours to write'),
    ]);
    expect(answers('read')[0]).toContain('leads outside');
    expect(answers('edit')[0]).toContain('not JSON');
    expect(readdirSync(join(out, 'spec'))).toEqual([]);
  });

  it('takes a folder among the files of its task', async () => {
    expect((await runScripted(notes(1), { files: ['src'] })).result.usage.turns).toBe(1);
  });

  it('keeps the probes that a task fixes', async () => {
    const { answers } = await runScripted([writes({ 'Drive.java': 'x' })], { probes: fixture('gate/spec') });
    expect(answers('write')[0]).toContain('The task fixes Drive.java');
  });

  it('leaves no folder behind for a repository without code, and never takes a folder that is in use', async () => {
    const out = join(folderWith(), 'run');
    const model = scripted(notes(1));
    await expect(run({ repository: folderWith({ 'a.txt': 'words' }), model }, { out })).rejects.toThrow(
      /has no Go, Java/,
    );
    expect(existsSync(out)).toBe(false);
    const taken = folderWith({ 'mine.txt': 'keep' });
    await expect(run({ repository: deskRepo, model }, { out: taken })).rejects.toThrow('not an empty folder');
    expect(readdirSync(taken)).toEqual(['mine.txt']);
  });
});

describe('budgets', () => {
  it('keep the best revision, and a larger one takes up the work where it was', async () => {
    const broken = call('edit', { path: 'Desk.tla', old: 'Init ==', new: 'Init =' });
    const mended = call('edit', { path: 'Desk.tla', old: 'Init = ', new: 'Init == ' });
    const turns = [
      [...writes(deskFiles()), call('check')],
      [broken, call('check')],
      [mended, call('check')],
    ];
    const { result, out } = await runScripted(turns, { budget: { turns: 2 } });
    expect(result).toMatchObject({ outcome: 'incomplete', stop: 'budget', kept: 1 });
    expect(readFileSync(join(out, 'spec/Desk.tla'), 'utf8')).toContain('Init ==');

    const resumed = await resume(out, { budget: { turns: 9 }, hint: 'mind the definition' });
    expect(resumed).toMatchObject({ stop: 'recording', kept: 3, usage: { turns: 3 } });
    expect(journalOf(out).filter(({ result }) => result?.isError)).toEqual([]);
    expect(journalOf(out)).toContainEqual(
      expect.objectContaining({ type: 'hint', text: expect.stringContaining('mind the') }),
    );
  });

  it('bound a model without a price by tokens', async () => {
    const { result } = await runScripted(notes(30), { budget: { tokens: 40_000 } });
    expect(result).toMatchObject({ stop: 'budget', usage: { dollars: null } });
    expect(result.usage.tokens).toBeLessThanOrEqual(40_000);
    expect(result.usage.turns).toBeGreaterThan(0);
  });

  it('shorten the last reply to what the dollars can pay for', () => {
    const provider = {
      price: { input: 1, output: 10, cacheRead: 0.1, cacheWrite: 2 },
      maxOutputTokens: 64_000,
      contextTokens: 1e6,
    };
    const budget = { dollars: 1, tokens: 1e9, turns: 9 };
    expect(allowance(budget, { turns: 1, tokens: 0, dollars: 0.5 }, provider, 125_000).maxOutputTokens).toBeCloseTo(
      25_000,
      -1,
    );
    expect(allowance(budget, { turns: 1, tokens: 0, dollars: 0.8 }, provider, 125_000).exhausted).toContain('dollars');
  });

  it('end a running tool at the deadline', async () => {
    const controller = new AbortController();
    const onStatus = ({ tool }) => tool === 'run' && setTimeout(() => controller.abort(new Error('stop now')), 200);
    const { result, out } = await runScripted(
      [[call('run', { command: 'sleep 500', seconds: 600 })]],
      {},
      { signal: controller.signal, onStatus },
    );
    expect(result).toMatchObject({ outcome: 'incomplete', stop: 'interrupted', reason: 'stop now' });
    expect(await resume(out, { until: Date.now() + 1500 })).toMatchObject({
      stop: 'budget',
      reason: 'the deadline has come',
    });
  });
});

describe('long runs', () => {
  it('get one fresh context when they stall, and then stop', async () => {
    const { result, out } = await runScripted(Array(20).fill([call('survey')]));
    expect(result).toMatchObject({ stop: 'stall', usage: { turns: 8 } });
    expect(contextsOf(out).map(({ why }) => why)).toEqual(['start', 'stall']);
  });

  it('stop when replies keep being cut before a call', async () => {
    const { result } = await runScripted(Array(6).fill({ text: 'Let me think', stop: 'cut' }));
    expect(result).toMatchObject({ stop: 'stall', reason: expect.stringContaining('were cut'), usage: { turns: 3 } });
  });

  it('stall when turns bring no better revision', async () => {
    const { result } = await runScripted(notes(20), { stallTurns: 5 });
    expect(result).toMatchObject({
      stop: 'stall',
      reason: expect.stringContaining('no better revision'),
      usage: { turns: 10 },
    });
  });

  it('stay inside the context for 500 scripted turns, and carry the notes across', async () => {
    const turns = Array.from({ length: 500 }, (_, index) => [
      ...note(`note ${index}`),
      call('read', { path: 'src/desk/Desk.java' }),
    ]);
    const task = { contextTokens: 32_000, stallTurns: 1000, budget: { turns: 500 } };
    const { result, out } = await runScripted(turns, task);
    const sizes = journalOf(out).flatMap(({ turn }) => turn?.usage.input ?? []);
    expect(result.usage.turns).toBe(500);
    expect(Math.max(...sizes)).toBeLessThan(32_000);
    expect(contextsOf(out).length).toBeGreaterThan(3);
    expect(contextsOf(out).at(-1).text).toMatch(/note 4\d\d/);
  });

  it('report a refusal as one, and a context that is too small', async () => {
    const refused = await runScripted([{ text: 'I will not.', stop: 'refusal' }]);
    expect(refused.result).toMatchObject({ outcome: 'incomplete', stop: 'refusal' });
    expect((await runScripted(notes(1), { contextTokens: 2000 })).result).toMatchObject({
      stop: 'context',
      usage: { turns: 0 },
    });
  });
});

it('a verdict falls when the gate later refuses that revision, and not when it refuses another', () => {
  const outcomeAfterRefusing = (revision) =>
    outcomeOf([
      { type: 'verdict', revision: 1, outcome: 'validated', final: false },
      { type: 'measured', revision, measures: { gatePassed: 7 } },
      { type: 'end', ending: { stop: 'budget' } },
    ]);
  expect([1, 2].map(outcomeAfterRefusing)).toEqual(['incomplete', 'validated']);
});

it('a verdict falls when a hunt breaks a property and the budget ends before the next finish', () => {
  const verdict = { type: 'verdict', revision: 1, outcome: 'validated', final: false };
  expect(outcomeOf([verdict, { type: 'propertyFailed' }, { type: 'end', ending: { stop: 'budget' } }])).toBe(
    'incomplete',
  );
});

describe('after a crash', () => {
  it('an edit that was made but not journalled is not made twice, and a torn line is dropped', async () => {
    const { out } = await runScripted([note('a'), [call('edit', { path: 'notes.md', old: 'a', new: 'ab' })]]);
    const journal = journalOf(out);
    const kept = journal.slice(0, journal.findIndex(({ type }) => type === 'editing') + 1);
    writeFileSync(join(out, 'transcript.jsonl'), kept.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    appendFileSync(join(out, 'transcript.jsonl'), '{"type":"resu');
    expect(await readStatus(out)).toMatchObject({ live: false, outcome: undefined, tool: 'edit' });

    expect((await resume(out)).usage.turns).toBe(2);
    expect(readFileSync(join(out, 'spec/notes.md'), 'utf8')).toBe('ab');
  });

  it('a finish that was cut off before its answer gives the same verdict, and the hunt still follows', async () => {
    const { out } = await runScripted([[...writes(deskFiles()), call('finish')]], { hunt: true });
    const journal = journalOf(out);
    const kept = journal.slice(0, journal.findIndex(({ type }) => type === 'verdict') + 1);
    writeFileSync(join(out, 'transcript.jsonl'), kept.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    expect(await resume(out)).toMatchObject({ outcome: 'validated', stop: 'recording' });
    expect(journalOf(out).filter(({ type }) => type === 'verdict')).toMatchObject([{ final: false }, { final: false }]);

    const final = kept.map((entry) => (entry.type === 'verdict' ? { ...entry, final: true } : entry));
    writeFileSync(join(out, 'transcript.jsonl'), final.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    expect(await resume(out)).toMatchObject({ outcome: 'validated', stop: 'verdict' });
    expect(journalOf(out).findLast(({ type }) => type === 'result')).toMatchObject({ tool: 'finish', ms: 0 });
  });

  it('two processes cannot hold one run', async () => {
    const { out } = await runScripted(notes(1));
    const release = await hold(out);
    await expect(resume(out)).rejects.toThrow('in use by another tlafit process');
    expect((await readStatus(out)).live).toBe(true);
    await release();
    expect((await resume(out)).outcome).toBe('incomplete');
  });
});
