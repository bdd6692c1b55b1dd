import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { batch } from '../../agent/batch/batch.ts';
import { rewritePages } from '../../agent/pages.ts';
import { commandsIn, paste, tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { QUICK_TURNS, REPOSITORY } from '../support/night.ts';
import { call, deskFiles, deskRepo, runScripted, scripted, writes } from '../support/scripted.ts';

const pageOf = (folder, name = 'report') => readFileSync(join(folder, `${name}.md`), 'utf8');
const few = {
  'Desk.tla': [['NoTheft ==', 'Few == loans < 2\nNoTheft ==']],
  'Desk.cfg': [['TypeOK', 'TypeOK Few']],
};

/** Moves a folder to a place whose name a shell must be kept from. */
function moved(folder) {
  const place = join(folderWith(), "it's $moved");
  renameSync(folder, place);
  return place;
}

it('a validated page leads with its scope, and its commands work after the run and the code are moved', async () => {
  const root = folderWith();
  cpSync(deskRepo, join(root, 'code'), { recursive: true });
  const turns = [[...writes(deskFiles()), call('finish')]];
  const { result } = await runScripted(turns, { repository: join(root, 'code') }, { out: join(root, 'run') });
  const place = moved(root);
  const out = join(place, 'run');
  expect((await tlafit(['report', out])).exitCode).toBe(0);

  const page = pageOf(out);
  expect(page).toMatch(/Modelled \| 2 actions of src\/desk\/Desk.java.*\n.*Desk.close.*\n.*2 guests: all 10 states/);
  expect(page).toContain(`| **All** | ${result.figures.events.toLocaleString('en-US')} |`);
  expect(page).toContain('**gate**: the eight checks');
  expect([page, pageOf(out, 'revisions')].map((text) => text.includes('```diff'))).toEqual([false, true]);

  const [again, inCi] = commandsIn(out);
  const quickly = ' --runs 1 --code-mutants 0';
  expect(await paste(again + quickly)).toMatchObject({ exitCode: 0 });
  expect(await paste(inCi + quickly, { cwd: join(place, 'code') })).toMatchObject({ exitCode: 0 });
  expect(existsSync(join(place, 'code/tlafit.sarif'))).toBe(true);
});

it("a finding's command works for a run made from logs, after both have gone from their places", async () => {
  const logs = moved(
    join((await runScripted([[...writes(deskFiles()), call('trace', { seeds: 2 })]])).out, 'traces/1'),
  );
  const { 'probes.yaml': _, 'Drive.java': __, ...files } = deskFiles(few);
  const turns = [[...writes(files), call('finish', { findings: { Few: 'no limit' } })]];
  const out = moved((await runScripted(turns, { traces: [logs] })).out);
  moved(logs);
  await rewritePages(out);
  expect(await paste(commandsIn(out)[0])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('Few is violated (confirmed'),
  });
});

describe('a page whose gate was never asked', () => {
  it('names the action that mismatches, and its command goes on with the same model', async () => {
    const wrong = deskFiles({ 'Desk.tla': [['loans + 1', 'loans + 2']] });
    const turns = [[...writes(wrong), call('conform')], [call('read', { path: 'notes.md' })], []];
    const { out, result } = await runScripted(turns, { budget: { turns: 1 } });
    expect(pageOf(out)).toMatch(/`Take` fails at \d+ of.*wrong-effect/s);
    expect(pageOf(out)).not.toContain('not reached');
    const cwd = folderWith({ 'tlafit.yaml': 'model: openai/dear' });
    const { stdout } = await paste(`${commandsIn(out)[0]} --json`, { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ usage: { turns: 2 }, task: { model: result.task.model } });
  });

  it('shows the syntax error, and none of the escapes in it', async () => {
    const broken = deskFiles({ 'Desk.tla': [['loans + 1', 'loans + + \\* \u001b[31mred\u001b[0m']] });
    const { out } = await runScripted([[...writes(broken), call('check')]], { focus: '\u001b[1mthe desk' });
    expect(pageOf(out)).toMatch(/^# the desk.*not valid TLA\+.*Desk\.tla:\d+/s);
    for (const file of ['report.md', 'report.html', 'revisions.md', 'revisions.html'])
      expect(readFileSync(join(out, file), 'utf8')).not.toMatch(/\[\d+m/);
  });
});

it('a batch follows a task that is resumed alone, and goes on in its new place with what it had', async () => {
  const root = folderWith();
  cpSync(REPOSITORY, join(root, 'code'), { recursive: true });
  const tasks = ['a', 'b'].map((name) => ({ name, repository: 'code' }));
  const manifest = (turns) => JSON.stringify({ defaults: { model: scripted(QUICK_TURNS), budget: { turns } }, tasks });
  writeFileSync(join(root, 'night.yaml'), manifest(1));
  await batch(join(root, 'night.yaml'), { out: join(root, 'out') });
  const place = moved(root);
  const out = join(place, 'out');
  const turnsOf = () =>
    JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8')).tasks.map(({ usage }) => usage.turns);

  expect((await tlafit(['report', out])).exitCode).toBe(0);
  expect(pageOf(join(out, 'a'))).toMatch(/^# a\n\n\[← The batch]\(\.\.\/report\.md\)/);
  expect(await paste(commandsIn(join(out, 'a'))[0])).toMatchObject({ exitCode: 4 });
  expect(turnsOf()).toEqual([2, 1]);
  expect(pageOf(out)).toContain('the budget of 2 turns is spent');
  expect((await paste(commandsIn(out)[0])).stdout).toMatch(/\/a +incomplete/);

  writeFileSync(join(place, 'night.yaml'), manifest(3));
  const { usage } = await batch(join(place, 'night.yaml'), { out, continue: true });
  expect([usage.turns, turnsOf()]).toEqual([6, [3, 3]]);
});
