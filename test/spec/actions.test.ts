import { beforeAll, describe, expect, it } from 'vitest';
import { actionsOf, actionsReachedBy } from '../../tools/spec/actions.ts';
import { parseSources } from '../../tools/spec/sany.ts';
import { textOf } from '../../tools/spec/tree.ts';
import { moduleOf } from '../conform/support/replay.ts';

const SPEC = String.raw`
VARIABLES x, net
Send(m) == net' = net \cup {m}
Put(v) == x' = v /\ Send(v)
Ask(n) == x = n /\ Send(n) /\ UNCHANGED x
Branch(m) == IF m = 1 THEN x' = 1 /\ Send(2) ELSE UNCHANGED <<x, net>>
Either(m) == (Send(1) \/ Send(m)) /\ UNCHANGED x
Alias == Put(1)
Receive(m) == CASE m = 1 -> Branch(m) [] OTHER -> Either(m)
Deliver == \E m \in net : m # x /\ Receive(m)
Next == Alias \/ Deliver \/ \E n \in {1, 2} : Ask(n)
Framed == (Send(1) \/ Ask(1)) /\ x' = x
Inline == Alias \/ (x' = 2 /\ Send(2)) \/ UNCHANGED <<x, net>>`;

describe('actionsOf', () => {
  let spec;
  beforeAll(async () => {
    ({ spec } = await parseSources([{ module: 'Spec', text: moduleOf('Spec', SPEC) }]));
  });
  const names = (actions) => actions.map(({ name }) => name);

  it('opens dispatchers, and neither helpers nor actions that branch', () => {
    expect(names(actionsOf(spec, 'Next'))).toEqual(['Alias', 'Branch', 'Either', 'Ask']);
  });

  it('gives the quantifiers, guards and dispatchers above an action', () => {
    const [{ bounds, guards, dispatchers }] = actionsOf(spec, 'Next')[1].routes;
    expect([bounds.map(({ set }) => textOf(set)), guards.map(textOf), dispatchers]).toEqual([
      ['net'],
      ['m # x', 'm = 1'],
      ['Next', 'Deliver', 'Receive'],
    ]);
  });

  it('looks past a frame in Next, and makes what is written out in it one action', () => {
    expect(names(actionsOf(spec, 'Framed'))).toEqual(['Send', 'Ask']);
    expect(names(actionsOf(spec, 'Inline'))).toEqual(['Alias', 'Inline']);
  });

  it('says which actions an operator can be a step of', () => {
    const actions = actionsOf(spec, 'Next');
    expect(['Receive', 'Put', 'Framed'].map((name) => names(actionsReachedBy(actions, name)))).toEqual([
      ['Branch', 'Either'],
      ['Alias'],
      [],
    ]);
  });

  it('suggests the relation that was meant', () => {
    expect(() => actionsOf(spec, 'Nxt')).toThrow(/Did you mean Next\?/);
  });
});
