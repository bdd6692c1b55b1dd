import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { batch } from '../../../agent/batch/batch.ts';
import { dryBatch, renderDryBatch } from '../../../agent/batch/dry-batch.ts';
import { listRuns } from '../../../agent/batch/list.ts';
import { writeSummary } from '../../../agent/batch/summary.ts';
import { summarySchema } from '../../../report/batch-schema.ts';
import { tlafit } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { IMPATIENT, QUICK_TURNS, scriptedService, tasksCalled, until, writeManifest } from '../../support/night.ts';

let service = null;
afterEach(async () => {
  vi.unstubAllEnvs();
  await service?.close();
  service = null;
});

async function night(tasks, interfere) {
  service = await scriptedService(QUICK_TURNS, interfere);
  for (const [name, value] of Object.entries(service.env)) vi.stubEnv(name, value);
  const folder = folderWith();
  const out = join(folder, 'out');
  const write = (tasks) => writeManifest(folder, { defaults: service.defaults, tasks });
  const manifest = write(tasks);
  return {
    manifest,
    out,
    write,
    go: (options) => batch(manifest, { out, concurrency: 1, patience: IMPATIENT, ...options }),
  };
}

const outcomes = ({ tasks }) => tasks.map(({ outcome }) => outcome);
const paid = () => Object.fromEntries([...service.bills].map(([name, { turns }]) => [name, turns.join('')]));

describe('a batch', () => {
  test('goes past failures and refusals, and then redoes only what is unfinished or has a larger budget', async () => {
    let broken = true;
    const tasks = tasksCalled('empty', 'rejected', 'refused', 'short');
    tasks[0].repository = folderWith({ 'README.md': 'No code.' });
    tasks[3].budget = { turns: 2 };
    const { go, write, out } = await night(tasks, ({ name }) => {
      if (name === 'refused') return { text: 'I will not.', stop: 'refusal' };
      return broken && name === 'rejected' && { status: 404, type: 'not_found_error', message: 'No such model' };
    });
    const first = await go({ concurrency: 2 });
    expect(outcomes(first)).toEqual(['failed', 'failed', 'incomplete', 'incomplete']);
    expect(first.tasks[2].reason).toBe('the model refused: I will not.');
    expect(summarySchema.parse(JSON.parse(readFileSync(join(out, 'summary.json'))))).toEqual(first);

    broken = false;
    await go();
    expect(paid()).toEqual({ rejected: '1234', short: '12' });
    write([{ ...tasks[3], budget: { turns: 4 } }]);
    await go();
    expect(paid().short).toBe('1234');
    write([{ ...tasks[3], focus: 'something else' }]);
    await expect(go()).rejects.toThrow(/another focus/);
  });

  test('stops at once when the credit runs out, and goes on where it was', async () => {
    let [credit, waiting] = [false, false];
    const { go } = await night(tasksCalled('a', 'b', 'c'), async ({ name, turn }) => {
      if (credit || turn < 2) return undefined;
      waiting ||= name === 'a';
      await until(() => waiting);
      return name === 'a' ? { fault: 'stall' } : { status: 429, type: 'insufficient_quota', message: 'No quota' };
    });
    const first = await go({ concurrency: 2 });
    expect(first.stopped).toMatchObject({ cause: 'provider', reason: expect.stringMatching(/no credit/) });
    expect(outcomes(first)).toEqual(['incomplete', 'failed', 'pending']);
    credit = true;
    await go();
    expect(paid()).toEqual({ a: '1234', b: '1234', c: '1234' });
  });

  test('waits out an outage until its deadline, and no longer', async () => {
    const { go } = await night(tasksCalled('a', 'b'), () => ({ status: 503, type: 'api_error', message: 'Down' }));
    const { stopped, tasks } = await go({ until: Date.now() + 2000 });
    expect(stopped.cause).toBe('deadline');
    expect(tasks).toMatchObject([{ finished: false }, { outcome: 'pending' }]);
  });

  test('spends nothing when a later task has no key', async () => {
    const { go, write, out } = await night(tasksCalled('a'));
    const { baseUrl, ...defaults } = service.defaults;
    service.defaults = defaults;
    write([...tasksCalled('a'), { name: 'b', model: 'anthropic/b' }]);
    vi.stubEnv('ANTHROPIC_API_KEY', undefined);
    await expect(go()).rejects.toThrow(/ANTHROPIC_API_KEY/);
    expect([service.bills.size, existsSync(out)]).toEqual([0, false]);
  });

  test("leaves a folder of the user's alone", async () => {
    const { go } = await night(tasksCalled('a'));
    await expect(go({ out: folderWith({ 'report.md': 'Mine.' }) })).rejects.toThrow(/neither empty nor/);
  });

  test('shows its runs live and then dead, admits no second process, and survives SIGKILL', async () => {
    let stalled = false;
    const { go, manifest, out } = await night(tasksCalled('a', 'b'), ({ name, turn }) => {
      if (stalled || name !== 'b' || turn !== 3) return undefined;
      stalled = true;
      return { fault: 'stall' };
    });
    const child = tlafit(['batch', manifest, '--out', out, '--concurrency', '1']);
    await until(() => stalled || child.exitCode !== null);
    expect((await listRuns([out])).runs).toMatchObject([
      { state: 'incomplete' },
      { state: 'live', usage: { turns: 2 } },
    ]);
    await expect(go()).rejects.toThrow(/in use/);
    child.kill('SIGKILL');
    await child;
    const broken = folderWith({ 'run/task.json': '{}' });
    const { stdout } = await tlafit(['status', out, broken]);
    expect(stdout).toMatch(/out\/b +dead +drafting .* 2 +[\d,]+ +\$0\.\d+/);
    expect(stdout).toContain(`Cannot read ${join(broken, 'run')}`);

    const again = await tlafit(['batch', manifest, '--out', out]);
    expect(again).toMatchObject({ exitCode: 4, stdout: expect.stringContaining('Of 2 tasks: 2 incomplete') });
    expect(paid()).toEqual({ a: '1234', b: '1234' });
  });
});

test('a dry run gives the scope, the toolchains and the most that it can cost, and calls no model', async () => {
  const tasks = tasksCalled('a', 'few-tokens', 'empty');
  tasks[1].budget = { tokens: 100_000 };
  tasks[2].repository = folderWith({ 'README.md': 'No code.' });
  const { manifest, out } = await night(tasks);
  const planned = await dryBatch(manifest, { out, dollars: 28 });
  expect(planned.tasks).toMatchObject([
    {
      plan: {
        files: [{ path: 'Lock.java' }],
        toolchains: [{ program: 'javac', install: undefined }],
        maxDollars: 25,
        problems: [],
      },
    },
    { plan: { maxDollars: 5 } },
    { error: { kind: 'input' } },
  ]);
  expect(renderDryBatch(planned)).toMatch(/Cannot run.*2 tasks would run.*most that it can cost is \$28.00/s);
  expect([service.bills.size, existsSync(out)]).toEqual([0, false]);
});

test('the morning page leads with confirmed findings, keeps text as text, and shows no unknown cost as $0', async () => {
  const folder = folderWith();
  const usage = { turns: 1, tokens: 9, seconds: 1 };
  const row = (name, confirmed, dollars) => ({
    ...{ name, repository: name, outcome: 'violation', finished: true, reported: true, usage: { ...usage, dollars } },
    findings: [{ invariant: 'OneLeader', confirmed, suppliedBy: 'spec', explanation: '<img src=x>' }],
  });
  const head = { manifest: 'night.yaml', folder, ended: 'yes', budget: {} };
  await writeSummary(head, [row('maybe', false, 0), row('surely', true, null)]);
  const page = readFileSync(join(folder, 'report.html'), 'utf8');
  expect(page).toMatch(
    /2 findings, 1 confirmed.*18 tokens, cost unknown.*surely: OneLeader.*maybe: OneLeader.*<table/s,
  );
  expect(page).toContain('href="surely/report.html"');
  expect(page).not.toContain('<img src=x');
});
