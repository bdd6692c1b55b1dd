import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { conform } from '../../tools/conform/conform.ts';
import { verify } from '../../tools/gate/verify.ts';
import { trace } from '../../tools/probe/trace.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { once } from './once.ts';
import { eventsOf, target } from './support.ts';

describe.each([
  {
    name: 'two-phase-commit',
    programs: ['cc', 'make'],
    spec: 'Commit.tla',
    fault: 'waits for every vote before it aborts',
    change: ['IF ~yes THEN "ABORT"', 'IF ~yes THEN @'],
    event: 'Count',
  },
  {
    name: 'rw-lock',
    programs: ['c++', 'cmake'],
    spec: 'RwLock.tla',
    fault: 'lets a reader join a writer',
    change: ['  /\\ writer = Nobody\n  /\\ waiting = {}\n', ''],
    event: 'Read',
  },
  {
    name: 'ticket-lock',
    programs: ['cargo'],
    spec: 'Ticket.tla',
    fault: 'has a try wait in line',
    change: ['  /\\ next = serving\n', ''],
    event: 'Try',
  },
])('the example $name', ({ name, programs, spec, fault, change, event }) => {
  needs(...programs);
  const specFolder = join(packageRoot, 'examples', name, 'spec');
  const traces = once(async () => {
    const report = await trace({ ...target(join(specFolder, '../repo')), specFolder, seeds: [1, 2] });
    expect(report).toMatchObject({ status: 'traced', neverFired: [], faults: [], driverWrites: [] });
    expect(report.runs.map(({ status }) => status)).toEqual(['ok', 'ok']);
    return report.runs.map(({ path }) => path);
  });

  it('conforms', async () => {
    const report = await conform({ binding: join(specFolder, 'binding.yaml'), traces: await traces() });
    expect(report).toMatchObject({ verdict: 'conforms', mismatches: [], matched: report.events });
    expect(report.events).toBeGreaterThan(300);
  });

  it(`does not fit a spec that ${fault}`, async () => {
    const wrong = folderWith();
    cpSync(specFolder, wrong, { recursive: true });
    writeFileSync(join(wrong, spec), readFileSync(join(wrong, spec), 'utf8').replace(...change));
    const report = await conform({ binding: join(wrong, 'binding.yaml'), traces: await traces() });
    expect(report.verdict).toBe('mismatch');
    expect(report.mismatches.map((mismatch) => mismatch.event)).toContain(event);
  });
});

describe.each([
  { name: 'fencing', program: 'python3', file: 'fence.py', bug: ['token < self.newest or ', ''] },
  { name: 'single-flight', program: 'node', file: 'cache.js', bug: ['if (began === this.version)', 'if (began >= 0)'] },
  { name: 'reorder-buffer', program: 'npm' },
])('the example $name', ({ name, program, file, bug }) => {
  needs(program);
  const [specFolder, repo] = ['spec', 'repo'].map((part) => join(packageRoot, 'examples', name, part));

  it('notices every change to its code, and follows a script', async () => {
    const steered = folderWith({ 'scripts/one.tsv': 'Acquire\nBegin\nReceive\tp=1\n' });
    cpSync(specFolder, steered, { recursive: true });
    const out = folderWith();
    const report = await verify({ specFolder: steered, repo, out, seed: 1, traces: 2, strict: true });
    expect(report).toMatchObject({ verdict: 'validated', codeMutants: { survivors: [] } });
    expect(report.codeMutants.caught).toBeGreaterThan(8);
    expect(eventsOf({ path: join(out, 'traces/script-one.ndjson') })).toHaveLength(1);
  });

  it.runIf(bug)('calls a planted bug a bug', async () => {
    const broken = folderWith({ [file]: readFileSync(join(repo, file), 'utf8').replace(...bug) });
    const { diagnosis } = await verify({ specFolder, repo: broken, seed: 1, traces: 1, codeMutants: 0 });
    expect(diagnosis.kind).toBe('bug');
  });
});
