import { beforeAll, describe, expect, it } from 'vitest';
import { moduleOf, replay } from './support/replay.ts';

const linesOf = (findings) => findings.map(({ line }) => line);

describe('a refusal', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES open, seated, served
vars == <<open, seated, served>>
Guest == 1..3
Init == open = FALSE /\ seated = {} /\ served = 0
Serve == served > 99 /\ served' = 0 /\ UNCHANGED <<open, seated>>
Plain(g) == Serve
Behind(g) == Serve
Filtered(g) == Serve
Branch(g) == Serve
Unasked(g) == Serve
Other(g) == Serve
Sit(g) == seated' = seated \cup {g} /\ UNCHANGED <<open, served>>
Leave(g) == seated' = seated \ {g} /\ UNCHANGED <<open, served>>
Order(m) == Serve
Pay(m) == served > 9 /\ m.kind = "pay" /\ Serve
Tip(m) == m.kind = "tip" /\ Serve
Handle(m) == (m.kind = "order" /\ Order(m)) \/ Pay(m) \/ Tip(m)
Dust == Serve
Mop == Serve
Clean == open /\ (Dust \/ Mop)
Bill(g) == Serve
Round == \E g \in seated : Bill(g)
Next ==
    \/ Clean \/ Round
    \/ \E g \in Guest : Plain(g) \/ Sit(g) \/ Unasked(g) \/ Other(g)
    \/ open /\ \E g \in Guest : Behind(g)
    \/ \E g \in Nat : open /\ g \in Guest /\ Filtered(g)
    \/ IF open THEN \E g \in Guest : Branch(g) ELSE FALSE
    \/ \E g \in seated : Leave(g)
    \/ \E m \in [kind : {"order", "pay", "tip"}] : Handle(m)`;
  const routed = ['Plain', 'Behind', 'Filtered', 'Branch'];
  const events = {
    ...Object.fromEntries(routed.map((name) => [name, { refuses: `${name}(e.g)` }])),
    Both: { refuses: ['Plain(e.g)', 'Sit(e.g + 100)'] },
    Nobody: { refuses: '\\E g \\in {} : Unasked(g)' },
    Wrong: [
      { when: 'e.g > 5', action: 'Other(e.g)' },
      { when: 'e.g <= 5', refuses: 'Plain(e.g)' },
    ],
    Closed: { refuses: ['Clean', 'Round'] },
    Sit: { action: 'Sit(e.g)' },
    Leave: [{ action: 'Leave(e.g)' }, { refuses: 'Leave(e.g)' }],
    Handle: { refuses: 'Handle([kind |-> e.kind])' },
  };
  let report;
  beforeAll(async () => {
    const trace = [
      ...routed.flatMap((event) => [1, 101, 102].map((g) => ({ event, g }))),
      ...['Closed', 'Both', 'Nobody', 'Wrong', 'Sit', 'Leave', 'Leave'].map((event) => ({ event, g: 2 })),
      { event: 'Leave', g: 102 },
      ...['order', 'pay', 'pay'].map((kind) => ({ event: 'Handle', kind })),
    ];
    ({ report } = await replay({ spec, binding: { events }, traces: { trace } }));
    expect(report.mismatches).toEqual([]);
  });

  it.each(routed.slice(1))('of %s counts only for arguments that Next has, though a guard above is false', (name) => {
    expect(report.coverage[name]).toMatchObject({ refusals: 1, hollow: 2 });
  });

  it('counts for a member that has left a set, and not for one that never was in it', () => {
    expect(report.coverage.Leave).toMatchObject({ refusals: 1, hollow: 1 });
  });

  it('is hollow beside a real one, when it makes no call, and when it names another action', () => {
    for (const name of ['Sit', 'Unasked', 'Other'])
      expect(report.coverage[name], name).toMatchObject({ refusals: 0, hollow: 1 });
    expect(report.warnings).toEqual([
      expect.stringMatching(/^events.Both.refuses counts as no refusal of Sit: .* as in Sit\(102\)/),
      expect.stringMatching(/^events.Nobody.refuses counts as no refusal: .* makes no call/),
    ]);
  });

  it('at a dispatcher that is closed or has nothing to choose from tests no action, and is not hollow', () => {
    for (const name of ['Dust', 'Mop', 'Bill'])
      expect(report.coverage[name], name).toMatchObject({ refusals: 0, hollow: undefined });
  });

  it('at a dispatcher goes to the action that the arguments are meant for', () => {
    expect(['Order', 'Pay', 'Tip'].map((name) => report.coverage[name].refusals)).toEqual([1, 2, 0]);
  });
});

describe('a counter', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES n, way
Init == n = 0 /\ way = 0
Up == n < 3 /\ n' = n + 1 /\ UNCHANGED way
Climb == n' = n + 1 /\ way' \in (IF n = 0 THEN {1, 2} ELSE {0})
Drop == n > 5 /\ n' = n - 1 /\ way' \in {3, 4}
Write(v) == n' = v /\ UNCHANGED way
Next == Up \/ Climb \/ Drop \/ \E v \in Nat : Write(v)
Small == n < 2
Can(A) == ENABLED A
Stuck == n = 9 \/ Can(Up)
Always(P) == []P
Safe == []Small
Passed == Always(Small)
Nested == [](n >= 0 /\ []Small)
Assumed == (1 > 0) => Safe
Excused == (1 < 0) => Safe
Given(P, Q) == P => []Q
Granted == Given(1 > 0, Small)
NotAtFirst == Given(n = 2, Small)
Slow == [][n' <= n + 1]_n
All == Slow /\ Safe /\ <>(n = 7)
Live == \A v \in Nat : n = v ~> n > v
Straight == [][way' = 0]_way
NotLeft == way # 1
Half == INSTANCE Bit WITH bit <- n
Refines == Half!Spec`;
  const files = {
    'Bit.tla': moduleOf(
      'Bit',
      "VARIABLE bit\nFlip == bit = 0 /\\ bit' = 1\nSpec == bit = 0 /\\ [][Flip]_bit /\\ WF_bit(Flip)",
    ),
    'Spec.cfg': `INIT Init NEXT Next INVARIANT NotLeft Stuck
      PROPERTY Safe Passed Nested Assumed Excused Granted NotAtFirst All Live Straight Refines`,
  };
  const after = { n: 'e.n' };
  const events = {
    Up: { action: 'Up', after },
    Drop: { action: 'Drop', after },
    Climb: { action: 'Climb', until: "n' = 3" },
    Write: { action: 'Write(e.n)' },
    Read: { stutter: 'reads', after },
    Way: { stutter: 'reads', after: { way: 'e.n' } },
  };
  const line = (event, n) => ({ event, n });
  const span = (event, n, process, since, seq) => ({ event, n, process, thread: 1, since, seq });
  let report, of;
  beforeAll(async () => {
    const traces = {
      ups: [1, 2, 3].map((n) => line('Up', n)),
      joined: [line('Climb')],
      stale: [span('Write', 5, 'a', 1, 2), span('Read', 0, 'b', 3, 4)],
      overlapping: [span('Write', 5, 'a', 1, 3), span('Read', 0, 'b', 2, 4)],
      counted: [span('Write', 5, 'a', 1, 2), span('Write', 6, 'a', 3, 4), span('Read', 0, 'b', 1, 2)],
      asBefore: [line('Write', 3), line('Up', 4), line('Read', 3)],
      hiddenAsBefore: [line('Write', 3), line('Drop', 2), line('Way', 0)],
      hiddenAsTaken: [line('Write', 3), line('Drop', 2), line('Way', 4)],
    };
    ({ report, of } = await replay({ spec, binding: { events }, traces, files }, { invariants: true }));
  });
  const broken = (name) =>
    Object.fromEntries(of(name, report.violations).map(({ property, line, certain }) => [property, certain && line]));

  it('has each safety part of a property checked at every step, under the name in the configuration', () => {
    const always = { Safe: 2, Passed: 2, Nested: 2, Assumed: 2, Granted: 2 };
    expect(broken('ups')).toEqual({ ...always, All: 2, Refines: 2, Stuck: 3 });
    expect(report.unevaluated).toEqual([]);
  });

  it('has its properties checked on every way through an `until`, also where the ways join', () => {
    expect(broken('joined')).toMatchObject({ Straight: 1, NotLeft: false, Refines: 1 });
  });

  it('cannot be read stale after another process has written it', () => {
    expect(['stale', 'overlapping'].map((name) => linesOf(of(name)))).toEqual([[2], []]);
  });

  it('can where each process counts for itself, with a warning', () => {
    expect(of('counted')).toEqual([]);
    expect(report.warnings).toEqual([expect.stringContaining('counted: each process has its own scale')]);
  });

  it('does not go on from the state before a step that the spec forbids', () => {
    expect(['asBefore', 'hiddenAsBefore', 'hiddenAsTaken'].map((name) => linesOf(of(name)))).toEqual([
      [2, 3],
      [2, 3],
      [2],
    ]);
  });
});

describe('an action that is passed as an argument', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLE s
Init == s = {}
Add(k) == k \notin s /\ s' = s \cup {k}
Remove(k) == k \in s /\ s' = s \ {k}
Only(k) == s' = {k}
Pair(a, b) == s' = {a, b}
Fill == s' = 1..3
Clear == s' = {}
Double == s' = {2 * k : k \in s}
Guarded(A(_), k) == k < 3 /\ A(k)
Again(A(_), k) == Guarded(A, k)
When(condition, A) == condition /\ A
Among(A(_)) == Clear \/ Double \/ \E k \in Nat : A(k)
Lazy == When(s = {}, Fill)
Cell == INSTANCE Cell WITH items <- s
Next ==
    \/ \E k \in 1..3 : Guarded(Add, k) \/ Again(Remove, k) \/ Guarded(LAMBDA j : Pair(j, 9), k) \/ When(k > 1, Cell!Put(k))
    \/ Among(Only)
    \/ Lazy`;
  const files = { 'Cell.tla': moduleOf('Cell', "VARIABLE items\nPut(k) == items' = {k, 7}") };
  const calls = {
    Add: 'Add(e.k)',
    Whole: 'Guarded(Add, e.k)',
    Remove: 'Remove(e.k)',
    Pair: 'Pair(e.k, 9)',
    Put: 'Cell!Put(e.k)',
    WholePut: 'When(TRUE, Cell!Put(e.k))',
    Only: 'Only(e.k)',
    Fill: 'Fill',
    WholeFill: 'When(TRUE, Fill)',
  };
  const events = {
    ...Object.fromEntries(Object.entries(calls).map(([event, action]) => [event, { action, after: { s: 'e.s' } }])),
    No: { refuses: 'Add(e.k)' },
  };
  const line = (event, k, ...members) => ({ event, k, s: { $set: members } });
  let report, of;
  beforeAll(async () => {
    const traces = {
      good: [
        ...[line('Add', 1, 1), line('Whole', 2, 1, 2), line('No', 1), line('Remove', 1, 2), line('Pair', 1, 1, 9)],
        ...[
          line('Put', 2, 2, 7),
          line('WholePut', 3, 3, 7),
          line('Only', 2, 2),
          line('Remove', 2),
          line('Fill', 0, 1, 2, 3),
        ],
      ],
      whole: [line('WholeFill', 0, 1, 2, 3)],
      bad: [line('Add', 3, 3), line('Put', 1, 1, 7), line('Whole', 1, 7), line('Fill', 0, 1, 2, 3), line('No', 0)],
      allowed: [line('No', 1)],
    };
    ({ report, of } = await replay({ spec, binding: { events }, traces, files }));
  });

  it('is bound by its own name or by the whole call, and counts for the action that it is passed to', () => {
    expect([of('good'), of('whole')]).toEqual([[], []]);
    expect(report.coverage).toMatchObject({
      Guarded: { taken: 3, refusals: 1 },
      Again: { taken: 2 },
      Among: { taken: 1 },
    });
  });

  it('keeps the guards of the operator that it is passed to', () => {
    expect(of('bad')).toMatchObject([
      { line: 1, conjunct: 'k < 3' },
      { line: 2, conjunct: 'k > 1' },
      { line: 3, kind: 'disabled', conjunct: 'k \\notin s' },
      { line: 4, conjunct: 's = {}' },
    ]);
    expect(of('allowed')).toMatchObject([{ kind: 'too-permissive', call: 'Add(1)' }]);
  });
});

describe('a register whose binding ranks a stamp', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLE x
Init == x = 0
Write(v) == x' = v
Next == \E v \in 1..2 : Write(v)`;
  const events = { Write: { action: 'Write(e.v)' }, Read: { stutter: 'reads', before: { x: 'e.v' } } };
  const readOfOld = (since) => [
    { event: 'Write', v: 1, thread: 1, seq: 100 },
    { event: 'Read', v: 0, thread: 2, since, seq: 110 },
  ];
  const traces = { overlapping: readOfOld(90), stale: readOfOld(105) };

  it.each(['seq', 'since'])('has the intervals that were recorded, though %s is ranked', async (stamp) => {
    const { of } = await replay({ spec, binding: { events, rank: [[stamp]] }, traces });
    expect([linesOf(of('overlapping')), linesOf(of('stale'))]).toEqual([[], [2]]);
  });
});
