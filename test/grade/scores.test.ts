import { beforeAll, describe, expect, test } from 'vitest';
import { gradeReportSchema } from '../../tools/grade/grade-schema.ts';
import { renderGrade } from '../../tools/grade/render.ts';
import { gradeFiles, lockFiles, moduleOf, pick, textOf } from './support.ts';

const NO_MUTANTS = { mutants: 0 };
const counter = (rest) => moduleOf('C', `VARIABLE x\nInit == x = 0\n${rest}`);
const gradeCounter = (rest, config, limits = {}) =>
  gradeFiles({ 'C.tla': counter(rest), 'C.cfg': config }, { ...NO_MUTANTS, ...limits });

describe('syntax', () => {
  test('a rejected module gets half the share of its definitions that parse alone', async () => {
    const body = [
      "Broken == IF x > 0 THEN x' = 0",
      '(* Hidden == ( *)',
      'Nested ==\n  LET one == 1\n      two == 2\n  IN x < one + two',
      'Foreign == x != 1 && x != 2',
    ].join('\n');
    const report = await gradeFiles({ 'C.tla': counter(body) });
    expect(report.tier).toBe('bronze');
    expect(report.scores).toEqual({ syntax: 0.25, runtime: null, conformance: null, invariants: null });
    expect(renderGrade(report)).toContain('These do not: Broken (line 5), Foreign (line 11).');
    expect(report.diagnostics).not.toEqual([]);
  });

  test('prose gets nothing', async () => {
    expect((await gradeFiles({ 'C.tla': 'I cannot write that spec.' })).scores.syntax).toBe(0);
  });
});

describe('runtime', () => {
  const files = { 'Faulty.tla': textOf('Faulty.tla'), 'Faulty.cfg': textOf('Faulty.cfg') };
  const failing = (report) => Object.keys(report.actions).filter((name) => report.actions[name].error);
  let report: Awaited<ReturnType<typeof gradeFiles>>;
  beforeAll(async () => {
    report = await gradeFiles(files, { behaviours: 50 });
  });

  test("one action's error hides no other, nor an action that needs its sound steps, nor a violation", () => {
    expect(failing(report)).toEqual(['Crash', 'Forget', 'Sometimes']);
    expect(report.actions.AfterSometimes.taken).toBe(true);
    expect(report.invariants.NotSix.holds).toBe(false);
    expect(report.scores.runtime).toBe(2 / 7);
    expect(report.tier).toBe('silver');
  });

  test('a step that leaves the constraint is not taken', () => {
    expect(pick(report.actions, 'taken')).toMatchObject({ Up: true, Dead: false, Leap: false });
  });

  test("errors are at the user's own lines, under the user's own names", () => {
    expect(report.diagnostics.map(({ line }) => line)).toEqual([8, 9, 10]);
    expect(JSON.stringify(report)).not.toMatch(/Tlafit|_tlafit/);
    expect(gradeReportSchema.parse(report)).toEqual(report);
  });

  test('errors that only a simulation reaches are blamed on the same actions', async () => {
    expect(failing(await gradeFiles(files, { states: 1, behaviours: 200 }))).toEqual(['Crash', 'Forget', 'Sometimes']);
  });

  test.each([
    ['an impossible Init', "Start == x \\in {}\nNext == x' = x", 'INIT Start NEXT Next', /No state satisfies/],
    ['a false ASSUME', "ASSUME 1 = 2\nNext == x' = x", 'INIT Init NEXT Next', /Assumption/],
    ['a constant without a value', "CONSTANT N\nNext == x' = N", 'INIT Init NEXT Next', /constant N/],
    ['a malformed .cfg', "Next == x' = x", 'INNIT Init', /Did you mean INIT/],
  ])('%s scores 0', async (_, rest, config, message) => {
    const { tier, scores, diagnostics } = await gradeCounter(`${rest}\nLow == x < 9`, `${config} INVARIANT Low`);
    expect([tier, scores.runtime, scores.invariants]).toEqual(['silver', 0, null]);
    expect(diagnostics[0].message).toMatch(message);
  });

  test('deadlock is Silver, and stuttering at the end is no deadlock', async () => {
    const rest = "Up == x < 2 /\\ x' = x + 1\nSpec == Init /\\ [][Up \\/ (x = 2 /\\ UNCHANGED x)]_x";
    const stuck = await gradeCounter(rest, 'INIT Init NEXT Up');
    expect([stuck.tier, stuck.configurations[0].deadlock.length]).toEqual(['silver', 3]);
    const resting = await gradeCounter(rest, 'SPECIFICATION Spec');
    expect([resting.tier, Object.keys(resting.actions)]).toEqual(['gold', ['Up']]);
  });
});

describe('properties', () => {
  test('each is judged on its own', async () => {
    const lines = [
      'INVARIANTS NeverHeld Unreadable UnreadableAtOnce Missing NeverTwice TypeOK',
      'PROPERTIES Frozen AlwaysFree OneAtATime ForeverBusy Released',
    ];
    const { invariants, scores } = await gradeFiles(lockFiles(lines.join('\n')), NO_MUTANTS);
    const having = (field) => Object.keys(invariants).filter((name) => invariants[name][field]);
    expect(having('holds')).toEqual(['TypeOK', 'OneAtATime', 'Released']);
    expect(having('exhaustive')).toEqual(having('holds'));
    expect(having('error')).toEqual(['Unreadable', 'UnreadableAtOnce', 'Missing']);
    expect(having('counterexample')).toEqual(['NeverHeld', 'NeverTwice', 'Frozen', 'AlwaysFree', 'ForeverBusy']);
    expect(invariants.NeverTwice.counterexample.map(({ action }) => action).join()).toBe(
      'Init,Acquire,Release,Acquire',
    );
    expect(pick(invariants, 'kind')).toMatchObject({ Frozen: 'action', Released: 'liveness' });
    expect(scores).toMatchObject({ runtime: 1, invariants: 3 / 11 });
  });

  test('a search that does not finish is bounded, and simulation looks past it', async () => {
    const rest = "Next == x' = x + 1\nShallow == x < 40\nDeep == x < 4000";
    const report = await gradeCounter(rest, 'INIT Init NEXT Next INVARIANTS Shallow Deep', {
      huntSteps: 0,
      states: 10,
    });
    expect(report.invariants).toMatchObject({ Shallow: { holds: false }, Deep: { holds: true, exhaustive: false } });
    expect(report.timeouts).toEqual([]);
    expect(renderGrade(report)).toMatch(/Deep +invariant +nothing found before the limit/);
  });

  test('a time limit that is hit is reported, and proves nothing', async () => {
    const report = await gradeCounter("Next == x' = x + 1\nLow == x >= 0", 'INIT Init NEXT Next INVARIANT Low', {
      configurationMs: 1,
    });
    expect(report.timeouts).toContain('search of C.cfg');
    expect([report.tier, report.invariants.Low.exhaustive]).toEqual(['silver', false]);
  });

  test('a violation in a labelled configuration counts', async () => {
    const config = (max) => `INIT Init NEXT Next CONSTANT Max = ${max} INVARIANT Low CHECK_DEADLOCK FALSE`;
    const spec = counter("CONSTANT Max\nNext == x < Max /\\ x' = x + 1\nLow == x < 5");
    const report = await gradeFiles({ 'C.tla': spec, 'C.cfg': config(2), 'C.big.cfg': config(9) });
    expect(report.configurations.map(({ verdict }) => verdict)).toEqual(['ok', 'violation']);
    expect([report.tier, report.invariants.Low.config]).toEqual(['silver', 'C.big.cfg']);
  });
});

test('a spec without a .cfg gets a guessed one, which the report shows', async () => {
  const report = await gradeFiles({ 'Quorum.tla': textOf('Quorum.tla') }, { mutants: 2 });
  expect(report.guessedConfig).toMatch(/Server = \{1, 2, 3\}\nINVARIANT OneLeader\nINVARIANT Backed\n/);
  expect(report.tier).toBe('diamond');
  expect(renderGrade(report)).toContain('was guessed');
});
