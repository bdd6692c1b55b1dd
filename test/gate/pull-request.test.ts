import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { verify } from '../../tools/gate/verify.ts';
import { tlafit } from '../support/cli.ts';
import { folderWith, write } from '../support/folders.ts';
import { deskFiles, deskRepo } from '../support/scripted.ts';
import { project } from '../update/support.ts';

const DESK = 'src/desk/Desk.java';
const verified = ({ spec, repo }, more = {}) =>
  verify({ specFolder: spec, repo, seed: 1, traces: 1, codeMutants: 0, ...more });

it.each([
  ['bug', ['holder != 0', 'holder == guest'], ['NoTheft']],
  ['new-behaviour', ['loans++', 'loans += 2'], []],
  ['new-behaviour', ['holder != 0', 'holder != 0 || loans % 7 == 6 && guest == 1'], []],
  ['probes', ['loans', 'count'], []],
])('calls a change %s: %j', async (kind, change, properties) => {
  const team = project(deskRepo, deskFiles());
  team.edit(DESK, change);
  const { diagnosis, next } = await verified(team);
  expect(diagnosis).toMatchObject({ kind, properties });
  expect(next === undefined).toBe(kind === 'bug');
});

it('reuses a search until the spec or a configuration changes', async () => {
  // The comment keeps other tests' searches of the desk out of it.
  const team = project(deskRepo, deskFiles({ 'Desk.tla': [['====', `\\* ${folderWith()}\n====`]] }));
  const reuses = async (more) => (await verified(team, more)).reusedSearch;
  expect(await reuses()).toBe(false);
  team.edit(DESK, ['holder = -1', 'holder = -2']);
  expect(await reuses()).toBe(true);
  team.write('spec/Desk.three.cfg', `${team.text('spec/Desk.cfg')}INVARIANT Small\n`.replace('CONSTRAINT Small', ''));
  expect(await verified(team)).toMatchObject({ reusedSearch: false, verdict: 'violation' });
});

it('names the changed lines that never ran, in the summary and in SARIF, and clears earlier output', async () => {
  const team = project(deskRepo, deskFiles());
  const never = '    if (guest > 9) {\n      // A guest of the house.\n      holder = 9;\n    }\n    loans++;';
  team.edit(DESK, ['    loans++;', never], ['holder = -1', 'holder = -2']);
  team.commit();
  const out = folderWith({ 'traces/seed-7.ndjson': 'old', 'notes.txt': 'mine' });
  const [summary, sarif] = [join(out, 'summary.md'), join(out, 'out.sarif')];
  const flags = [
    '--base',
    'HEAD~1',
    '--runs',
    '1',
    '--seed',
    '1',
    '--code-mutants',
    '0',
    '--out',
    out,
    '--summary',
    summary,
    '--sarif',
    sarif,
  ];
  const { exitCode, stdout } = await tlafit(['verify', 'spec', '--repo', '.', '--json', ...flags], { cwd: team.repo });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).changedLines).toMatchObject({
    total: 2,
    unrun: [{ file: DESK, line: 15, text: 'holder = 9;' }],
  });
  expect(readFileSync(summary, 'utf8')).toMatch(/ran 1 of 2 changed lines.*Desk\.java:15/s);
  const location = { physicalLocation: { artifactLocation: { uri: DESK }, region: { startLine: 15 } } };
  expect(JSON.parse(readFileSync(sarif)).runs[0].results).toMatchObject([{ ruleId: 'unrun', locations: [location] }]);
  expect(['traces/seed-7.ndjson', 'notes.txt'].map((file) => existsSync(join(out, file)))).toEqual([false, true]);
});

it('leaves no earlier result behind when it ends in an error', async () => {
  const { repo } = project(deskRepo, deskFiles());
  write(repo, { 'out.sarif': '{}' });
  const { exitCode, stderr } = await tlafit(
    ['verify', 'spec', '--repo', '.', '--base', 'nowhere', '--sarif', 'out.sarif'],
    { cwd: repo },
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('has no branch, tag or commit nowhere')]);
  expect(existsSync(join(repo, 'out.sarif'))).toBe(false);
});
