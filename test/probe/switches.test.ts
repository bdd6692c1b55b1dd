import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { renderSwitches } from '../../tools/probe/render.ts';
import { unrunBranches } from '../../tools/probe/switches/branches.ts';
import { rigOf } from '../../tools/probe/trace.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { java, javac } from '../support/jdk.ts';
import { needs } from '../support/needs.ts';
import { once } from './once.ts';
import { eventsOf, onlyAddsTo, target } from './support.ts';

const STRICT = '-Wall -Wextra -pedantic -Werror -pthread';

// Each fixture has a door that admits the sizes 1, 3 and 5 under a limit of 3, and a function full of awkward syntax.
describe.each([
  { name: 'go', tool: 'go', file: 'door.go', callee: 'rules/rules.go', build: 'go build -o door .' },
  {
    name: 'java',
    tool: 'javac',
    file: 'Door.java',
    callee: 'Scale.java',
    build: `${javac} -Xlint -Werror *.java`,
    run: `${java} Door`,
  },
  { name: 'rust', tool: 'rustc', file: 'door.rs', callee: 'scale.rs', build: 'rustc --edition 2021 door.rs' },
  { name: 'c', tool: 'cc', file: 'door.c', callee: 'scale.c', build: `cc -std=c99 -O2 ${STRICT} *.c -o door` },
  { name: 'cpp', tool: 'c++', file: 'door.cpp', callee: 'scale.h', build: `c++ -std=c++11 ${STRICT} door.cpp -o door` },
])('switches in $name', ({ name, tool, file, callee, build, run = './door' }) => {
  needs(tool);
  const original = fixture('switches', name);
  const probes = [
    {
      event: 'Admit',
      file,
      in: 'admit',
      at: { before: ['go', 'rust'].includes(name) ? 'if size' : 'if (size' },
      fields: { size: 'size' },
    },
    { event: 'Awkward', file, in: 'awkward', at: 'exit', fields: { result: '$result' } },
  ];
  const built = once(async () => {
    const door = target(original);
    const plain = await door.trace({ build, run, probes });
    const rig = await rigOf({ ...door, switches: true });
    const drive = (mutant = undefined) => rig.drive({ outFolder: folderWith(), seeds: [1], mutant });
    const report = await drive();
    expect(report).toMatchObject({ status: 'traced', warnings: [], runs: [{ status: 'ok' }] });
    const change = (pattern) =>
      report.changes.find(({ change }) => pattern.test(change.replace(/\b(d|self)\.|is_/g, '')));
    return { copy: door.copy, plain, report, drive, change };
  });

  it('change nothing while none is on, and move no line', async () => {
    const { copy, plain, report } = await built();
    expect(plain.runs[0].output).toMatch(/^count 1\n./);
    expect(report.runs[0].output).toBe(plain.runs[0].output);
    expect(eventsOf(report.runs[0]).at(-1)).toEqual(eventsOf(plain.runs[0]).at(-1));
    expect([report.patch, plain.changes]).toEqual([plain.patch, undefined]);
    expect(onlyAddsTo(original, copy, file)).toBe(true);
  });

  it.each([
    ['never-true', /^`size < limit && open` is never true$/, 0],
    ['never-false', /^`size < limit && open` is never false$/, 3],
    ['never-false', /^`size < limit` is never false in/, 3],
    ['boundary', /^`size < limit` becomes `size <= limit`$/, 2],
    ['lost-update', /^`count(\+\+| \+= 1)` is dropped$/, 0],
  ])('take effect: %s, %s', async (kind, pattern, count) => {
    const { report, drive, change } = await built();
    expect(change(pattern)).toMatchObject({ kind, file, symbol: expect.stringMatching(/admit$/) });
    expect(report.runs[0].reached).toContain(change(pattern).id);
    expect((await drive(change(pattern).id)).runs[0].output).toContain(`count ${count}\n`);
  });

  it('are reached only where they could matter', async () => {
    const { report, change } = await built();
    const idle = [/^`open` is never false/, /^`size > 100` becomes/, /^`size > 100` is never true/];
    if (name === 'go' || name === 'java') idle.push(/^`open = true` is dropped/);
    for (const { id, site } of idle.map(change)) {
      expect(report.runs[0].reached).toContain(site);
      expect(report.runs[0].reached).not.toContain(id);
    }
    const unrun = unrunBranches(report.changes, report.runs).filter((branch) => branch.file === callee);
    expect(unrun).toMatchObject([{ text: 'size > 100', outcome: true }]);
    expect(renderSwitches(report)).toMatch(/holds \d+ changes.*size > 100 was never true/s);
  });

  it('mark every line that a base lacks, and tell which of them ran', async () => {
    const door = target(original);
    const marked = await door.trace({ build, run, probes }, { switches: true, baseFolder: folderWith() });
    const { report } = await built();
    expect([marked.warnings, marked.changes]).toEqual([[], report.changes]);
    expect(marked.runs[0].output).toBe(report.runs[0].output);
    const hasRun = (pattern) =>
      marked.runs[0].reached.includes(marked.marks.find(({ text }) => pattern.test(text)).site);
    expect(hasRun(/size < /)).toBe(true);
    expect(marked.marks.filter(({ text }) => /odd|unrelated|^\}$/.test(text))).toEqual([]);
  });

  it('leave out namesakes, logging, loop headers, constants and checks for null', async () => {
    const { report } = await built();
    const idle = /unrelated|rc != 0|logged|looped < 3|constant <|FIXED|^(d(\.|->))?next != \w+$/;
    expect(report.changes.filter(({ text }) => idle.test(text))).toEqual([]);
  });

  it('pause where a lock is taken again, and after an atomic read', async () => {
    const lines = readFileSync(join((await built()).copy, file), 'utf8').split('\n');
    const windows = lines.filter((line) => /(\/\/|\/\*) window/.test(line));
    expect(windows).toEqual(Array(2).fill(expect.stringMatching(/pause\(\d+, 2, /i)));
  });
});

describe('in Go', () => {
  needs('go');
  const SOURCE = `package main

type verdict bool

var total int

func judge(n int) verdict {
	if n == 1 {
		total++
	}
	return n == 2
}

func main() { judge(1) }
`;
  const probe = { event: 'Judge', file: 'main.go', in: 'judge', at: 'entry', fields: { n: 'n' } };
  const traced = (commands, fields = probe.fields, more = {}) =>
    target(folderWith({ 'main.go': SOURCE })).trace(
      { ...commands, probes: [{ ...probe, fields }] },
      { switches: true, ...more },
    );

  it.each([{ build: 'go build -o judge *.go', run: './judge' }, { run: 'go run *.go' }])(
    'a switch that does not compile is given up, and the others stay: %j',
    async (commands) => {
      const report = await traced(commands);
      expect(report).toMatchObject({ status: 'traced', counts: { Judge: 1 } });
      expect(report.warnings).toEqual([expect.stringMatching(/at 1 line, so these have none: main\.go:11\.$/)]);
      expect(report.changes.map(({ text }) => text)).toEqual(['n == 1', 'n == 1', 'total++']);
    },
  );

  it('a probe that does not compile is the only error that is shown', async () => {
    const { status, problems } = await traced({ run: 'go run *.go' }, { n: 'missing' });
    expect([status, problems]).toMatchObject(['build-failed', [{ probe: 'Judge@0', message: 'undefined: missing' }]]);
  });

  it('a build that refuses every switch still gives traces', async () => {
    const report = await traced({ build: '! grep -q Keeps main.go && go build -o judge *.go', run: './judge' });
    expect(report).toMatchObject({
      counts: { Judge: 1 },
      changes: [],
      warnings: [expect.stringContaining('has none')],
    });
  });

  it('an id that no change has is refused', async () => {
    await expect(traced({ run: 'true' }, probe.fields, { mutant: 999 })).rejects.toThrow('no change with the id 999');
  });
});
