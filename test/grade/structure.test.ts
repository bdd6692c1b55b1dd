import { beforeAll, expect, test } from 'vitest';
import { repairReward } from '../../tools/grade/tier.ts';
import { fingerprintOf } from '../../tools/spec/fingerprint.ts';
import { parseSources } from '../../tools/spec/sany.ts';
import { definitionOf } from '../../tools/spec/tree.ts';
import { isTypeOnly } from '../../tools/spec/type-only.ts';

const TYPES = [
  'role \\in [Server -> {"leader", "follower"}] /\\ net \\subseteq [term : Nat]',
  '\\A i \\in Server : Among(term[i], 0..3)',
  '\\A m \\in net : m.term \\in Nat',
  '\\A i \\in Server : vote[i] = Nil \\/ vote[i] \\in Server',
  '\\A i \\in Server : \\A k \\in 1..Len(log[i]) : log[i][k] \\in Nat',
  'DOMAIN role = Server /\\ IsFiniteSet(net)',
];
const CLAIMS = [
  'Cardinality(net) \\in 0..1',
  '\\A i \\in Server : role[i] = "leader" => term[i] \\in 1..3',
  '\\A i \\in Server : vote[i] \\in {i, Nil}',
  '\\A i \\in {j \\in Server : role[j] = "leader"} : term[i] \\in 1..3',
  '\\A m \\in net : Among(m.term, 0..term[m.from])',
  'role[1] = "follower" \\/ role[2] = "follower"',
  'role \\in [Server -> STRING] /\\ term[1] <= term[2]',
];
const DEFINITIONS = `
Among(value, set) == value \\in set
Low(i) == term[i] < 3
Lower(i) == term[i] < 2
Plain == \\A i \\in Server : Low(i) /\\ vote[i] # i
Restyled == \\A s \\in Server : /\\ Low(s) \\* a comment
                              /\\ (vote[s] /= s)
Weakened == \\A i \\in Server : Lower(i) /\\ vote[i] # i`;

let spec: Parameters<typeof definitionOf>[0];
beforeAll(async () => {
  const formulas = [...TYPES, ...CLAIMS].map((formula, index) => `F${index} == ${formula}`).join('\n');
  const head = 'EXTENDS Naturals, Sequences, FiniteSets\nCONSTANTS Server, Nil\nVARIABLES role, term, vote, log, net';
  ({ spec } = await parseSources([
    { module: 'M', text: `---- MODULE M ----\n${head}${DEFINITIONS}\n${formulas}\n====` },
  ]));
});

test.each([...TYPES, ...CLAIMS].map((formula, index) => [formula, index]))('types only? %s', (formula, index) => {
  expect(isTypeOnly(definitionOf(spec, `F${index}`).body)).toBe(TYPES.includes(formula));
});

test('a fingerprint ignores style, and sees a change in a helper or an override', () => {
  const of = (name, overrides = {}) =>
    fingerprintOf({ spec, config: { constants: {}, overrides } }, definitionOf(spec, name));
  expect(of('Restyled')).toBe(of('Plain'));
  expect(of('Weakened')).not.toBe(of('Plain'));
  expect(of('Plain', { Low: 'Lower' })).toBe(of('Weakened'));
});

test.each([
  ['bronze', 'silver', 0.1],
  ['silver', 'gold', 0.3],
  ['gold', 'diamond', 0.6],
  ['silver', 'diamond', 0.9],
  ['bronze', 'diamond', 1],
  ['gold', 'gold', 0],
  ['diamond', 'silver', 0],
])('a repair from %s to %s earns %d', (before, after, reward) => {
  expect(repairReward(before, after)).toBe(reward);
});
