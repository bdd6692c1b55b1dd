import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { update } from '../../index.ts';
import { renderUpdate } from '../../tools/update/render.ts';
import { weakeningsOf } from '../../tools/update/weakenings.ts';
import { paste, tlafit } from '../support/cli.ts';
import { fixture, folderWith, textsIn } from '../support/folders.ts';
import { call, deskFiles, deskRepo, journalOf, runScripted, scripted, writes } from '../support/scripted.ts';
import { project } from './support.ts';

const DESK = 'src/desk/Desk.java';
const updated = ({ spec }, more = {}, options = {}) =>
  update({ specFolder: spec, seed: 1, traces: 1, ...more }, options);

it('verify stops at a renamed function, and its command mends the folder with no model', async () => {
  const team = project(deskRepo, deskFiles());
  team.edit(DESK, ['giveBack', 'handIn'], ['loans', 'count']);
  team.write('tlafit.yaml', 'model: anthropic/costly\nruns: 1');
  const stopped = await tlafit(['verify', 'spec', '--repo', '.', '--json'], { cwd: team.repo });
  const { diagnosis, gate, next } = JSON.parse(stopped.stdout);
  expect([stopped.exitCode, diagnosis.kind, gate.runtime.reached]).toEqual([1, 'probes', false]);

  const { exitCode, stdout } = await paste(next, { cwd: team.repo });
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/giveBack → handIn.*no model was called/s)]);
  const { 'source.json': source, ...files } = textsIn(team.spec);
  const changes = {
    'probes.yaml': [
      ['giveBack', 'handIn'],
      ['loans: loans', 'loans: count'],
    ],
    'Drive.java': [['giveBack', 'handIn']],
  };
  expect(files).toEqual(deskFiles(changes));
  expect(JSON.parse(source)).toMatchObject({ rules: 1, dirty: true });
  team.commit();
  expect(await updated(team)).toMatchObject({ outcome: 'unchanged', files: [] });
});

it('a bug stops it before any model, and the folder is as it was though a rename was followed', async () => {
  const team = project(deskRepo, deskFiles());
  team.edit(DESK, ['loans', 'count'], ['holder != 0', 'holder == guest']);
  const out = join(folderWith(), 'run');
  const report = await updated(team, { settings: { model: scripted([]) } }, { out });
  expect(report).toMatchObject({ outcome: 'bug', verify: { diagnosis: { properties: ['NoTheft'] } } });
  expect([textsIn(team.spec), existsSync(out)]).toEqual([deskFiles(), false]);
});

it('a kill leaves the folder as it was', async () => {
  const team = project(deskRepo, deskFiles());
  team.edit(DESK, ['loans', 'count']);
  const running = tlafit(['update', team.spec, '--runs', '1', '--seed', '1'], { env: { TMPDIR: folderWith() } });
  // Its first word comes when the renames have been followed, and the code is built.
  await Promise.race([
    new Promise((resolve) => running.stderr.once('data', resolve)),
    setTimeout(60_000, 0, { ref: false }),
  ]);
  running.kill('SIGKILL');
  expect([(await running).signal, textsIn(team.spec)]).toEqual(['SIGKILL', deskFiles()]);
});

it('a model starts from the diff and the mismatch, and the result names what it weakened first', async () => {
  const task = { focus: 'who has the key', actions: ['Take'], properties: [] };
  const source = JSON.stringify({ origin: deskRepo, task, exclude: ['README.md'] });
  const team = project(deskRepo, { ...deskFiles(), 'source.json': source });
  team.edit(DESK, ['loans++', 'loans += 2']);
  const before = textsIn(team.spec);
  expect(await updated(team)).toMatchObject({ outcome: 'stale', verify: { diagnosis: { kind: 'new-behaviour' } } });

  const { 'Desk.tla': spec } = deskFiles({
    'Desk.tla': [
      ['loans + 1', 'loans + 2'],
      [' /\\ loans \\in Nat', ''],
    ],
  });
  const model = scripted([writes({ 'Desk.tla': spec }), { text: 'A loan now counts twice.', calls: [call('finish')] }]);
  const out = join(folderWith(), 'run');
  const cut = await updated(team, { settings: { model, budget: { turns: 1 } } }, { out });
  expect([cut.outcome, textsIn(team.spec)]).toEqual(['stale', before]);
  const report = await updated(team, { settings: { model } }, { out });
  expect(report).toMatchObject({ outcome: 'updated', files: ['Desk.tla', 'scripts/seeds.txt'], run: { turns: 2 } });
  expect(renderUpdate(report)).toMatch(
    /^Review these first.*\n {2}The property TypeOK was.*\+ {4}\/\\ loans' = loans \+ 2.*counts twice.*Take and TypeOK/s,
  );
  expect(journalOf(out).find(({ type }) => type === 'context').text).toMatch(
    /who has the key.*\+ {4}loans \+= 2;.*Take does not match/s,
  );
  expect(team.text('spec/Desk.tla')).toBe(spec);
  expect(JSON.parse(team.text('spec/source.json'))).toMatchObject({ task, exclude: ['README.md'], rules: 1 });
});

it('a run from a spec folder keeps its task, unless it is given another', async () => {
  const task = { focus: 'keys', actions: ['Take'], properties: [{ name: 'NoTheft', text: 'No theft' }] };
  const { out } = await runScripted([writes(deskFiles())], { ...task, exclude: ['docs'], budget: { turns: 1 } });
  const { result } = await runScripted([[call('list')]], {
    from: join(out, 'spec'),
    focus: 'loans',
    budget: { turns: 1 },
  });
  expect(result.task).toMatchObject({ ...task, focus: 'loans', exclude: ['docs'] });
  expect(JSON.parse(readFileSync(join(result.folder, 'spec/source.json'))).task.actions).toEqual(['Take']);
});

it.each([
  [{ 'Desk.cfg': [['PROPERTY NoTheft', '']] }, 'The property NoTheft is no longer checked in Desk.cfg.'],
  [{ 'Desk.cfg': [['{1, 2}', '{1}']] }, expect.stringMatching(/Guest was \{1, 2\}, and is now \{1\}/)],
  [{ 'Desk.tla': [['loans <= 3', 'loans <= 1']] }, expect.stringContaining('The bound Small was')],
  [{ 'Desk.tla': [['<<holder, loans>>', '<<loans>>']] }, 'The property NoTheft uses a definition that has changed.'],
  [{ 'binding.yaml': [['events:', 'waive: { code: { take: dull } }\nevents:']] }, 'A new waiver, code take: dull'],
  [{ 'binding.yaml': [['  GiveBack:', '  Return:']] }, 'The event GiveBack is no longer checked.'],
  [{ 'Desk.tla': [['loans + 1', 'loans + 2']] }, []],
])('weakenings: %j', async (changes, expected) => {
  const { weakenings } = await weakeningsOf(fixture('gate/spec'), folderWith(deskFiles(changes)), {});
  expect(weakenings).toEqual([expected].flat());
});
