import { beforeAll, describe, expect, test } from 'vitest';
import { gradeFiles, lockFiles, moduleOf, pick, textOf } from './support.ts';

const mutant = (report, kind, text) => report.mutation.mutants.find((m) => m.kind === kind && m.text === text);

describe('the lock', () => {
  const files = lockFiles('INVARIANTS Shapes TypeOK Tautology Overflow HeldInside\nPROPERTY OneAtATime');
  let report: Awaited<ReturnType<typeof gradeFiles>>;
  beforeAll(async () => {
    report = await gradeFiles(files);
  });

  test('is Diamond, and every property gets its chance at every mutant', () => {
    expect(report.tier).toBe('diamond');
    expect(mutant(report, 'drop-guard', 'Free').caughtBy).toEqual(['HeldInside', 'TypeOK']);
    expect(mutant(report, 'shift-by-one', 'turns + 1').caughtBy).toEqual(['OneAtATime']);
    expect(pick(report.invariants, 'mutantsCaught')).toMatchObject({ Shapes: 0, Tautology: 0, OneAtATime: 1 });
    expect(report.mutation.mutants.filter(({ outcome }) => outcome === 'error')).toEqual([]);
  });

  test('a list to the right of an edit keeps its meaning', () => {
    expect(mutant(report, 'flip-comparison', 'pc[p] = "inside"').caughtBy).toContain('HeldInside');
  });

  test('names the guards that nothing protects, and the implications that claim nothing', () => {
    expect(report.unprotectedGuards).toEqual([
      { action: 'Acquire', module: 'Lock', line: 15, text: 'pc[p] = "idle"', exhaustive: true },
    ]);
    expect(report.vacuousImplications).toEqual([
      { property: 'Overflow', module: 'Lock', line: 33, text: 'turns > 5', exhaustive: true },
    ]);
  });

  test('tells types by their form, not their name', () => {
    expect(pick(report.invariants, 'typeOnly')).toMatchObject({ Shapes: true, TypeOK: false, HeldInside: false });
  });

  test('gets the same report again, from a copy as Windows saves it', async () => {
    const saved = Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
    expect(await gradeFiles(Object.fromEntries(saved))).toEqual(report);
  });

  test('a few mutants are spread over the actions', async () => {
    const few = await gradeFiles(files, { mutants: 4 });
    expect(Object.values(few.actions).map(({ mutants }) => mutants.tried)).toEqual([2, 2]);
    expect(few.mutation.possible).toBe(report.mutation.tried);
  });
});

test('x = x is Gold, where TLA-Prover gives Diamond', async () => {
  const report = await gradeFiles(lockFiles('INVARIANT Tautology'), { tlaProver: true });
  expect([report.tier, report.mutation.caught]).toEqual(['gold', 0]);
  expect(report.tlaProver).toMatchObject({ diamond: true, tried: 2, caught: 2 });
});

test('an evaluation error catches nothing, and costs no other mutant its result', async () => {
  const body = [
    'VARIABLE i\nTable == <<2, 3, 3>>\nInit == i = 1',
    "Next == i < 3 /\\ i' = i + 1",
    'Readable == Table[i] = Table[i]',
  ].join('\n');
  const config = 'INIT Init NEXT Next INVARIANT Readable CHECK_DEADLOCK FALSE';
  const report = await gradeFiles({ 'T.tla': moduleOf('T', body), 'T.cfg': config });
  expect(mutant(report, 'drop-guard', 'i < 3').outcome).toBe('error');
  expect(mutant(report, 'skip-update', "i' = i + 1").outcome).toBe('survived');
  expect([report.tier, report.unprotectedGuards]).toEqual(['gold', []]);
});

test('a definition that binds its own name, and a recursive function, can be mutated', async () => {
  const body = [
    'VARIABLE x\nInit == x = 0',
    'room(n) == LET room == 6 IN \\E k \\in {room} : n < k',
    'sum[n \\in Nat] == IF n < 2 THEN n ELSE n + sum[n - 1]',
    "Next == room(sum[x]) /\\ x' = x + 1\nLow == x <= 3",
  ].join('\n');
  const config = 'INIT Init NEXT Next INVARIANT Low CHECK_DEADLOCK FALSE';
  const report = await gradeFiles({ 'T.tla': moduleOf('T', body), 'T.cfg': config }, { mutantStates: 20 });
  expect(mutant(report, 'shift-by-one', 'n < k').caughtBy).toEqual(['Low']);
  expect(mutant(report, 'shift-by-one', 'n - 1').caughtBy).toEqual(['Low']);
});

describe('the quorum', () => {
  const config = (servers, rest) => `INIT Init NEXT Next CONSTANT Server = {${servers}} ${rest} CHECK_DEADLOCK FALSE`;
  const quorum = textOf('Quorum.tla');
  const half = (report) => report.mutation.mutants.find(({ replacement }) => replacement.includes('Size(set) >= '));

  test('a helper is mutated for the action, and not for the property that shares it', async () => {
    const report = await gradeFiles({ 'Quorum.tla': quorum, 'Quorum.cfg': config('1, 2', 'INVARIANT Backed') });
    expect(half(report).caughtBy).toEqual(['Backed']);
    expect(report.mutation.mutants.filter(({ line, outcome }) => line === 8 && outcome === 'caught')).not.toEqual([]);
  });

  test('a mutant that the tiny configuration cannot show is caught by simulating a larger one', async () => {
    const tiny = { 'Quorum.tla': quorum, 'Quorum.cfg': config('1', 'INVARIANT OneLeader') };
    const limits = { mutants: 2, labelledStates: 20, behaviours: 10, depth: 20 };
    expect((await gradeFiles(tiny, limits)).tier).toBe('gold');
    const report = await gradeFiles({ ...tiny, 'Quorum.big.cfg': config('1, 2, 3', 'INVARIANT OneLeader') }, limits);
    expect(report.configurations[1]).toMatchObject({ finished: false, simulated: true });
    expect([report.tier, report.mutation.caught]).toEqual(['diamond', 2]);
  });

  test('mutants reach through INSTANCE, an override, a VIEW and a SYMMETRY', async () => {
    const model = [
      '---- MODULE MC ----\nEXTENDS Quorum, TLC\nQ == INSTANCE Quorum',
      'MCLead(c) == c \\notin leaders /\\ Q!Lead(c)',
      'Spec == Init /\\ [][Next]_<<votes, leaders>>',
      'View == <<votes, leaders>>\nServers == Permutations(Server)\n====',
    ].join('\n');
    const rest = 'CONSTANTS Server = {a, b} Lead <- MCLead VIEW View SYMMETRY Servers INVARIANT OneLeader';
    const report = await gradeFiles({
      'MC.tla': model,
      'MC.cfg': `SPECIFICATION Spec ${rest} CHECK_DEADLOCK FALSE`,
      'Quorum.tla': quorum,
    });
    expect(half(report)).toMatchObject({ module: 'Quorum', line: 9, caughtBy: ['OneLeader'] });
    expect(report.unprotectedGuards.map(({ module, text }) => `${module}: ${text}`)).toEqual(['MC: c \\notin leaders']);
  });

  test('a spec that is all in an instance', async () => {
    const body = 'VARIABLES v, l\nQ == INSTANCE Quorum WITH votes <- v, leaders <- l, Server <- 1..2';
    const report = await gradeFiles({
      'MC.tla': moduleOf('MC', `${body}\nSpec == Q!Init /\\ [][Q!Next]_<<v, l>>\nSafe == Q!OneLeader`),
      'MC.cfg': 'SPECIFICATION Spec INVARIANT Safe CHECK_DEADLOCK FALSE',
      'Quorum.tla': quorum,
    });
    expect(pick(report.actions, 'taken')).toEqual({ 'Q!Lead': true, 'Q!Vote': true });
    expect(half(report).caughtBy).toEqual(['Safe']);
  });
});
