import { beforeAll, describe, expect, it } from 'vitest';
import { renderConform } from '../../tools/conform/render/render.ts';
import { runTlc } from '../../tools/tlc/tlc.ts';
import { folderWith, textsIn } from '../support/folders.ts';
import { moduleOf, replay } from './support/replay.ts';

const kinds = (mismatches) => mismatches.map(({ line, kind }) => `${line} ${kind}`);

async function stock(folder, trace) {
  const module = `SpecTrace${trace}`;
  return JSON.stringify(await runTlc({ files: textsIn(folder), module, warm: true, timeoutMs: 300_000 }));
}

describe('a protocol with a dispatcher and a network that no line records', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES term, acks, net
Node == {1, 2}
Init == term = [n \in Node |-> 0] /\ acks = 0 /\ net = {}
Send(m) == net' = net \cup {m}
Ping(n) == term' = [term EXCEPT ![n] = @ + 1] /\ Send([kind |-> "ping", to |-> 3 - n, term |-> term'[n]]) /\ UNCHANGED acks
Adopt(m) == m.term > term[m.to] /\ term' = [term EXCEPT ![m.to] = m.term] /\ UNCHANGED <<acks, net>>
OnPing(m) ==
    /\ m.term = term[m.to]
    /\ Send([kind |-> "pong", to |-> 3 - m.to, term |-> m.term])
    /\ UNCHANGED <<term, acks>>
OnPong(m) == acks' = acks + 10 \div (3 - m.term) /\ UNCHANGED <<term, net>>
Receive(m) == Adopt(m) \/ (m.kind = "ping" /\ OnPing(m)) \/ (m.kind = "pong" /\ OnPong(m))
Next == (\E n \in Node : Ping(n)) \/ \E m \in net : Receive(m)
OneTerm == term[1] < 2
AcksGrow == [][acks' > acks \/ acks = 0]_<<term, acks>>`;
  const binding = {
    define: 'Same(m, x) == m.kind = x.kind /\\ m.to = x.to /\\ m.term = x.term',
    events: {
      Ping: { action: 'Ping(e.node)', after: { 'term[e.node]': 'e.term' } },
      Receive: {
        choose: { m: 'net' },
        when: 'e.was >= 0 /\\ Same(m, e.msg)',
        before: { 'term[e.msg.to]': 'e.was' },
        action: 'Receive(m)',
        until: "term'[m.to] = m.term /\\ <<net, acks>>' /= <<net, acks>>",
        unused: { 'msg.sentAt': 'a clock' },
      },
      Direct: { action: 'Receive(e.msg)' },
      Lost: { refuses: 'OnPong([kind |-> "pong"])' },
      Seen: { stutter: 'only logs', expect: 'Len(e.list) = acks' },
      Kind: [{ when: 'e.kind = 1', ignore: 'no state' }],
    },
  };
  const ping = (node, term) => ({ event: 'Ping', node, term });
  const receive = (kind, to, term, was) => ({ event: 'Receive', was, msg: { kind, to, term, sentAt: 0.5, hop: 1 } });
  const round = [ping(1, 1), receive('ping', 2, 1, 0), receive('pong', 1, 1, 1)];
  const harnessFolder = folderWith();
  let report, of;
  beforeAll(async () => {
    const traces = {
      good: [...round, { event: 'Kind', kind: 1 }, ping(1, 2)],
      unsent: [ping(1, 1), receive('ping', 2, 7, 0), { event: 'Direct', msg: { kind: 'ping', to: 2, term: 7 } }],
      early: [ping(1, 1), receive('ping', 2, 1, 5), receive('pong', 1, 1, 1)],
      lying: [ping(1, 9), ping(2, 1), ping(1, 2), { event: 'Seen', list: [{ at: 0.5 }] }],
      errors: [
        ping(1, 1),
        ping(1, 2),
        ping(1, 3),
        receive('ping', 2, 3, 0),
        receive('pong', 1, 3, 3),
        ping(2, 'None'),
        { event: 'Ping' },
        ping(1, 4),
      ],
      hollow: [{ event: 'Lost' }, receive('ping', 2, 1, -1)],
      unbound: [{ event: 'Pong' }, { event: 'Kind', kind: 2 }, {}, ping(1, 1)],
    };
    const files = { 'Spec.cfg': 'INIT Init NEXT Next INVARIANT OneTerm PROPERTY AcksGrow' };
    ({ report, of } = await replay(
      { spec, binding, traces, files },
      { strictness: true, invariants: true, harnessFolder },
    ));
  });

  it('takes several steps for one line, and credits the actions under the dispatcher', () => {
    expect(of('good')).toEqual([]);
    expect(Object.keys(report.coverage)).toEqual(['Ping', 'Adopt', 'OnPing', 'OnPong']);
    expect(report.coverage.Adopt).toMatchObject({ taken: 2, events: ['Receive', 'Direct'] });
  });

  it('shows the nearest message to one that nobody sent', () => {
    expect(of('unsent')).toMatchObject([
      { line: 2, kind: 'disabled', key: 'events.Receive.when', conjunct: 'm.term = x.term', provisional: false },
      {
        line: 3,
        conjunct: 'm \\in net',
        values: { 'the nearest member': expect.stringContaining('term |-> 1') },
        provisional: true,
      },
    ]);
  });

  it('goes on from either the line or the spec after a mismatch', () => {
    expect(kinds(of('early'))).toEqual(['2 wrong-prestate']);
    expect(kinds(of('lying'))).toEqual(['1 wrong-effect', '4 wrong-effect']);
    expect(of('lying')[1]).toMatchObject({ key: 'events.Seen.expect[0]', values: { 'Len(e.list)': '1', acks: '0' } });
  });

  it('reports each evaluation error at its line, in the spec or in the binding', () => {
    expect(of('errors')).toMatchObject([
      { line: 5, kind: 'error', leaf: 'OnPong', specLine: 13, message: expect.stringContaining('div') },
      { line: 6, kind: 'error', diffs: [{ spec: '4', trace: '"None"' }] },
      { line: 7, kind: 'error', key: 'events.Ping.action', message: expect.stringContaining('node') },
    ]);
  });

  it('does not count the refusal of a message that nobody sent', () => {
    expect(of('hollow')).toMatchObject([{ line: 2, conjunct: 'e.was >= 0' }]);
    expect(report.coverage.OnPong.refusals).toBe(0);
    expect(report.warnings).toEqual([expect.stringContaining('events.Lost.refuses counts as no refusal')]);
  });

  it('says why a line is unbound', () => {
    expect(of('unbound').map(({ kind, message }) => `${kind}: ${message}`)).toEqual([
      'unbound: The binding has no entry for Pong. Did you mean Ping?',
      'unbound: The `when` of every case of Kind is false for this line.',
      'unbound: The line has no name at e.event. To pass over such lines, add `(no name): { ignore: a header }` to `events`.',
    ]);
  });

  it('checks invariants and action properties along the trace', () => {
    expect(of('good', report.violations)).toMatchObject([
      { property: 'AcksGrow', line: 5, certain: true },
      { property: 'OneTerm', line: 5, certain: true },
    ]);
  });

  it('finds the nested field that nothing checks', () => {
    expect(report.strictness).toMatchObject({
      unchecked: [{ event: 'Receive', field: 'msg.hop' }],
      uncompared: ['acks', 'net'],
    });
  });

  it('agrees with the kept harness', async () => {
    expect(await stock(harnessFolder, 1)).toContain('Every line has an explanation');
    expect(await stock(harnessFolder, 3)).toMatch(/No explanation for line\W+2\b/);
  });
});

describe('a spec of several modules whose names clash with the harness', () => {
  const files = {
    'Cell.tla': moduleOf(
      'Cell',
      String.raw`
EXTENDS Naturals
CONSTANT Limit
VARIABLE value
Add(n) == value + n <= Limit /\ value' = value + n
Clear == value' = 0
Change == Clear \/ \E n \in Nat : Add(n)`,
    ),
    'Spec.cfg': 'SPECIFICATION Spec CONSTANTS Nil = Nil Client = {c1} Grab <- GrabOnce',
  };
  const spec = String.raw`
EXTENDS Naturals
CONSTANTS Client, Nil
VARIABLES e, l, owner
vars == <<e, l, owner>>
Step == 1
Len(s) == 0
A == INSTANCE Cell WITH value <- e, Limit <- 5
B(limit) == INSTANCE Cell WITH value <- l, Limit <- limit
Grab(c) == owner' = c
GrabOnce(c) == owner = Nil /\ owner' = c
Init == e = 0 /\ l = 0 /\ owner = Nil
Next ==
    \/ A!Change /\ UNCHANGED <<l, owner>>
    \/ \E k \in {2, 9} : B(k)!Change /\ UNCHANGED <<e, owner>>
    \/ IF e > 0 THEN \E c \in Client : Grab(c) /\ UNCHANGED <<e, l>> ELSE FALSE
Spec == Init /\ [][Next]_vars`;
  const binding = {
    constants: { Client: '{c1, c2}' },
    define: 'Named(name) == CHOOSE c \\in Client : ToString(c) = name',
    events: {
      A: { choose: { l: '{e.e}' }, action: 'A!Add(l)', after: { 'vars[1]': '[e |-> e.sum].e' } },
      B: { action: 'B(e.limit)!Add(e.n)', after: { l: 'e.sum' } },
      'a "grab"': { action: 'Grab(Named(e.who))', expect: "owner' = c2 \\/ e.who = Null" },
    },
  };
  const grab = { event: 'a "grab"', who: 'c2' };
  const harnessFolder = folderWith();
  let report, of;
  beforeAll(async () => {
    const traces = {
      good: [{ event: 'A', e: 4, sum: 4 }, { event: 'B', limit: 9, n: 7, sum: 7 }, grab],
      bad: [grab, { event: 'A', e: 6, sum: 6 }, { event: 'B', limit: 3, n: 1, sum: 1 }, grab, grab],
    };
    ({ report, of } = await replay({ spec, binding, traces, files }, { harnessFolder }));
  });

  it('follows instances, model values and an infinite set', () => {
    expect(of('good')).toEqual([]);
    expect(Object.keys(report.coverage)).toEqual(['A!Clear', 'A!Add', 'B!Clear', 'B!Add', 'Grab']);
    expect(report.model.overrides).toEqual({ Grab: 'GrabOnce' });
  });

  it('keeps the conditions of Next, of an instance and of an override', () => {
    expect(of('bad')).toMatchObject([
      { line: 1, conjunct: 'e > 0', specModule: 'Spec' },
      { line: 2, conjunct: 'value + n <= Limit', specModule: 'Cell', values: { Limit: '5' } },
      { line: 3, kind: 'disabled', action: 'B!Add' },
      // The first line's `expect` says that the code did make c2 the owner.
      { line: 4, conjunct: 'owner = Nil' },
      { line: 5, conjunct: 'owner = Nil', values: { owner: 'c2' } },
    ]);
  });
});

describe('hidden nondeterminism', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES coin, ticks
Init == coin = 0 /\ ticks = 0
Toss == coin' \in {1, 2} /\ UNCHANGED ticks
Heads == coin = 1 /\ UNCHANGED <<coin, ticks>>
Tails == coin = 2 /\ UNCHANGED <<coin, ticks>>
Look == Heads \/ Tails
Tick(n) == ticks' = ticks + n /\ UNCHANGED coin
Next == Toss \/ Look \/ \E n \in 1..30000 : Tick(n)
NeverTails == coin # 2`;
  const events = {
    Toss: { action: 'Toss' },
    Look: { action: 'Look' },
    Show: { stutter: 'reads', after: { coin: 'e.coin', ticks: 'e.ticks' } },
  };
  const show = (coin, ticks = 0) => ({ event: 'Show', coin, ticks });
  const tossed = [{ event: 'Toss' }, { event: 'Look' }];

  it('counts only what lies on the way to a state that explains the whole trace', async () => {
    const { report, of } = await replay(
      {
        spec,
        binding: { events, silent: { action: 'Tick(1)' }, maxSilent: 2 },
        traces: {
          heads: [...tossed, show(1, 6), show(1, 9)],
          open: [{ event: 'Toss' }],
          tails: [{ event: 'Toss' }, show(2)],
        },
        files: { 'Spec.cfg': 'INIT Init NEXT Next INVARIANT NeverTails' },
      },
      { invariants: true },
    );
    expect(kinds(report.mismatches)).toEqual(['4 wrong-effect']);
    expect(report.coverage).toMatchObject({ Heads: { taken: 1 }, Tails: { taken: 0 }, Tick: { silent: true } });
    expect(['heads', 'open', 'tails'].map((name) => of(name, report.violations).map(({ certain }) => certain))).toEqual(
      [[], [false], [true]],
    );
  });

  it('stops at the limit on candidates, names their source, and does not pass', async () => {
    const binding = { events, silent: { choose: { n: '1..30000' }, action: 'Tick(n)' } };
    const { report } = await replay({ spec, binding, traces: { trace: tossed } });
    expect(report).toMatchObject({ verdict: 'bounded', matched: 0 });
    expect(report.traces[0].stopped.reason).toMatch(/differ in ticks.*silent step Tick/);
  });

  it('ends an evaluation that outlasts the time limit', async () => {
    const slow = { ...events, Look: { action: 'Look', when: '\\A a, b \\in 1..100000 : a + b > 0' } };
    const { report } = await replay(
      { spec, binding: { events: slow }, traces: { trace: tossed } },
      { timeoutMs: 3000 },
    );
    expect(report).toMatchObject({
      verdict: 'bounded',
      traces: [{ stopped: { reason: 'The time limit was reached.' } }],
    });
  });
});

describe('a register', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES value, mode
Init == value = 0 /\ mode = "slow"
Write(v) == value' = v /\ UNCHANGED mode
Bump == value' = value + (IF mode = "fast" THEN 2 ELSE 1) /\ UNCHANGED mode
Next == Bump \/ \E v \in Nat : Write(v)`;

  it('checks each window from its own start', async () => {
    const binding = {
      windows: true,
      rank: [['from', 'to']],
      start: { value: 'e.from', mode: { in: '{"fast", "slow"}' } },
      events: { Bump: { action: 'Bump', after: { value: 'e.to' } } },
    };
    const bump = (from, to) => ({ event: 'Bump', from: from * 2 ** 40, to: to * 2 ** 40 });
    const harnessFolder = folderWith();
    const traces = { trace: [bump(0, 1), bump(0, 3), bump(0, 2), bump(2, 2), bump(2, 3)] };
    const { report } = await replay({ spec, binding, traces }, { harnessFolder });
    expect(report.mismatches).toMatchObject([{ line: 2 }, { line: 4, provisional: false }]);
    expect(await stock(harnessFolder, 1)).toMatch(/No explanation for line\W+2, 4\b/);
  });

  it('searches the orders that intervals allow, and no others', async () => {
    const binding = {
      events: { Write: { action: 'Write(e.v)' }, Read: { stutter: 'reads', after: { value: 'e.v' } } },
    };
    const event = (event, v, thread, since, seq) => ({ event, v, thread, since, seq });
    const traces = {
      staleRead: [event('Write', 5, 'a', 2, 3), event('Read', 0, 'b', 1, 4)],
      earlyWrite: [event('Read', 5, 'b', 2, 3), event('Write', 5, 'a', 1, 4)],
      tooStale: [event('Write', 5, 'a', 1, 2), event('Read', 0, 'b', 3, 4)],
      backwards: [event('Read', 5, 'b', 2, 3), event('Read', 0, 'c', 4, 5), event('Write', 5, 'a', 1, 6)],
      sameThread: [event('Write', 5, 'a', 2, 3), event('Read', 0, 'a', 1, 4)],
    };
    const { of } = await replay({ spec, binding, traces }, { strictness: true });
    expect(Object.keys(traces).map((name) => of(name).map(({ line }) => line))).toEqual([[], [], [2], [2], [2]]);
  });

  it('scores a loose binding low, and finds what it leaves out', async () => {
    const binding = {
      events: {
        Write: { action: 'Write(e.v)', expect: "value' >= e.seen", after: { mode: '"slow"' } },
        Rare: {
          action: 'Write(IF e.kind = "rare" THEN e.v ELSE 0)',
          expect: 'e.kind = "rare" => value\' = 3',
          unused: { kind: 'a label' },
        },
      },
    };
    const writes = Array.from({ length: 80 }, (_, v) => ({ event: 'Write', v, seen: v, extra: [{ a: v }] }));
    const rare = Array.from({ length: 200 }, (_, at) => ({ event: 'Rare', kind: at === 77 ? 'rare' : 'usual', v: 3 }));
    const { strictness } = (await replay({ spec, binding, traces: { writes, rare } }, { strictness: true })).report;
    expect(strictness.rejected / strictness.tried).toBeGreaterThan(0.2);
    expect(strictness.rejected / strictness.tried).toBeLessThan(0.8);
    expect(strictness).toMatchObject({ unchecked: [{ event: 'Write', field: 'extra.a' }], constant: ['mode'] });
  });

  it('sees a variable vary between two events that name its index differently', async () => {
    const flags = String.raw`
VARIABLES up, idle
Init == up = <<FALSE, FALSE>> /\ idle = <<TRUE, TRUE>>
Set(n, to) == up' = [up EXCEPT ![n] = to] /\ UNCHANGED idle
Next == \E n \in {1, 2}, to \in BOOLEAN : Set(n, to)`;
    const setting = (n) => ({
      action: `Set(e.${n}, e.up)`,
      after: { [`up[e.${n}]`]: 'e.up', [`idle[e.${n}]`]: 'e.idle' },
    });
    const binding = { events: { Raise: setting('owner'), Lower: setting('self') } };
    const trace = [
      { event: 'Raise', owner: 1, up: true, idle: true },
      { event: 'Lower', self: 1, up: false, idle: true },
    ];
    const { report } = await replay({ spec: flags, binding, traces: { trace } }, { strictness: true });
    expect(report.strictness.constant).toEqual(['idle']);
  });

  it.each([
    [
      { events: { A: { action: 'Write(e.v)', after: { valeu: 'e.v' } } } },
      /events\.A\.after\.valeu: .*Did you mean value\?/,
    ],
    [{ events: { A: { action: 'Init' } } }, /Init is not an action that Next reaches\. Those are Bump, Write/],
    [{ events: { A: { action: 'Bump', after: { value: 'value' } } } }, /must come from the line/],
    [{ events: { A: { action: 'Write(e.big)' } } }, /trace:1: big is 1099511627776/],
    [{ events: { A: { action: 'Bump' } }, start: { value: '<<>>[1]' } }, /start\.value: Attempted/],
  ])('refuses a bad binding with its key (%#)', async (binding, message) => {
    await expect(replay({ spec, binding, traces: { trace: [{ event: 'A', v: 1, big: 2 ** 40 }] } })).rejects.toThrow(
      message,
    );
  });
});

describe('a node that is compared through a view', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES node, net
Init == node = [count |-> 0, secret |-> 0] /\ net = {}
Count == node' = [node EXCEPT !.count = @ + 1] /\ UNCHANGED net
Send(ms) == net' = net \cup ms /\ UNCHANGED node
Next == Count \/ \E ms \in SUBSET (1..9) : Send(ms)`;
  const binding = {
    define: 'Public(s) == [count |-> s.count]\nItems(list) == {list[k] : k \\in DOMAIN list}',
    events: {
      Count: { action: 'Count', after: { 'Public(node)': 'e.state' } },
      Send: {
        action: 'Send(Items(e.did))',
        expect: ["net' = net \\cup Items(e.sent)", "net' \\ net \\subseteq Items(e.fresh)"],
      },
    },
  };
  const send = (did, sent, fresh) => ({ event: 'Send', did, sent, fresh });
  let of;
  beforeAll(async () => {
    const counts = [1, 5, 6, 7, 9].map((count) => ({ event: 'Count', state: { count } }));
    const sends = [
      send([8, 2, 5], [2, 5, 8], [5, 8, 2]),
      send([4, 5], [4], [4]),
      send([1], [3], [1]),
      send([7, 2], [7], [2]),
    ];
    ({ of } = await replay({ spec, binding, traces: { counts, sends } }));
  });

  it('is corrected after a mismatch, so that one fault is one finding', () => {
    expect(of('counts')).toMatchObject([{ line: 2 }, { line: 5, provisional: false }]);
  });

  it('has what it sent compared with the growth of a set', () => {
    expect(of('sends')).toMatchObject([
      { line: 3, diffs: [{ expression: "net' = net \\cup Items(e.sent)", isExpectation: true }] },
      { line: 4, diffs: [{ expression: "net' \\ net \\subseteq Items(e.fresh)" }] },
    ]);
  });
});

describe('a dispatcher whose branches test the type of a message late', () => {
  const spec = String.raw`
EXTENDS Naturals
VARIABLES term, noise
Init == term = 1 /\ noise = 0
Stale(m) == m.term < term /\ m.type = "ping" /\ UNCHANGED <<term, noise>>
Vote(m) == m.type = "vote" /\ m.term >= term /\ noise < 9 /\ term' = m.term /\ term' <= 9 /\ noise' \in {0, 1}
Ping(m) == m.type = "ping" /\ m.term >= term /\ term' = m.term /\ UNCHANGED noise
Receive(m) == Stale(m) \/ Vote(m) \/ Ping(m)
Next == \E m \in [type : {"vote", "ping"}, term : 0..3] : Receive(m)`;
  const binding = {
    events: { Receive: { action: 'Receive(e.m)', after: { term: 'e.term' }, expect: "noise' = 0" } },
    waive: { hidden: { noise: 'internal' }, nondeterministic: { Vote: 'draws' } },
  };
  const receive = (type, sent, term) => ({ event: 'Receive', m: { type, term: sent }, term });
  let report;
  beforeAll(async () => {
    const trace = [receive('ping', 2, 2), receive('ping', 0, 2), receive('vote', 3, 3), receive('vote', 1, 3)];
    ({ report } = await replay({ spec, binding, traces: { trace } }, { strictness: true }));
  });

  it('blames the branch that is meant for the message', () => {
    expect(report.mismatches).toMatchObject([{ line: 4, leaf: 'Vote', conjunct: 'm.term >= term' }]);
  });

  it('lists only the guards whose deletion nothing would show', () => {
    expect(report.unexercisedGuards.map(({ action, conjunct }) => `${action}: ${conjunct}`)).toEqual([
      'Vote: m.term >= term',
      'Vote: noise < 9',
    ]);
  });

  it('does not ask for waivers that the binding has', () => {
    expect(report).toMatchObject({ slack: [{ action: 'Vote' }], strictness: { constant: ['noise'] } });
    const text = renderConform(report);
    expect(text).toContain('Slack that is waived as nondeterministic: Vote.');
    expect(text).not.toMatch(/never vary|waive\.nondeterministic/);
  });
});

it('asks for no check of a `tag` that only names the type of a record', async () => {
  const entry = (n) => ({ event: 'Add', log: [{ tag: 'Entry', n, kind: { tag: n % 2 ? 'Odd' : 'Even' }, by: 'me' }] });
  const { report } = await replay(
    {
      spec: "EXTENDS Naturals\nVARIABLE n\nInit == n = 0\nAdd == n' = n + 1\nNext == Add",
      binding: { events: { Add: { action: 'Add', after: { n: 'e.log[1].n' } } } },
      traces: { 't.ndjson': [1, 2, 3].map(entry) },
    },
    { strictness: true },
  );
  expect(report.strictness.unchecked.map(({ field }) => field)).toEqual(['log.kind.tag', 'log.by']);
});
