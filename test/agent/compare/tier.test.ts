import { join } from 'node:path';
import { expect, it } from 'vitest';
import { gradeForTier } from '../../../agent/compare/tier.ts';
import { folderWith } from '../../support/folders.ts';

/** Grades a counter that stops at `top`, and counts the searches of its configuration. */
async function gradeCounter(top, invariant) {
  const folder = folderWith({
    'Count.tla': `---- MODULE Count ----
EXTENDS Integers
VARIABLE n
Init == n = 0
Up == n < ${top} /\\ n' = n + 1
Next == Up
Inv == ${invariant}
====`,
    'Count.cfg': 'INIT Init\nNEXT Next\nINVARIANT Inv\nCHECK_DEADLOCK FALSE',
  });
  const lines = [];
  const { report } = await gradeForTier(join(folder, 'Count.tla'), { progress: (line) => lines.push(line) });
  return [report.tier, lines.filter((line) => line === 'Searching Count.cfg').length];
}

it('settles Diamond and Silver with the shallow search', async () => {
  expect(await gradeCounter(5, 'n # 6')).toEqual(['diamond', 1]);
  expect(await gradeCounter(5, 'n # 4')).toEqual(['silver', 1]);
});

it('searches the mutants as far as the gate does before it says Gold', async () => {
  expect(await gradeCounter(400, 'n # 401')).toEqual(['diamond', 2]);
  expect(await gradeCounter(5, 'n = n')).toEqual(['gold', 2]);
});
