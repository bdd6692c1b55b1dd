import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { huntSecondsOf } from '../../agent/budget.ts';
import { verify } from '../../tools/gate/verify.ts';
import { deepDeskFiles } from '../support/deep.ts';
import { folderWith } from '../support/folders.ts';
import { call, deskFiles, deskRepo, runScripted, writes } from '../support/scripted.ts';

describe('a violation that only a hunt finds', () => {
  it('is reported for a folder of the first release, and fails one of today, or any under --strict', async () => {
    const request = { specFolder: folderWith(deepDeskFiles()), repo: deskRepo, seed: 1, traces: 1, codeMutants: 0 };
    expect(await verify(request)).toMatchObject({
      verdict: 'validated',
      rules: 1,
      findings: [{ invariant: 'Modest', config: 'Desk.many.cfg', accepted: expect.stringContaining('--strict') }],
    });
    expect(await verify({ ...request, strict: true })).toMatchObject({ verdict: 'violation' });
    const source = JSON.stringify({ origin: deskRepo, rules: 2 });
    const specFolder = folderWith({ ...deepDeskFiles(), 'source.json': source });
    expect(await verify({ specFolder, seed: 1, traces: 1, codeMutants: 0 })).toMatchObject({ verdict: 'violation' });
  });

  it('keeps a run from ending validated, and outlasts an edit that does not mend it', async () => {
    const edit = (old, next) => call('edit', { path: 'Desk.tla', old, new: next });
    const remark = (next, old) => call('edit', { path: 'binding.yaml', old, new: next });
    const { result, answers } = await runScripted(
      [
        [...writes(deepDeskFiles({ labelled: false })), call('finish')],
        [edit('Small ==', 'Unused == 1\nSmall =='), remark('# a remark\nevents:', 'events:'), call('finish')],
        [edit('streak + 1 ELSE', '(streak + 1) % 12 ELSE'), remark('', '# a remark\n'), call('finish')],
      ],
      { huntSeconds: 4 },
    );
    const [found, standing, mended] = answers('finish');
    expect(found).toContain('A hunt broke Modest with the constants of binding.yaml');
    expect(standing).toContain('Modest is violated in binding.yaml');
    expect(standing).not.toMatch(/A hunt broke|holds since/);
    expect(mended).toContain('Outcome: validated');
    expect(result.loosenings).toContainEqual({ kind: 'goal', subject: 'GoalDebt', reason: 'no hunt reached it' });
  });
});

it('a property that only a trace breaks makes the tier Silver', async () => {
  const specFolder = folderWith(
    deskFiles({
      'Desk.tla': [['Small ==', 'NotThree == holder # 3\nSmall ==']],
      'Desk.cfg': [['TypeOK', 'TypeOK NotThree']],
    }),
  );
  const report = await verify({ specFolder, repo: deskRepo, seed: 1, traces: 1, codeMutants: 0 });
  expect(report).toMatchObject({ verdict: 'violation', tier: 'silver' });
});

it('a validated run says how far it hunted and what its properties caught, and records its rules', async () => {
  const files = deskFiles({ 'Desk.tla': [["/\\ holder' = 0", "/\\ loans > 0\n    /\\ holder' = 0"]] });
  const { result, out, answers } = await runScripted([[...writes(files), call('finish')]]);
  expect(result).toMatchObject({ outcome: 'validated', hunts: [{ config: 'binding.yaml' }] });
  expect(result.hunts[0].tracedStates).toBeGreaterThan(0);
  expect(answers('finish')[0]).toMatch(/Guards that can be dropped.*\n(.*\n)*.*GiveBack .*loans > 0/);
  const { caught, tried } = result.mutants;
  expect(readFileSync(join(out, 'report.md'), 'utf8')).toMatch(
    new RegExp(`Tier: diamond.*caught ${caught} of ${tried}`),
  );
  expect(JSON.parse(readFileSync(join(out, 'spec/source.json'), 'utf8')).rules).toBe(3);
});

it.each([
  ['a twentieth of the budget', {}, 3600, 360],
  ['a quarter of the time so far, where that is less', {}, 200, 50],
  ['a quarter of what is left, where that is less', {}, 7100, 25],
  ['what the user asks for', { huntSeconds: 900 }, 200, 900],
])('the last hunt gets %s', (_, task, spent, seconds) => {
  expect(huntSecondsOf({ budget: { minutes: 120 }, ...task }, spent)).toBe(seconds);
});
