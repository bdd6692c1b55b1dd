import { beforeAll, expect, it } from 'vitest';
import { alteredDefinitions } from '../../tools/gate/evidence/required.ts';
import { parsed, tla } from '../support/specs.ts';

const LINES = [
  'VARIABLE x',
  'a ++ b == a + b + 1',
  'double[n \\in 0..9] == 2 * n',
  'Named == x # "a b"',
  'Low ==',
  '  /\\ \\/ x > 0 \\* either',
  '     \\/ x = 0',
  '  /\\ x < 9',
];
let spec;
beforeAll(async () => {
  spec = await parsed({ 'M.tla': tla(LINES) });
});
const alteredIn = async (text, overrides = {}) =>
  (await alteredDefinitions([{ name: 'P', tla: text }], spec, { configurations: [{ model: { overrides } }] })).get('P');

it("takes the user's definitions in any layout that means the same", async () => {
  expect(await alteredIn(LINES.slice(1).join('\n'))).toBeUndefined();
  expect(await alteredIn('  Low == /\\ \\/ x>0\n            \\/ (* or *) x=0\n         /\\ x<9')).toBeUndefined();
});

it.each([
  ['an operator symbol', 'a ++ b == a + b', '++'],
  ['a function', 'double[n \\in 0..9] == 3 * n', 'double'],
  ['a space in a string', 'Named == x # "ab"', 'Named'],
  ['an indented definition', '  Named == FALSE', 'Named'],
  ['a bullet that has moved', 'Low ==\n  /\\ \\/ x > 0\n     \\/ x = 0\n        /\\ x < 9', 'Low'],
])('sees a change in %s', async (_, text, name) => {
  expect(await alteredIn(text)).toBe(name);
});

it.each(['P == (x > 0', `${LINES[3]}\nP == \\A n \\in 0..9 x > n`])('sees that no spec can have %s', async (text) => {
  expect(await alteredIn(text)).toBe('P');
});

it('leaves a bare formula to the spec to name', async () => {
  expect(await alteredIn('x > 0')).toBeUndefined();
});

it('sees that a configuration replaces one', async () => {
  expect(await alteredIn(LINES[3], { Named: 'Low' })).toBe('Named');
});
