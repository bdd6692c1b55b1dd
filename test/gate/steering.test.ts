import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { noticedInWords } from '../../tools/gate/gate-schema.ts';
import { renderVerify } from '../../tools/gate/render.ts';
import { verify, verifyFinding } from '../../tools/gate/verify.ts';
import { parseConfig } from '../../tools/spec/config.ts';
import { modelOf } from '../../tools/spec/model.ts';
import { scriptOf } from '../../tools/steer/script.ts';
import { folderWith } from '../support/folders.ts';
import { call, deskFiles, deskRepo, replaced, runScripted, writes } from '../support/scripted.ts';
import { parsed, RELATION, tla } from '../support/specs.ts';

const DESK = readFileSync(join(deskRepo, 'src/desk/Desk.java'), 'utf8');
const STEER = `import desk.Desk;
import java.nio.file.*;

public final class Steer {
  public static void main(String[] args) throws Exception {
    Desk desk = new Desk();
    for (String line : Files.readAllLines(Path.of(System.getenv("TLAFIT_SCRIPT")))) {
      if (line.startsWith("Take\\tg=")) desk.take(Integer.parseInt(line.split("=")[1]));
      if (line.startsWith("GiveBack\\tg=")) desk.giveBack(Integer.parseInt(line.split("=")[1]));
    }
  }
}`;

/** The desk, with something more that it does for guest 7, whom the driver never sends. */
const repoWith = (code, before = 'loans++;') =>
  folderWith({ 'src/desk/Desk.java': replaced(DESK, [before, `if (guest == 7) { ${code} }\n    ${before}`]) });

function specWith({ steer = true, waive = '', property = '' } = {}) {
  const files = deskFiles({
    'Desk.tla': [
      ["loans' = loans + 1", "loans' = loans + (IF g = 7 THEN 2 ELSE 1)"],
      ['Small ==', 'Even == holder = 7 => loans # 3\nSmall =='],
    ],
    'Desk.cfg': [
      ['{1, 2}', '{1, 7}'],
      ['INVARIANT TypeOK', `INVARIANTS TypeOK ${property}`],
    ],
    'binding.yaml': [['{1, 2, 3}', '{1, 2, 3, 7}']],
  });
  files['binding.yaml'] += waive;
  if (!steer) return files;
  const probes = replaced(
    files['probes.yaml'],
    ['driver:', 'steer: java -cp out Steer\ndriver:\n  Steer.java: src/Steer.java'],
    [' src/Drive.java\nrun', ' src/Drive.java src/Steer.java\nrun'],
  );
  return { ...files, 'probes.yaml': probes, 'Steer.java': STEER };
}
const doubling = repoWith('loans += 1;');
const verified = (files, repo, request = {}) =>
  verify({ specFolder: folderWith(files), repo, seed: 1, traces: 1, ...request });

describe('a branch that the driver never reaches', () => {
  it("is named in the spec and in the code, and fails only under today's rules", async () => {
    const report = await verified(specWith({ steer: false }), doubling);
    expect(report).toMatchObject({
      verdict: 'validated',
      branches: { taken: 1, total: 2, missed: [{ operator: 'Take', line: 13 }] },
      codeMutants: { survivors: [{ file: 'src/desk/Desk.java', text: 'guest == 7', reached: false }] },
    });
    expect(report.loosenings).toContainEqual(
      expect.objectContaining({ kind: 'unrun', reason: 'guest == 7 was never true' }),
    );
    const { gate } = await verified(specWith({ steer: false }), doubling, { strict: true });
    expect(gate.coverage.problems[0]).toContain('g = 7');
    expect(gate.strictness.problems[0]).toContain('90% of the changes to the code');
  });

  it('can be waived, with reasons that are shown', async () => {
    const waive =
      'waive: { branches: { "Take: g = 7": abroad }, code: { "Desk.take: guest == 7": still abroad, gone: so } }';
    const report = await verified(specWith({ steer: false, waive }), doubling, { strict: true });
    expect(report).toMatchObject({
      verdict: 'validated',
      codeMutants: { survivors: [], waived: Array(2).fill({ reason: 'still abroad' }), idleWaivers: ['gone'] },
    });
    expect(report.gate.strictness.evidence).toContain('to the code, with 2 more waived');
    expect(noticedInWords({ ...report.codeMutants, caught: 0, tried: 0 })).toMatch(/no change .* are waived$/);
    expect(report.loosenings).toContainEqual(
      expect.objectContaining({ kind: 'branch', reason: 'g = 7 was never true: abroad' }),
    );
  });

  it('comes with the script and its trace when the driver does not follow', async () => {
    const files = { ...specWith(), 'Steer.java': replaced(STEER, ['"Take\\tg="', '"Take\\tg=1"']) };
    const { gate } = await verified(files, doubling, { strict: true, codeMutants: 0 });
    expect(gate.coverage.problems[0]).toMatch(/along \S+\/(Take-\w+)\.tsv.* where \S+script-\1\.ndjson leaves/);
  });

  it('is steered to, and the kept script catches a later change there', async () => {
    const turns = [[...writes(specWith()), call('conform'), call('steer')], [call('finish')]];
    const { result, out, answers } = await runScripted(turns, { repository: doubling });
    expect(answers('conform')[0]).toMatch(/took: 1 of 2[\s\S]*Desk.java:13 .* guest == 7 was never true/);
    expect(answers('steer')[0]).toContain('the code took: 2 of 2');
    expect(result).toMatchObject({ outcome: 'validated', branches: { missed: [] }, codeMutants: { survivors: [] } });
    const { caught } = result.codeMutants;
    expect(readFileSync(join(out, 'report.md'), 'utf8')).toContain(
      `The spec noticed ${caught} of ${caught} changes to the code`,
    );
    const [script] = readdirSync(join(out, 'spec/scripts')).filter((file) => file.startsWith('Take-'));
    expect(readFileSync(join(out, 'spec/scripts', script), 'utf8')).toMatch(/\nInit\t.*holder=0.*\nTake\tg=7\n$/);

    const later = await verify({ specFolder: join(out, 'spec'), repo: repoWith('loans += 2;'), seed: 1, traces: 1 });
    expect(later.gate.conformance.problems).toEqual([expect.stringContaining('Take does not match 1 event')]);
  });
});

it('tries another change for each that is waived, and judges them by the same runs under any seed', async () => {
  const waive = 'waive: { code: { "take: guest": abroad } }';
  const files = { ...specWith({ steer: false, waive }), 'scripts/seeds.txt': '5' };
  const tried = async (seed) => (await verified(files, doubling, { seed, codeMutants: 6 })).codeMutants;
  const first = await tried(100);
  expect(first).toMatchObject({ tried: 6, waived: expect.arrayContaining([expect.anything()]) });
  expect(await tried(200)).toEqual(first);
});

it('draws a further sample once the model has been shown what one missed', async () => {
  const spares = Array.from({ length: 4 }, (_, n) => `spare${n}`);
  const code = replaced(
    DESK,
    ['int loans;', `int loans, ${spares};`],
    ['loans++;', `loans++; ${spares.map((name) => `${name}++;`).join(' ')}`],
  );
  const repository = folderWith({ 'src/desk/Desk.java': code });
  const { answers } = await runScripted([[...writes(deskFiles()), call('finish')], [call('finish')]], { repository });
  expect(answers('finish')).toEqual([
    expect.stringMatching(/noticed \d of 10 changes.*a sample that has failed is followed by a new one/s),
    expect.stringMatching(/noticed 7 of 11 changes.* \d of 10 in the first, and \d of 1 in a further one/s),
  ]);
});

it('lists the changes that no run reaches, though they were not drawn, when too few are noticed', async () => {
  const repo = repoWith('loans += 1; } if (guest == 8) { loans = 0; } if (guest == 9) { loans = 1;');
  const report = await verified(specWith({ steer: false }), repo, { strict: true, codeMutants: 5 });
  const { survivors, unreached } = report.codeMutants;
  expect([...survivors, ...unreached].map(({ text }) => text).sort()).toEqual([7, 8, 9].map((n) => `guest == ${n}`));
  expect(renderVerify(report)).toContain(`miss them:\n  src/desk/Desk.java:13, desk.Desk.take: ${unreached[0].change}`);
});

describe('a counterexample', () => {
  it('is confirmed in the code with no model, and its script can be kept to show it again', async () => {
    const specFolder = folderWith(specWith({ property: 'Even' }));
    const { verdict, findings } = await verify({
      specFolder,
      repo: doubling,
      seed: 1,
      traces: 1,
      codeMutants: 0,
      keep: true,
    });
    expect([verdict, findings]).toMatchObject(['violation', [{ invariant: 'Even', confirmed: true }]]);
    expect(findings[0].script).toMatch(/\nTake\tg=1\nGiveBack\tg=1\nTake\tg=7\n$/);
    expect((await verifyFinding({ specFolder, repo: doubling }, 'Even')).confirmation.confirmed).toBe(true);
  });

  it('counts for a branch that nothing else reaches', async () => {
    const only = ['for (', 'if (System.getenv("TLAFIT_SCRIPT").contains("Even")) for ('];
    const files = { ...specWith({ property: 'Even' }), 'Steer.java': replaced(STEER, only) };
    const report = await verified(files, doubling, { codeMutants: 0, strict: true });
    expect(report).toMatchObject({ verdict: 'violation', branches: { taken: 2, missed: [] } });
  });

  it('that the code refuses shows a spec that is too permissive', async () => {
    const picky = repoWith('if (loans == 1) { return false; } loans += 1;', 'holder = guest;');
    const report = await verified(specWith({ property: 'Even' }), picky, { codeMutants: 0 });
    expect(report).toMatchObject({ verdict: 'failed', findings: [{ confirmed: false }] });
    expect(renderVerify(report)).toMatch(/Along the counterexample to Even: Take .*too-permissive/);
  });
});

it("a crash in the target's code under a script is a finding, with that script", async () => {
  const throwing = repoWith(
    'if (loans == 0) { throw new IllegalStateException("no sevens"); } loans += 1;',
    'holder = guest;',
  );
  const { findings } = await verified(specWith(), throwing, { codeMutants: 0 });
  expect(findings).toMatchObject([{ invariant: 'NoCrash', confirmed: true, crash: { file: 'src/desk/Desk.java' } }]);
  expect([findings[0].definition, findings[0].script]).toEqual([
    expect.stringContaining('no sevens'),
    expect.stringMatching(/Take\tg=7\n$/),
  ]);
});

it.each([
  ['allows', 'Take\tg=7', true, 'mine'],
  ['forbids', 'Take\tg=1\nTake\tg=7', false, 'NoCrash'],
])('a crash in a call that the spec %s, which a script of the user has', async (_, script, confirmed, name) => {
  const repo = repoWith('throw new IllegalStateException("no sevens");', 'if (holder != 0) {');
  const specFolder = folderWith({ ...specWith(), [`scripts/${name}.tsv`]: script });
  expect((await verifyFinding({ specFolder, repo }, 'NoCrash')).confirmation).toMatchObject(
    confirmed ? { confirmed } : { confirmed, because: expect.stringContaining('precondition') },
  );
});

it.each([
  ['Take\tg=7', true],
  ['Take\tg=1\nTake\tg=7', false],
])('a crash in a call that is probed on entry is confirmed only as an action: %j', async (script, confirmed) => {
  const repo = repoWith('throw new IllegalStateException("no sevens");', 'if (holder != 0) {');
  const files = specWith();
  const specFolder = folderWith({
    ...files,
    'scripts/NoCrash.tsv': script,
    'probes.yaml': files['probes.yaml'].replace(
      /at: exit\n.*/,
      'at: entry\n    fields: { guest: guest, ok: holder == 0 }',
    ),
    'binding.yaml': files['binding.yaml']
      .replace(/(Take\(e\.guest\)), after: .*/g, '$1 }')
      .replace(/, after: \*desk/g, ''),
  });
  expect((await verifyFinding({ specFolder, repo }, 'NoCrash')).confirmation).toMatchObject(
    confirmed ? { confirmed } : { confirmed, because: expect.stringContaining('precondition') },
  );
});

it('a script flattens values, and keeps each step on its line', async () => {
  const spec = await parsed({
    'M.tla': tla(['VARIABLE x', 'Init == x = 0', "Put(m, all) == x' = m", 'Next == Put(1, 2)']),
  });
  const m = { to: { $model: 'n1' }, text: 'a\tb\n', log: [{ ok: true }], by: { $map: [[0, 4]] } };
  const steps = [{ action: 'Put', arguments: [m, { $set: [] }] }];
  expect(scriptOf(modelOf({ spec, config: parseConfig(RELATION) }), { N: '{1, 2}' }, { x: 0 }, steps)).toBe(
    'Constants\tN={1, 2}\nInit\tx=0\nPut\tm.to=n1\tm.text=a\\tb\\n\tm.log.length=1\tm.log.1.ok=true\tm.by.0=4\tall.length=0\n',
  );
});
