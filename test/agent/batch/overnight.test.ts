import { describe, expect, test } from 'vitest';
import { folderWith } from '../../support/folders.ts';
import { needs } from '../../support/needs.ts';
import { QUICK_TURNS } from '../../support/night.ts';
import { flakyTrial, killTrial, workerTrial } from '../../support/overnight.ts';

test('killed runs resume to the end of an undisturbed one, and pay twice for one call at most', async () => {
  const { expected, trials } = await killTrial(folderWith(), { turns: QUICK_TURNS, kills: 2, seed: 7 });
  expect(expected).toMatchObject({ turns: 4, notes: 'drafted\nread again\ndone\nEND' });
  expect(expected.calls.join()).not.toContain('failed');
  for (const { differs, repeated, survivors } of trials) {
    expect(differs).toBeUndefined();
    expect(repeated).toBeLessThanOrEqual(1);
    expect(survivors).toBe(0);
  }
});

test('a batch against a failing service loses no task and passes no budget', async () => {
  const { passes, bills, faults } = await flakyTrial(folderWith(), { tasks: 6, failing: 0.3, seed: 1 });
  expect(Object.keys(faults).length).toBeGreaterThan(3);
  expect(passes.map(({ summary }) => summary.stopped?.cause)).toEqual(['budget', undefined]);
  for (const { billed, dollars, summary } of passes) {
    expect(billed).toBeLessThanOrEqual(dollars);
    expect(summary.usage.dollars).toBeCloseTo(billed, 8);
  }
  expect(passes[1].summary.tasks.map(({ finished }) => finished)).toEqual(Array(6).fill(true));
  for (const { dollars, budget } of bills) expect(dollars).toBeLessThanOrEqual(budget);
  expect(bills.map(({ turns }) => turns.length)).toEqual([4, 4, 4, 4, 2, 4]);
});

describe('on a queue', () => {
  needs('redis-server');

  test("a killed worker's task goes on from its checkpoint, and every task is finished once", async () => {
    const { victim, runs, summary, billed } = await workerTrial(folderWith(), { tasks: 3 });
    expect(victim).toMatch(/^task-/);
    expect(runs.map(({ paid }) => paid)).toEqual(Array(3).fill([1, 2, 3, 4]));
    expect(runs.map(({ notes }) => notes)).toEqual(Array(3).fill('drafted\nread again\ndone\nEND'));
    expect(summary.tasks.every(({ finished }) => finished)).toBe(true);
    expect(summary.usage.dollars).toBeCloseTo(billed, 8);
  });
});
