import { describe, expect, it } from 'vitest';
import { followLead } from '../../tools/hunt/follow.ts';
import { hunt } from '../../tools/hunt/hunt.ts';
import { huntReportSchema } from '../../tools/hunt/hunt-schema.ts';
import { renderHunt } from '../../tools/hunt/render.ts';
import { check } from '../../tools/search/check.ts';
import { parseConfig } from '../../tools/spec/config.ts';
import { modelOf } from '../../tools/spec/model.ts';
import { tlafit } from '../support/cli.ts';
import { parsed, RELATION, specIn, tla } from '../support/specs.ts';

/** The limit only catches a hang: each of these hunts ends when its properties are broken. */
const LONG = 600;
const hunted = (lines, config, request = {}) =>
  hunt({ spec: specIn({ 'M.tla': tla(lines), 'M.cfg': config }), seconds: LONG, workers: 1, ...request });
const brief = (lines, config, request = {}) => hunted(lines, config, { seconds: 3, ...request });
const xs = (steps) => steps.map(({ state }) => state.x);

/** One right digit in eight leads on, and any other leads back to the start. */
const SAFE = [
  'VARIABLES x, noise',
  'Init == x = 0 /\\ noise = <<0, 0, 0>>',
  "Dial(d) == x' = (IF d = (5 * x + 3) % 8 THEN x + 1 ELSE 0) /\\ UNCHANGED noise",
  "Hum(i, v) == noise' = [noise EXCEPT ![i] = v] /\\ UNCHANGED x",
  'Next == (\\E d \\in 0..7 : Dial(d)) \\/ (\\E i \\in 1..3, v \\in 0..19 : Hum(i, v))',
  'Shut == x < 15',
];
const WALK = ['VARIABLE x', 'Init == x = 0', "Up == x' = x + 1", "Down == x > 0 /\\ x' = x - 1", 'Next == Up \\/ Down'];

describe('a hunt', () => {
  it('finds what a simulation does not, with no step to spare, and again under the same seed', async () => {
    const spec = specIn({ 'M.tla': tla(SAFE), 'M.cfg': `${RELATION} INVARIANT Shut` });
    const report = huntReportSchema.parse(await hunt({ spec, seconds: LONG, workers: 1 }));
    expect(report).toMatchObject({ verdict: 'violation', violated: 'Shut', violatedKind: 'invariant' });
    expect(xs(report.counterexample)).toEqual([...Array(16).keys()]);
    expect(report.counterexample[1]).toMatchObject({ action: 'Dial', arguments: [3], changed: ['x'] });
    expect((await hunt({ spec, seconds: LONG, workers: 1 })).generatedStates).toBe(report.generatedStates);
    expect((await check({ spec, simulate: { seed: 1, traces: 20, depth: 100 } })).verdict).toBe('bounded');
  });

  it('goes on to the other properties, with two workers', async () => {
    const properties = ['Low == x < 3', "Rises == [][x < 6 \\/ x' > x]_x", 'Both == []Low /\\ x = 0', 'Odd == x = 1'];
    const config = `${RELATION} INVARIANT Low PROPERTIES Rises Both Odd`;
    const report = await hunted([...WALK, ...properties], config, { workers: 2 });
    expect(Object.fromEntries(report.violations.map((each) => [each.violated, xs(each.counterexample)]))).toEqual({
      Odd: [0],
      Low: [0, 1, 2, 3],
      Both: [0, 1, 2, 3],
      Rises: [0, 1, 2, 3, 4, 5, 6, 5],
    });
    expect(renderHunt(report)).toMatch(/Odd is violated[\s\S]*Rises is violated/);
  });

  it('takes messages from a set, under an instance and with model values', async () => {
    const relay = [
      'CONSTANT Node',
      'VARIABLES net, x',
      'Init == net = {} /\\ x = 0',
      "Ask(n) == net' = net \\cup {[to |-> n, hop |-> 1]} /\\ UNCHANGED x",
      "Pass(m, n) == n # m.to /\\ net' = net \\cup {[to |-> n, hop |-> m.hop + 1]} /\\ x' = m.hop",
      'Next == \\E n \\in Node : Ask(n) \\/ \\E m \\in net : Pass(m, n)',
      'Spec == Init /\\ [][Next]_<<net, x>>',
    ];
    const spec = specIn({
      'M.tla': tla(['CONSTANT Node', 'VARIABLES net, x', 'R == INSTANCE Relay', 'Spec == R!Spec', 'Near == x < 9']),
      'Relay.tla': tla(relay, { name: 'Relay' }),
      'M.cfg': 'SPECIFICATION Spec CONSTANT Node = {a, b, c} INVARIANT Near',
    });
    const { counterexample } = await hunt({ spec, seconds: LONG, workers: 1 });
    expect(counterexample.map(({ action }) => action)).toEqual(['Init', 'R!Ask', ...Array(9).fill('R!Pass')]);
  });

  it('searches a relation that it cannot split', async () => {
    const lines = ['VARIABLE x', "Spec == x = 0 /\\ [][x' \\in {0, x + 1, x + 2} /\\ x' # 5]_x", 'Low == x # 30'];
    expect((await hunted(lines, 'SPECIFICATION Spec INVARIANT Low')).counterexample.at(-1).state.x).toBe(30);
  });
});

describe('a hunt that finds nothing', () => {
  it('keeps to the constraints, and says what it did not reach', async () => {
    const lines = [
      'VARIABLE x',
      'Init == x = 0',
      'Step(n) == IF n > 50 THEN 0 ELSE n + 1',
      "Up == x' = Step(x)",
      "Leap == x' = x + 100",
      "Back == x' = 0",
      'Next == Up \\/ Leap \\/ Back',
      'Small == x <= 9',
      "Stays == x = 9 => x' = 9",
      'Low == x < 20 /\\ (x > 12 => x = 0) /\\ (x > 8 => x = 9)',
      "NoFall == [][x = 9 => x' = 9]_x",
      'GoalTop == x = 9',
      'Beyond == x = 11',
    ];
    const config = `${RELATION} CONSTRAINT Small ACTION_CONSTRAINT Stays INVARIANT Low PROPERTY NoFall`;
    const report = await brief(lines, config, { goals: ['Beyond'] });
    expect(report).toMatchObject({ verdict: 'bounded', violations: [], checked: ['Low', 'NoFall'] });
    expect(report.actions.Leap.taken).toBe(0);
    expect(report.reach).toMatchObject({
      branches: { taken: 1, total: 2, missed: [{ operator: 'Step', line: 5, text: 'n > 50', outcome: true }] },
      goals: { GoalTop: { reached: true }, Beyond: { reached: false } },
    });
    expect(report.reach.idlePremises.map(({ text }) => text)).toEqual(['x > 12', 'x = 9']);
    expect(renderHunt(report)).toMatch(/Goals never reached.*\n +Beyond[\s\S]*Low, line 12: x > 12/);
  });

  it('exits with 4, and stays within a small heap', async () => {
    const lines = [
      'VARIABLE x',
      'Init == x = [i \\in 1..300 |-> 0]',
      "Next == \\E n \\in 0..9999 : x' = [i \\in 1..300 |-> x[i] + ((i * n) % 977)]",
      'Sound == x[1] >= 0',
    ];
    const spec = specIn({ 'M.tla': tla(lines), 'M.cfg': `${RELATION} INVARIANT Sound` });
    const { exitCode, stdout } = await tlafit(['hunt', spec, '--seconds', '6', '--memory', '64', '--json']);
    expect([exitCode, JSON.parse(stdout).limit]).toEqual([4, 'time']);
  });
});

describe('a fault of the spec', () => {
  it("is placed at the user's line, after the fewest steps", async () => {
    const lines = [...WALK.slice(0, 4), "Read == x = 4 /\\ x' = <<1, 2>>[x]", 'Next == Up \\/ Down \\/ Read'];
    const report = await brief(lines, RELATION);
    expect(report).toMatchObject({ verdict: 'error', diagnostics: [{ line: 7, action: 'Read' }] });
    expect(xs(report.counterexample)).toEqual([0, 1, 2, 3, 4]);
  });

  it('hides no violation in another action', async () => {
    const lines = [
      ...WALK.slice(0, 4),
      "Read == x = 2 /\\ x' = <<>>[x]",
      'Next == Read \\/ Up \\/ Down',
      'Low == x < 4',
    ];
    const report = await hunted(lines, `${RELATION} INVARIANT Low`);
    expect([report.violated, xs(report.counterexample)]).toEqual(['Low', [0, 1, 2, 3, 4]]);
  });

  it.each([
    ['a failed Assert', ['Stop == Assert(x < 3, "far") /\\ Next'], 'INIT Init NEXT Stop', { violated: 'Assert' }],
    ['a false ASSUME', ['ASSUME 1 = 2'], RELATION, { verdict: 'error' }],
    ['no initial state', ['Never == x \\in {}'], 'INIT Never NEXT Next', { verdict: 'error' }],
  ])('is reported: %s', async (_, lines, config, expected) => {
    expect(await brief([...WALK, ...lines], config)).toMatchObject(expected);
  });

  it('is not seen where only the explorer fails, and TLC simulates', async () => {
    const lines = [...WALK, 'ASSUME TLCSet(1, 4)', 'Low == x < TLCGet(1)'];
    const report = await hunted(lines, `${RELATION} INVARIANT Low`);
    expect(report).toMatchObject({ violated: 'Low', warnings: [expect.stringContaining("TLC's own simulation")] });
  });

  it('is not seen in a module that has only assumptions', async () => {
    expect((await brief(['ASSUME 1 < 2'], '')).verdict).toBe('ok');
  });

  it('in the request is refused with its cause', async () => {
    await expect(brief([...WALK, 'High == x > 3'], RELATION, { goals: ['Hihg'] })).rejects.toThrow(
      'Did you mean High?',
    );
    await expect(brief(WALK, RELATION, { goals: ['Up'] })).rejects.toThrow('must be a state predicate');
    await expect(brief(WALK, RELATION, { seconds: -1 })).rejects.toThrow('seconds');
  });
});

it.each([
  ['a behaviour that breaks the property', [0, 1, 2], '', 'violation'],
  ['a start outside Init', [1, 2], '', 'ok'],
  ['a step outside Next', [0, 2], '', 'ok'],
  ['a step outside a constraint', [0, 1, 2], 'CONSTRAINT Zero', 'ok'],
  ['a behaviour that breaks nothing', [0, 1], '', 'ok'],
])("TLC judges the explorer's lead: %s", async (_, values, more, verdict) => {
  const spec = await parsed({ 'M.tla': tla([...WALK, 'Low == x < 2', 'Zero == x = 0']) });
  const model = modelOf({ spec, config: parseConfig(`${RELATION} INVARIANT Low ${more}`) });
  const lead = { name: 'Low', states: values.map((x) => `x = ${x}`), actions: values.slice(1).map(() => 1) };
  expect((await followLead(lead, model, {})).verdict).toBe(verdict);
});
