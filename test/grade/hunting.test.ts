import { expect, it } from 'vitest';
import { renderGrade } from '../../tools/grade/render.ts';
import { gradeFiles, moduleOf } from './support.ts';

/** One right digit in eight leads on, and any other back to the start. The hum makes the states many. */
const safe = (guard) => ({
  'Safe.tla': moduleOf(
    'Safe',
    `VARIABLES x, noise
Init == x = 0 /\\ noise = <<0, 0, 0>>
Dial(d) == ${guard} /\\ x' = (IF d = (5 * x + 3) % 8 THEN x + 1 ELSE 0) /\\ UNCHANGED noise
Hum(i, v) == noise' = [noise EXCEPT ![i] = v] /\\ UNCHANGED x
Next == (\\E d \\in 0..7 : Dial(d)) \\/ (\\E i \\in 1..3, v \\in 0..9 : Hum(i, v))
Shut == x < 10 /\\ (x = 8 => x > 0) /\\ (x = 99 => x > 0)
GoalFar == x = 99`,
  ),
  'Safe.cfg': 'INIT Init NEXT Next INVARIANT Shut CHECK_DEADLOCK FALSE',
});
const SMALL = { states: 500, behaviours: 20, huntSteps: 40_000, mutantStates: 300, mutantSteps: 40_000 };

it('a violation that the search and the simulation miss is found by the hunt', async () => {
  const without = await gradeFiles(safe('x >= 0'), { ...SMALL, mutants: 0, huntSteps: 0 });
  expect(without.invariants.Shut.holds).toBe(true);
  const { invariants } = await gradeFiles(safe('x >= 0'), { ...SMALL, mutants: 0 });
  expect(invariants.Shut).toMatchObject({ holds: false, hunted: true, config: 'Safe.cfg' });
  expect(invariants.Shut.counterexample).toHaveLength(11);
});

it('a mutant whose fault lies deep is caught, and what the hunt reached counts', async () => {
  const report = await gradeFiles(safe('x < 9'), { ...SMALL, mutants: 1 });
  expect(report.mutation.mutants).toMatchObject([{ kind: 'drop-guard', text: 'x < 9', caughtBy: ['Shut'] }]);
  expect(report.vacuousImplications.map(({ text }) => text)).toEqual(['x = 99']);
  expect(report.timeouts).toEqual([]);
  expect(renderGrade(report)).toMatch(
    /^Silver: .* caught 1 of 1 mutant\.[\s\S]*Goals that no hunt reached.*\n +GoalFar/,
  );
});
