import { beforeAll, describe, expect, it } from 'vitest';
import { actionsReachedBy } from '../../tools/spec/actions.ts';
import { parseConfig } from '../../tools/spec/config.ts';
import { modelOf } from '../../tools/spec/model.ts';
import { parseSources } from '../../tools/spec/sany.ts';
import { textOf } from '../../tools/spec/tree.ts';
import { moduleOf } from '../conform/support/replay.ts';

const SPEC = String.raw`
EXTENDS Naturals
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
Inline == Alias \/ (x' = 2 /\ Send(2)) \/ UNCHANGED <<x, net>>
Up == x' = x + 1
Down(n) == x' = x - n
Quiet == UNCHANGED net
Work == (Up /\ UNCHANGED net) \/ (net' = net /\ Down(1))
Shared == Quiet /\ (Up \/ \E n \in 1..2 : Down(n + 1))
Wipe == net' = {}
Plain == Up \/ Down(1)
Wrapped == Plain /\ Quiet
Forget(m) == net' = net \ {m}
Drop(m) == x' = 0 /\ Forget(m)
Answer(m) == (Send(m) /\ UNCHANGED x) \/ (Forget(m) /\ UNCHANGED x)
OverWork == Work \/ Alias
OverShared == Shared \/ Alias
OverWrapped == Wrapped \/ Alias
OverAnswer == Answer(1) \/ Drop(1)
KeptFirst == (x' = x /\ Wipe) \/ (Quiet /\ Up)`;

const actionsOf = (spec, next) => modelOf({ spec, config: parseConfig(`INIT Init NEXT ${next}`) }).actions;

describe('the actions of a model', () => {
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

  it.each(['OverWork', 'OverShared', 'OverWrapped'])('opens a dispatcher that only keeps variables: %s', (next) => {
    expect(names(actionsOf(spec, next))).toEqual(['Up', 'Down', 'Alias']);
  });

  it('leaves a choice among helpers one action, and takes no frame for an action', () => {
    expect(names(actionsOf(spec, 'OverAnswer'))).toEqual(['Answer', 'Drop']);
    expect(names(actionsOf(spec, 'KeptFirst'))).toEqual(['Wipe', 'Up']);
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
