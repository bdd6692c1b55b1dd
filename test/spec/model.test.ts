import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { grade } from '../../tools/grade/grade.ts';
import { renderGrade } from '../../tools/grade/render.ts';
import { check } from '../../tools/search/check.ts';
import { toolchainOf } from '../../tools/tlc/toolchain.ts';
import { caseWith, replay } from '../conform/support/replay.ts';
import { gradeFiles, pick } from '../grade/support.ts';
import { checked, specIn, tla } from '../support/specs.ts';

const LIFT = String.raw`
VARIABLE floor
Init == floor = 0
Rise == floor < 2 /\ floor' = floor + 1
Sink == floor > 0 /\ floor' = floor - 1`;
const EVENTS = {
  Rise: { action: 'Rise', after: { floor: 'e.floor' } },
  Sink: { action: 'Sink', after: { floor: 'e.floor' } },
};
const RIDE = [
  { event: 'Rise', floor: 1 },
  { event: 'Sink', floor: 0 },
];
const lift = (rest, config, binding = {}) => ({
  spec: `EXTENDS Naturals${LIFT}\n${rest}`,
  binding: { events: EVENTS, ...binding },
  traces: { ride: RIDE },
  files: { 'Spec.cfg': config },
});

describe('the replay takes the relation that the configuration names', () => {
  const ONE_WAY = String.raw`Next == Rise \/ Sink
Upward == Rise \/ (floor = 2 /\ Sink)
Spec == Init /\ [][Upward]_floor`;

  it.each(['SPECIFICATION Spec', 'INIT Init NEXT Upward', 'INIT Init NEXT Next CONSTANT Next <- Upward'])(
    'under %s',
    async (config) => {
      const { report } = await replay(lift(ONE_WAY, config));
      expect(report.model.next).toBe('Upward');
      expect(report.mismatches.map(({ line, kind }) => [line, kind])).toEqual([[2, 'disabled']]);
    },
  );

  it('and warns when the binding names another', async () => {
    const given = lift(ONE_WAY, 'SPECIFICATION Spec', { next: 'Next' });
    expect((await replay(given)).report.warnings.join()).toContain('replays Next, and the configuration checks Upward');
    const { folder, binding, traces } = caseWith(given);
    const report = await grade({ spec: join(folder, 'Spec.tla'), binding, traces, limits: { mutants: 0 } });
    expect(renderGrade(report)).toContain('the replay used Next, and TLC checked Upward');
  });

  it.each([
    ['has no name', 'Spec == Init /\\ [][Rise \\/ Sink]_floor'],
    ['adds to Next', 'Next == Rise\nSpec == Init /\\ [][Next \\/ Sink]_floor'],
    ['is a list', 'Spec == /\\ floor = 0\n        /\\ [][\\/ Rise\n              \\/ Sink]_floor'],
  ])('when it %s', async (_, rest) => {
    const given = lift(rest, 'SPECIFICATION Spec');
    const { report } = await replay({ ...given, traces: { ride: [...RIDE, RIDE[1]] } });
    expect(report.mismatches.map(({ line, kind }) => [line, kind])).toEqual([[3, 'disabled']]);
    expect(report.coverage.Sink.taken).toBe(1);
  });

  it("when it is an instance's, and the root module has an Init and a Next of its own", async () => {
    const { report } = await replay({
      spec: "VARIABLE floor\nL == INSTANCE Lift\nInit == floor = 2\nNext == floor' = 2\nSpec == L!Spec",
      binding: { events: { Rise: { ...EVENTS.Rise, action: 'L!Rise' }, Sink: { ...EVENTS.Sink, action: 'L!Sink' } } },
      traces: { ride: RIDE },
      files: {
        'Spec.cfg': 'SPECIFICATION Spec',
        'Lift.tla': tla([LIFT, 'Next == Rise \\/ Sink', 'Spec == Init /\\ [][Next]_floor'], { name: 'Lift' }),
      },
    });
    expect(report).toMatchObject({ verdict: 'conforms', model: { init: 'L!Init', next: 'L!Next' } });
  });
});

it('a waiver for an operator that only frames actions covers them, and one for a plain dispatcher does not', async () => {
  // Every JavaScript object has a `toString`, which is no waiver.
  const rest = "VARIABLE load\nStart == Init /\\ load = 0\ntoString == load' = 0 /\\ UNCHANGED floor";
  const given = (move, next) => ({
    ...lift(`${rest}\nMove == ${move}\nNext == ${next} \\/ toString`, 'INIT Start NEXT Next'),
    binding: { events: EVENTS, waive: { nondeterministic: { Move: 'the motor slips' } } },
  });
  const waivedIn = async (move, next) => (await replay(given(move, next))).report.waived.nondeterministic;
  expect(await waivedIn('(Rise \\/ Sink) /\\ UNCHANGED load', 'Move')).toEqual(['Move', 'Rise', 'Sink']);
  expect(await waivedIn('Rise \\/ Sink', '(Move /\\ UNCHANGED load)')).toEqual(['Move']);
});

describe('check and grade count the same actions', () => {
  async function takenBy(files) {
    const { actions } = await check({ spec: specIn(files) });
    const graded = await gradeFiles(files, { mutants: 0 });
    const taken = Object.fromEntries(Object.entries(actions).map(([name, { taken }]) => [name, taken > 0]));
    expect(pick(graded.actions, 'taken')).toEqual(taken);
    return taken;
  }

  it('below a dispatcher that keeps a variable', async () => {
    const lines = [
      LIFT,
      'VARIABLE alarm',
      "Stuck == floor > 5 /\\ floor' = 0",
      "Ring == alarm' = ~alarm /\\ UNCHANGED floor",
      'Move == (Rise /\\ UNCHANGED alarm) \\/ (Sink /\\ UNCHANGED alarm) \\/ (Stuck /\\ UNCHANGED alarm)',
      'Spec == Init /\\ alarm = FALSE /\\ [][Move \\/ Ring]_<<floor, alarm>>',
    ];
    const taken = await takenBy({ 'M.tla': tla(lines), 'M.cfg': 'SPECIFICATION Spec' });
    expect(taken).toEqual({ Rise: true, Sink: true, Stuck: false, Ring: true });
  });

  it('when only the second choice beside an action stays within the constraint', async () => {
    const lines = [
      LIFT,
      'VARIABLE load',
      "Next == (Rise \\/ Sink) /\\ (load' = 9 \\/ load' = 0)",
      'Light == load < 9',
      'Start == Init /\\ load = 0',
    ];
    const taken = await takenBy({ 'M.tla': tla(lines), 'M.cfg': 'INIT Start NEXT Next CONSTRAINT Light' });
    expect(taken).toEqual({ Rise: true, Sink: true });
  });

  it('in an instance of a module inside the module', async () => {
    const lines = [
      '---- MODULE Lift ----',
      LIFT,
      "Stuck(n) == (floor > n /\\ floor' = 0)",
      'Next == ( Rise \\/ Sink \\/ Stuck(5) )',
      '====',
      'VARIABLE level',
      'L == INSTANCE Lift WITH floor <- level',
      'Start == L!Init',
      'Step == L!Next \\/ L!Rise',
    ];
    const taken = await takenBy({ 'M.tla': tla(lines), 'M.cfg': 'INIT Start NEXT Step' });
    expect(taken).toEqual({ 'L!Rise': true, 'L!Sink': true, 'L!Stuck': false });
  });

  it('below an infix operator, which is one action', async () => {
    const lines = [LIFT, 'a ++ b == (a /\\ Rise) \\/ (b /\\ Sink)', 'Next == (TRUE ++ TRUE) \\/ (floor > 5 /\\ Sink)'];
    const taken = await takenBy({ 'M.tla': tla(lines), 'M.cfg': 'INIT Init NEXT Next' });
    expect(taken).toEqual({ '++': true, Sink: false });
  });

  it('in instances inside instances', async () => {
    const pair = ['A == INSTANCE Lift', 'B == INSTANCE Lift', 'Next == A!Next \\/ (floor > 5 /\\ B!Next)'];
    const taken = await takenBy({
      'M.tla': tla(['VARIABLE floor', 'P == INSTANCE Pair', 'Spec == P!Spec']),
      'Pair.tla': tla(['VARIABLE floor', ...pair, 'Spec == A!Init /\\ [][Next]_floor'], { name: 'Pair' }),
      'Lift.tla': tla([LIFT, 'Next == Rise \\/ Sink'], { name: 'Lift' }),
      'M.cfg': 'SPECIFICATION Spec',
    });
    expect(taken).toEqual({ 'P!A!Rise': true, 'P!A!Sink': true, 'P!B!Rise': false, 'P!B!Sink': false });
  });
});

describe('a configuration', () => {
  const lines = [LIFT, 'Next == Rise \\/ Sink', 'Never == FALSE'];
  const config = 'INIT Init\nNEXT Next\n\nPOSTCONDITION Never\n';

  it('with a POSTCONDITION is refused at its line by a TLC without them, and else held to it', async () => {
    const report = await checked(lines, config);
    const graded = await gradeFiles({ 'M.tla': tla(lines), 'M.cfg': config });
    expect([report.verdict, graded.tier]).toEqual(['error', 'silver']);
    const expected = (await toolchainOf({})).keywords.includes('POSTCONDITION')
      ? { file: expect.stringMatching(/M\.tla$/) }
      : { file: expect.stringMatching(/M\.cfg$/), line: 4, message: expect.stringContaining('POSTCONDITION') };
    expect([report.diagnostics, graded.diagnostics]).toMatchObject([[expected], [expected]]);
  });

  it('has a violation named by the property that has that conjunct, and not by one that only mentions it', async () => {
    const properties = ['Low == floor < 2', 'Weak == [](Low \\/ floor = 2)', 'Strong == []Low'];
    const report = await checked([...lines, ...properties], 'INIT Init NEXT Next PROPERTIES Weak Strong');
    expect(report.violated).toBe('Strong');
  });
});

describe('an error is placed', () => {
  const files = (lines, config) => ({ 'M.tla': tla([LIFT, ...lines]), 'M.cfg': `INIT Init NEXT Next ${config}` });

  it('in a constraint, and not in the action whose step it judges', async () => {
    const lines = ['Next == Rise \\/ Sink', 'Low == <<1, 2>>[floor + 1] > 0', 'Safe == floor < 9'];
    const report = await gradeFiles(files(lines, 'CONSTRAINT Low INVARIANT Safe'), { mutants: 0 });
    expect(report.diagnostics).toMatchObject([{ excerpt: lines[1] }]);
    expect([report.actions.Rise.error, report.invariants.Safe.holds]).toEqual([undefined, null]);
  });

  it('at an invariant that is the constant FALSE', async () => {
    const spec = specIn(files(['Next == Rise \\/ Sink', 'Never == FALSE'], 'INVARIANT Never'));
    expect((await check({ spec })).diagnostics).toMatchObject([{ excerpt: 'Never == FALSE' }]);
  });

  it('at the variable that [A]_v leaves out, and no other', async () => {
    const lines = ['VARIABLE load', 'Start == Init /\\ load = 0', 'Next == [Rise]_floor'];
    const { diagnostics } = await checked([LIFT, ...lines], 'INIT Start NEXT Next');
    expect(diagnostics).toMatchObject([{ message: 'The action Next leaves load unassigned.' }]);
  });
});
