import { describe, expect, it } from 'vitest';
import { check } from '../../tools/search/check.ts';
import { replay } from '../conform/support/replay.ts';
import { COUNTER, checked, RELATION, specIn, tla } from '../support/specs.ts';

const PLUSCAL = ['(* --algorithm M { variable n = 0; { go: n := 1 } } *)', 'Cap == n <= 1'];
const INNER = { 'Inner.tla': tla(['VARIABLE w', 'all == w'], { name: 'Inner' }) };
const OUTER = ['VARIABLE cell', 'INSTANCE Inner WITH w <- cell', 'Init == cell = 1', 'Next == UNCHANGED all'];

it.each([
  [
    'an invariant below the end',
    `${tla(COUNTER)}Cap == x < 3\n`,
    `${RELATION} INVARIANT Cap`,
    1,
    'line 7, below the ====',
  ],
  ['an operator below the end', `${tla([...COUNTER, 'A == B(1)'])}B(n) == n\n`, RELATION, 6, 'below the ===='],
  ['a negative constant', tla(['CONSTANT Low', ...COUNTER]), `${RELATION}\n\nCONSTANT Low = {1, -2}`, 3, 'such as -2'],
  ['no next-state relation', tla(COUNTER), 'SPECIFICATION Init', 1, 'no next-state relation'],
  ['untranslated PlusCal', tla(PLUSCAL), 'SPECIFICATION Spec', 3, 'has not been translated'],
  ['UNCHANGED through an instance', tla(OUTER), RELATION, 4, 'Write UNCHANGED cell'],
])('%s is named', async (_, text, config, line, words) => {
  const spec = specIn({ 'M.tla': text, 'M.cfg': config, ...INNER });
  const { diagnostics } = await check({ spec, simulate: { seed: 1, traces: 1, depth: 3 } });
  expect(diagnostics.map((one) => [one.line, `${one.message} ${one.hint}`])).toEqual([
    [line, expect.stringContaining(words)],
  ]);
});

it("an EXCEPT on a function that TLC has not enumerated yet keeps the other's", async () => {
  const lines = [
    'VARIABLES a, b',
    'Key(n) == [x \\in {"k"} |-> n]',
    'Blank == [k \\in [{"k"} -> {7, 8}] |-> 0]',
    'Init == a = [Blank EXCEPT ![Key(7)] = (Key(7) :> 5)] /\\ b = [a EXCEPT ![Key(8)] = 6]',
    'Next == UNCHANGED <<a, b>>',
    'Right == b[Key(8)] = 6 /\\ b[Key(7)] = a[Key(7)]',
  ];
  expect((await checked(lines, `${RELATION} INVARIANT Right`)).verdict).toBe('ok');
});

describe('a line with no name', () => {
  const replayWith = async (events) => {
    const spec = ['EXTENDS Naturals', ...COUNTER].join('\n');
    const binding = { events: { Next: { action: 'Next', after: { x: 'e.x' } }, ...events } };
    return (await replay({ spec, binding, traces: { t: [{ peers: 1 }, { event: 'Next', x: 1 }] } })).report;
  };

  it('is passed over by the entry that its mismatch offers', async () => {
    const [{ message }] = (await replayWith({})).mismatches;
    const [, name] = /add `(.+): \{ ignore/.exec(message);
    expect((await replayWith({ [name]: { ignore: 'a header' } })).verdict).toBe('conforms');
  });
});
