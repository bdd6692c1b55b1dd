import { expect, it } from 'vitest';
import { differences } from '../../tools/conform/render/diff.ts';

const diff = (spec, trace) => differences(spec, trace, ['spec', 'trace']);
const entries = (...terms) => terms.map((term) => `[term |-> ${term}, value |-> "some value"]`).join(', ');

it('shows short values whole', () => {
  expect(diff('{1, 2}', '{1}')).toEqual(['spec {1, 2}, trace {1}']);
});

it('shows only the members that two large sets do not share, in whatever order they are printed', () => {
  expect(diff(`{${entries(1, 2, 3)}}`, `{[value |-> "some value", term |-> 3], ${entries(1, 4)}}`)).toEqual([
    `only spec has {${entries(2)}}; only trace has {${entries(4)}}; both have 2 other members`,
  ]);
});

it('gives the path to each difference', () => {
  const node = (term, rest) => `(1 :> [log |-> <<${entries(1, term)}>>] @@ 5 :> [${rest}])`;
  expect(diff(node(2, 'up |-> TRUE'), node(3, 'up |-> TRUE, n |-> 0'))).toEqual([
    'at [1].log[2].term, spec 2, trace 3',
    'at [5].n, only trace has a value, 0',
  ]);
});

it('shows one inserted item as one difference', () => {
  expect(diff(`<<${entries(1, 2, 3)}>>`, `<<${entries(1, 9, 2, 3)}>>`)).toEqual([
    `lengths 3 and 4; from index 2, only trace has <<${entries(9)}>>`,
  ]);
});

it('counts the differences past the first few', () => {
  const terms = Array.from({ length: 50 }, (_, term) => term);
  const lines = diff(`<<${entries(...terms)}>>`, `<<${entries(...terms.toReversed())}>>`);
  expect(lines.slice(5)).toEqual(['at [6].term, spec 5, trace 44', 'and 44 more differences']);
});

it.each([
  ['{1}', '<<1>>', 'a JSON array is a sequence'],
  ['1', '"1"', 'a string never equals a number'],
  ['Leader', '"LEADER"', 'a model value never equals a string'],
  ['(0 :> 1)', '[a |-> 1]', 'keys are strings'],
])('says why %s can never equal %s', (spec, trace, hint) => {
  expect(diff(spec, trace)[0]).toContain(hint);
});
