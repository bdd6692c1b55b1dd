import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check } from '../../tools/search/check.ts';
import { checkReportSchema } from '../../tools/search/check-schema.ts';
import { renderCheck } from '../../tools/search/render.ts';
import { tlafit } from '../support/cli.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { COUNTER, checked, ENDLESS, RELATION, specIn, tla } from '../support/specs.ts';

const takenIn = ({ actions }) => Object.fromEntries(Object.entries(actions).map(([name, { taken }]) => [name, taken]));

describe('verdicts', () => {
  it('passes the election spec, and counts every step that TLC generated', async () => {
    const report = await check({ spec: fixture('election/Election.tla') });
    expect(checkReportSchema.parse(report)).toMatchObject({
      verdict: 'ok',
      distinctStates: 126,
      depth: 15,
      warnings: [],
    });
    expect(Object.keys(report.actions)).toEqual(['Broadcast', 'HandleNotification', 'Decide', 'Restart']);
    expect(Object.values(takenIn(report)).reduce((sum, taken) => sum + taken)).toBe(report.generatedStates - 1);
    expect(report.tlc).toMatch(/^\d/);
  });

  it.each([
    ['an invariant', 'P == x < 2', 'INVARIANT Fine P', 'invariant', [0, 1, 2]],
    ['an invariant in the first state', 'P == x > 0', 'INVARIANT Fine P', 'invariant', [0]],
    [
      'an action property',
      "Up == [][x' > x]_x\nP == Up /\\ []Fine",
      'INVARIANT Fine PROPERTY P',
      'action',
      [0, 1, 2, 0],
    ],
  ])('finds that %s fails', async (_, property, config, violatedKind, values) => {
    const report = await checked([...COUNTER, 'Fine == x >= 0', property], `${RELATION} ${config}`);
    expect(report).toMatchObject({ verdict: 'violation', violated: 'P', violatedKind });
    expect(report.counterexample.map(({ state }) => state.x)).toEqual(values);
  });

  it('says which liveness property fails, and where the behaviour loops', async () => {
    const lines = [...COUNTER, 'Spec == Init /\\ [][Next]_x /\\ WF_x(Next)', 'Two == <>(x = 2)', 'Five == <>(x = 5)'];
    const report = await checked(lines, 'SPECIFICATION Spec PROPERTIES Two Five');
    expect(report).toMatchObject({ verdict: 'violation', violated: 'Five', violatedKind: 'liveness', loop: 0 });
    expect(renderCheck(report)).toContain('returns to state 1');
  });

  it('finds a deadlock, unless the configuration allows it', async () => {
    const lines = ['VARIABLE x', 'Init == x = 0', "Next == x < 1 /\\ x' = 1"];
    expect(await checked(lines, RELATION)).toMatchObject({
      verdict: 'deadlock',
      counterexample: [{}, { state: { x: 1 } }],
    });
    const simulate = { seed: 1, traces: 2, depth: 5 };
    expect((await checked(lines, `${RELATION} CHECK_DEADLOCK FALSE`, { simulate })).verdict).toBe('bounded');
  });

  it('places a failed Assert and an evaluation error in the text as the user wrote it', async () => {
    const lines = (test) => [
      'VARIABLE x',
      'Init == x = 0',
      "A == x' = 1",
      `Next == A \\/ \\E n \\in {x} : ${test} /\\ A`,
    ];
    expect(await checked(lines('Assert(n = 0, "no")'), RELATION)).toMatchObject({
      verdict: 'violation',
      violated: 'Assert',
      diagnostics: [{ line: 6, column: 29 }],
    });
    expect(await checked(lines('<<TRUE>>[n + 1]'), RELATION)).toMatchObject({
      verdict: 'error',
      diagnostics: [{ line: 6, column: 29, hint: expect.stringContaining('outside the domain') }],
    });
  });

  it('checks a spec without a configuration, and says what it could not check', async () => {
    const report = await check({ spec: specIn({ 'M.tla': tla(COUNTER) }) });
    expect(report).toMatchObject({
      verdict: 'ok',
      distinctStates: 3,
      warnings: [expect.stringContaining('no invariant')],
    });
  });

  it('counts no step for the ENABLED inside a fairness condition', async () => {
    const lines = [...COUNTER, 'Spec == Init /\\ [][Next]_x /\\ WF_x(Next)', 'Two == <>(x = 2)'];
    const report = await checked(lines, 'SPECIFICATION Spec PROPERTY Two');
    expect([report.verdict, takenIn(report)]).toEqual(['ok', { Next: 3 }]);
  });

  it('calls a state space without end bounded', async () => {
    const report = await checked(ENDLESS, RELATION, { timeoutMs: 1500 });
    expect(report).toMatchObject({ verdict: 'bounded', limit: 'time' });
  });

  it('simulates repeatably, and never calls that ok', async () => {
    const run = (seed, invariant) =>
      checked([...ENDLESS, 'P == x < 20'], RELATION + invariant, { simulate: { seed, traces: 3, depth: 30 } });
    expect(await run(1, '')).toMatchObject({ verdict: 'bounded', limit: 'traces', traces: 3, mode: 'simulation' });
    const found = await run(1, ' INVARIANT P');
    expect(found.violated).toBe('P');
    expect((await run(1, ' INVARIANT P')).counterexample).toEqual(found.counterexample);
    expect((await run(2, ' INVARIANT P')).counterexample).not.toEqual(found.counterexample);
  });
});

describe('actions', () => {
  const MAIL = [
    'CONSTANT Node',
    'VARIABLES box, seen',
    'Init == box = {} /\\ seen = [n \\in Node |-> "none"]',
    'Send(n) == box = {} /\\ seen[n] = "none" /\\ box\' = {[kind |-> "ping", to |-> n]} /\\ UNCHANGED seen',
    'Ping(m) == m.kind = "ping" /\\ box\' = {[m EXCEPT !.kind = "pong"]} /\\ UNCHANGED seen',
    'Pong(m) == m.kind = "pong" /\\ box\' = {} /\\ seen\' = [seen EXCEPT ![m.to] = "pong"]',
    'Other(m) == m.kind = "other" /\\ box\' = {} /\\ UNCHANGED seen',
    'Receive(m) == \\/ Ping(m)',
    '              \\/ Pong(m) \\/ Other(m)',
    'Next == \\/ \\E n \\in Node : Send(n)',
    '        \\/ \\E m \\in box : Receive(m)',
    'Spec == Init /\\ [][Next]_<<box, seen>>',
    'Quiet == \\A n \\in Node : seen[n] = "none"',
  ];
  const CONFIG = 'SPECIFICATION Spec CONSTANT Node = {a} CHECK_DEADLOCK FALSE';

  it('are counted under a dispatcher and a quantifier over a variable', async () => {
    const report = await checked(MAIL, CONFIG);
    expect(takenIn(report)).toEqual({ Send: 1, Ping: 1, Pong: 1, Other: 0 });
    expect(renderCheck(report)).toContain('Never taken: Other (line 9)');
  });

  it.each([[undefined], [{ seed: 1, traces: 1, depth: 9 }]])(
    'are not counted for steps that a constraint cuts off (%j)',
    async (simulate) => {
      expect(takenIn(await checked(MAIL, `${CONFIG} CONSTRAINT Quiet`, { simulate }))).toMatchObject({
        Ping: 1,
        Pong: 0,
      });
    },
  );

  it('name the steps of a counterexample, with their arguments', async () => {
    const report = await checked(MAIL, `${CONFIG} INVARIANT Quiet`);
    expect(report.counterexample.map(({ action, changed }) => [action, changed.toSorted()])).toEqual([
      ['Init', ['box', 'seen']],
      ['Send', ['box']],
      ['Ping', ['box']],
      ['Pong', ['box', 'seen']],
    ]);
    expect(renderCheck(report)).toMatch(/4\. Pong\(\[.*to \|-> a.*\]\)[\s\S]*seen\[a\] = "pong"/);
  });

  it('are told apart in two instances of one module, and not counted when a later conjunct fails', async () => {
    const inner = [
      'CONSTANT Top',
      'VARIABLE v',
      "Up == v < Top /\\ v' = v + 1",
      "Down == v < 0 /\\ v' = 0",
      'Next == Up \\/ Down',
    ];
    const outer = [
      'VARIABLES x, y',
      'I == INSTANCE Inner WITH v <- x, Top <- 2',
      'J == INSTANCE Inner WITH v <- y, Top <- 0',
      'Init == x = 0 /\\ y = -1',
      "Next == (I!Next /\\ y' = y /\\ y = 0 /\\ x = 0) \\/ (J!Next /\\ x' = x)",
    ];
    const spec = specIn({
      'Inner.tla': tla(inner, { name: 'Inner' }),
      'M.tla': tla(outer, { extend: 'Integers' }),
      'M.cfg': `${RELATION} CHECK_DEADLOCK FALSE`,
    });
    expect(takenIn(await check({ spec }))).toEqual({ 'I!Up': 1, 'I!Down': 0, 'J!Up': 1, 'J!Down': 1 });
  });
});

describe('the command', () => {
  it('reads files as Windows saves them, from a path with spaces, and exports the counterexample', async () => {
    const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    const folder = folderWith({
      'my spécs/M.tla': saved(tla([...COUNTER, 'P == x < 2'])),
      'my spécs/other name.cfg': saved(`${RELATION}\nINVARIANT P\n`),
    });
    const args = ['check', 'my spécs/M.tla', '--config', 'my spécs/other name.cfg', '--itf', 'out.json', '--json'];
    const { exitCode, stdout } = await tlafit(args, { cwd: folder });
    expect([exitCode, JSON.parse(stdout).violated]).toEqual([1, 'P']);
    expect(JSON.parse(readFileSync(join(folder, 'out.json'), 'utf8')).states[2].x).toEqual({ '#bigint': '2' });
    expect(readdirSync(join(folder, 'my spécs'))).toEqual(['M.tla', 'other name.cfg']);
  });

  it('exits with 4 at a limit, and leaves no state files', async () => {
    const temporary = folderWith();
    const spec = specIn({ 'M.tla': tla(ENDLESS), 'M.cfg': RELATION });
    const { exitCode, stdout } = await tlafit(['check', spec, '--timeout', '1'], { env: { TMPDIR: temporary } });
    expect([exitCode, stdout]).toEqual([4, expect.stringMatching(/^bounded/)]);
    expect(readdirSync(temporary).filter((name) => name.startsWith('tlafit'))).toEqual([]);
  });

  it('names a missing Java, with the command that installs it', async () => {
    const { exitCode, stderr } = await tlafit(['check', fixture('election/Election.tla')], {
      env: { PATH: folderWith() },
    });
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/^tlafit: java is not on the PATH.* install .*$/)]);
  });

  it.each([
    [{ spec: 'Missing.tla' }, {}, 'Missing.tla does not exist'],
    [{ spec: fixture('election/Election.cfg') }, {}, 'is not a .tla file'],
    [{ spec: fixture('election/Election.tla'), config: 'missing.cfg' }, {}, 'missing.cfg does not exist'],
    [{ spec: fixture('election/Election.tla') }, { lib: ['nowhere'] }, 'The library nowhere does not exist'],
    [
      { spec: fixture('election/Election.tla') },
      { tla2tools: fixture('election/Election.cfg') },
      'not a jar of the TLA+ tools',
    ],
  ])('refuses bad input (%#)', async (request, options, message) => {
    await expect(check(request, options)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});
