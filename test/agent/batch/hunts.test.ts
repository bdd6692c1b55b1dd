import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { batch } from '../../../agent/batch/batch.ts';
import { dryBatch, renderDryBatch } from '../../../agent/batch/dry-batch.ts';
import { commandsIn, paste } from '../../support/cli.ts';
import { deepDeskFiles } from '../../support/deep.ts';
import { folderWith } from '../../support/folders.ts';
import { writeManifest } from '../../support/night.ts';
import { deskFiles } from '../../support/scripted.ts';

function night(tasks, rest = {}) {
  const folder = folderWith();
  const [manifest, out] = [writeManifest(folder, { tasks, ...rest }), join(folder, 'out')];
  return { manifest, out, read: (path) => readFileSync(join(out, path), 'utf8') };
}

test('a task can hunt in a spec folder with no model, and is not done twice', async () => {
  const deep = folderWith(deepDeskFiles());
  const { manifest, out, read } = night(
    [
      { name: 'deep', hunt: deep, budget: { minutes: 0.15 } },
      { name: 'small', hunt: folderWith(deskFiles()) },
      { name: 'broken', hunt: folderWith(deskFiles({ 'Desk.tla': [['loans + 1', 'loan + 1']] })) },
    ],
    { budget: { dollars: 1 } },
  );
  expect(renderDryBatch(await dryBatch(manifest, { out }))).toMatch(
    /for 120 minutes, with no model[\s\S]*3 tasks would run/,
  );
  const summary = await batch(manifest, { out });
  expect(summary.tasks).toMatchObject([
    { outcome: 'violation', finished: true, findings: [{ invariant: 'Modest', confirmed: false }] },
    { outcome: 'bounded', finished: true, reason: expect.stringContaining('1 configuration whole') },
    { outcome: 'incomplete', finished: true, reason: expect.stringContaining('loan') },
  ]);
  expect(read('deep/report.md')).toMatch(/How Modest breaks in Desk.many.cfg[\s\S]*GoalDebt/);
  const [again] = commandsIn(join(out, 'deep'));
  expect(again).toContain('Desk.many.cfg');
  expect(await paste(`${again} --seconds 0.1`)).toMatchObject({
    stdout: expect.stringMatching(/^(bounded|violation)/),
  });

  const before = read('deep/hunt.json');
  expect((await batch(manifest, { out })).tasks).toEqual(summary.tasks);
  expect(read('deep/hunt.json')).toBe(before);
  appendFileSync(join(deep, 'Desk.cfg'), '\n');
  await expect(batch(manifest, { out })).rejects.toThrow('holds work on another spec');
});

test('a hunt that is interrupted stays pending', async () => {
  const endless = deskFiles({ 'Desk.cfg': [['CONSTRAINT Small', '']] });
  const { manifest, out } = night([{ hunt: folderWith(endless), budget: { minutes: 0.1 } }]);
  const stop = new AbortController();
  const progress = (line) => line.includes('Hunting in') && stop.abort();
  const { stopped, tasks } = await batch(manifest, { out, signal: stop.signal, progress });
  expect([stopped.cause, tasks[0].outcome, tasks[0].finished]).toEqual(['interrupted', 'pending', false]);
});

test.each([
  [{ hunt: 'nowhere' }, 'nowhere does not exist'],
  [{ hunt: folderWith(deskFiles()), model: 'manual' }, 'and no model'],
  [{ hunt: folderWith({ 'M.tla': '' }) }, 'no configuration to hunt in'],
])('a wrong hunt is refused before anything runs: %#', async (task, message) => {
  const { manifest, out } = night([task]);
  await expect(batch(manifest, { out })).rejects.toThrow(message);
});
