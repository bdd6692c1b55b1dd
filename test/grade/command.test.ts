import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { grade } from '../../tools/grade/grade.ts';
import { renderGrade } from '../../tools/grade/render.ts';
import { tlafit } from '../support/cli.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { lockFiles, moduleOf } from './support.ts';

const election = (...path) => fixture('election', ...path);

test('--before prints the repair reward, for an earlier version kept under another name', async () => {
  const files = lockFiles('INVARIANT TypeOK');
  const cwd = folderWith({ ...files, 'old one.tla': files['Lock.tla'].replace('/\\ Free', '/\\ TRUE') });
  const { stdout, exitCode } = await tlafit(['grade', 'Lock.tla', '--before', 'old one.tla', '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ tier: 'diamond', repair: { before: 'silver', reward: 0.9 } });
  expect(exitCode).toBe(0);
});

test('a violation exits with 1, and an unfinished search with 4', async () => {
  const cwd = folderWith({
    ...lockFiles('INVARIANT NeverHeld'),
    'Up.tla': moduleOf('Up', "VARIABLE x\nInit == x = 0\nNext == x' = x + 1"),
  });
  const unknown = await tlafit(['grade', 'Lock.tla', '--config', 'three'], { cwd });
  expect(unknown).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('The configurations: Lock.cfg') });
  const violated = await tlafit(['grade', 'Lock.tla', '--config', 'Lock'], { cwd });
  expect(violated.stdout).toMatch(/^Silver: NeverHeld is violated in Lock.cfg[\s\S]*2\. Acquire\(a\)/);
  expect(violated.exitCode).toBe(1);
  expect((await tlafit(['grade', 'Up.tla', '--states', '10'], { cwd })).exitCode).toBe(4);
});

test.each([
  [{ spec: election('Absent.tla') }, 'does not exist'],
  [{ config: election('Absent.cfg') }, 'does not exist'],
  [{ before: election('Absent.tla') }, 'does not exist'],
  [{ traces: [election('trace.ndjson')] }, 'both a binding and traces'],
  [{ binding: election('textbook/binding.yaml'), traces: [election('trace.ndjson')] }, 'is a binding for'],
])('bad input %# is refused', async (input, message) => {
  await expect(grade({ spec: election('Election.tla'), ...input })).rejects.toThrow(message);
});

const replay = (folder, traces) =>
  grade({
    spec: join(folder, 'Election.tla'),
    config: join(folder, 'Election.cfg'),
    binding: join(folder, 'binding.yaml'),
    traces,
    limits: { mutants: 0, tlaProver: false },
  });

test('conformance is by action, with the pooled share beside it', async () => {
  const { scores, conformance } = await replay(election('textbook'), [election('trace.ndjson')]);
  expect(scores.conformance).toBe(3 / 4);
  expect(conformance).toMatchObject({ events: 400, matched: 359, pooled: 359 / 400, withoutEvents: [] });
});

test('actions without events are listed', async () => {
  const lines = readFileSync(election('trace.ndjson'), 'utf8').split('\n');
  const report = await replay(election(), [join(folderWith({ 'short.ndjson': lines[0] }), 'short.ndjson')]);
  expect(report.scores.conformance).toBe(1);
  expect(report.conformance.withoutEvents).toEqual(['HandleNotification', 'Decide', 'Restart']);
  expect(renderGrade(report)).toContain('No events, and so not in the score: HandleNotification, Decide, Restart.');
});
