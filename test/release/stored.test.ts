import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { promisesOf, RELEASES, unpack } from './stored.ts';
import { keysOf, lost } from './surface.ts';
import { COMPARE, USES, use } from './uses.ts';

describe.each(RELEASES)('what was stored with %s', (release) => {
  needs('cc');
  const folder = folderWith();
  const text = (file) => readFileSync(join(folder, file), 'utf8');
  const json = (file) => JSON.parse(text(file));
  const before = {};
  beforeAll(async () => {
    await unpack(release, folder);
    before.finished = json('finished/result.json');
    before.comparison = json('comparison/comparison.json');
    before.journal = text('interrupted/transcript.jsonl');
  });

  /** What an answer must say, besides keeping the release's keys and exit code. */
  const MEANINGS = {
    status: ({ runs, unreadable }) => {
      expect(runs.map(({ state }) => state)).toEqual(['validated', 'dead', 'violation', 'incomplete']);
      expect(unreadable).toEqual([]);
    },
    report: () => expect(text('pages/report.md')).toMatch(/Violation confirmed.*Few is violated.*No limit/s),
    export: ({ files, skipped }) => expect([files.sft.rows, skipped]).toEqual([2, []]),
    verify: (report) => expect(report).toMatchObject({ verdict: 'validated', tier: 'diamond', changedFiles: [] }),
    finding: (report) => expect(report.confirmation.confirmed).toBe(true),
    counterexample: (report) => expect(report.violated).toBe('Few'),
    recording: (result) => expect(result).toMatchObject({ stop: 'budget', kept: 1, usage: { turns: 1 } }),
    finished: (result) => expect(result).toMatchObject(before.finished),
    interrupted: (result) => {
      expect(result).toMatchObject({ outcome: 'validated', usage: { turns: 2 }, rules: 1 });
      expect(text('interrupted/transcript.jsonl').startsWith(before.journal)).toBe(true);
    },
    batch: ({ tasks }) =>
      expect(tasks).toMatchObject([
        { outcome: 'violation', usage: { turns: 1 }, findings: [{ invariant: 'Few' }] },
        { outcome: 'incomplete', usage: { turns: 2 } },
      ]),
    comparison: ({ methods }) => expect(methods).toMatchObject(before.comparison.methods),
  };

  it.each(Object.entries(USES))('%s: tlafit %j', async (name, args) => {
    const promised = promisesOf(release).uses[name];
    const { exitCode, json } = await use(tlafit, args, folder);
    expect(exitCode, JSON.stringify(json)).toBe(promised.exitCode);
    expect(lost(promised.keys, keysOf(json))).toEqual([]);
    MEANINGS[name]?.(json);
  });

  it('a comparison takes further tries under newer prompts, and says that it did', async () => {
    writeFileSync(
      join(folder, 'comparison/plan.json'),
      JSON.stringify({ ...json('comparison/plan.json'), prompts: 'earlier' }),
    );
    const { methods, notice } = (await use(tlafit, [...COMPARE, '--repeats', '2'], folder)).json;
    expect(methods.bare.runs).toMatchObject([before.comparison.methods.bare.runs[0], { repeat: 2, passed: true }]);
    expect(notice).toContain('not all made with the same prompts');
    expect(text('comparison/comparison.csv')).toMatch(/sha256:earlier,.*\n.*sha256:\w{64},/);
  });
});
