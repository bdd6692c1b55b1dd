import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { conform } from '../../tools/conform/conform.ts';
import { renderConform } from '../../tools/conform/render/render.ts';
import { specIn, tla } from '../support/specs.ts';

const COUNTER = [
  'VARIABLE x',
  'Init == x = 0',
  'Fits(n) == n < 50 /\\ n # 13',
  'Capped(n) == IF Fits(n) THEN n ELSE 0',
  'Sign(n) == CASE n < 0 -> 0 [] n = 0 -> 1 [] OTHER -> 2',
  "Add(n) == n > 0 /\\ x' = Capped(x + n)",
  // The first disjunct evaluates Sign before it fails.
  "Set(n) == n <= 0 /\\ ((x' = Sign(n) /\\ x > 99) \\/ (x' = 5 /\\ IF x < 99 THEN TRUE ELSE FALSE))",
  "Hidden == x' = IF x > 7 THEN 0 ELSE x",
  'Take(n) == Add(n) \\/ Set(n)',
  'Next == (\\E n \\in 0..99 : Take(n)) \\/ Hidden',
];

function measured(files, action, more = '') {
  const spec = specIn({
    ...files,
    'M.cfg': 'INIT Init NEXT Next',
    'b.yaml': `version: 1\nspec: M.tla\nevents: { Take: { action: '${action}(e.n)', after: { x: e.x } } }\n${more}`,
    't.ndjson': [
      [3, 3],
      [60, 0],
      [0, 5],
    ]
      .map(([n, x]) => JSON.stringify({ event: 'Take', n, x }))
      .join('\n'),
  });
  return conform({ binding: join(dirname(spec), 'b.yaml'), traces: [join(dirname(spec), 't.ndjson')], branches: true });
}
const missedIn = ({ missed }) => missed.map(({ operator, text, outcome }) => `${operator}: ${text} ${outcome}`);

it('counts the branches and conditions that steps take, and not those of an alternative that failed', async () => {
  const waive = 'waive: { unobservable: { Hidden: unseen }, branches: { "Sign: n < 0": never negative } }';
  const report = await measured({ 'M.tla': tla(COUNTER) }, 'Take', waive);
  expect(report.verdict).toBe('conforms');
  expect(report.branches).toMatchObject({ taken: 4, total: 8 });
  expect(missedIn(report.branches)).toEqual([
    'Sign: n < 0 true',
    'Sign: n = 0 true',
    'Sign: n = 0 false',
    "Set: x' = Sign(n) /\\ x > 99 true",
  ]);
  expect(report.branches.missed.map(({ waived }) => waived)).toEqual([
    'never negative',
    undefined,
    undefined,
    undefined,
  ]);
  expect(missedIn(report.conditions)).toEqual(['Fits: n # 13 false']);
  expect(renderConform(report)).toMatch(/by action: Add 2, Set 1[\s\S]*took: 4 of 8[\s\S]*Sign, M.tla:7: n = 0/);
});

it('counts them under an instance', async () => {
  const root = tla(['VARIABLE x', 'I == INSTANCE Inner', 'Init == I!Init', 'Next == I!Next']);
  const report = await measured({ 'M.tla': root, 'Inner.tla': tla(COUNTER, { name: 'Inner' }) }, 'I!Take');
  expect(report.branches).toMatchObject({ taken: 4, total: 10 });
  expect(report.branches.missed[0]).toMatchObject({ operator: 'Sign', module: 'Inner' });
});

it('counts a condition that is an `@` alone', async () => {
  const spec = tla([
    'VARIABLE x',
    'Init == x = 0',
    'Flag(n) == [<<n = 3>> EXCEPT ![1] = (* @ *) IF @ \\/ n = 7 THEN TRUE ELSE @]',
    "Take(n) == x' = IF Flag(n)[1] THEN 3 ELSE IF n = 0 THEN 5 ELSE 0",
    'Next == \\E n \\in 0..99 : Take(n)',
  ]);
  const { branches, conditions } = await measured({ 'M.tla': spec }, 'Take');
  expect([branches.taken, branches.total, missedIn(conditions)]).toEqual([6, 6, ['Flag: n = 7 true']]);
});
