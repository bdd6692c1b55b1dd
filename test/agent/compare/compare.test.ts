import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { compare } from '../../../agent/compare/compare.ts';
import { estimate, passAt } from '../../../agent/compare/statistics.ts';
import { loadTasks } from '../../../agent/task/file.ts';
import { commandsIn, paste, tlafit } from '../../support/cli.ts';
import { fixture, folderWith } from '../../support/folders.ts';
import { call, deskFiles, deskRepo, replaced, writes } from '../../support/scripted.ts';

const files = deskFiles();
const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`;
const specReply = (tla) => ({ text: `Here it is.\n${fenced('tla', tla)}${fenced('cfg', files['Desk.cfg'])}` });
const recording = (...turns) => turns.map((turn) => JSON.stringify(turn)).join('\n');

const right = specReply(`\\* The MODULE below fits.\n${files['Desk.tla']}`);
const broken = specReply(replaced(files['Desk.tla'], ['holder # 0', 'holder != 0']));
const unguarded = specReply(replaced(files['Desk.tla'], ['    /\\ holder = g\n', ''], ['loans + 1', 'loans + 2']));
const property = fenced(
  'tla',
  "(*\nEXTENDS nothing.\n*)\nTask_NoTheft == [][holder # 0 => holder' \\in {holder, 0}]_vars",
);
const mapping = { text: fenced('yaml', files['binding.yaml']) + property };
const { 'probes.yaml': _, 'Drive.java': __, ...modelFiles } = files;

function taskWith(extra) {
  const task = {
    repository: deskRepo,
    probes: fixture('gate/spec'),
    properties: ['NoTheft: nobody takes a key that is held'],
    ...extra,
  };
  return loadTasks(join(folderWith({ 'task.yaml': JSON.stringify(task) }), 'task.yaml'));
}

describe('a comparison of scripted methods', () => {
  const recordings = folderWith({
    'bare.jsonl': recording(unguarded),
    'bare-mapping.jsonl': recording({ text: fenced('yaml', 'spec: Desk.tla\nevnts: {}') + property }, mapping),
    'repair.jsonl': recording(broken, right),
    'repair-mapping.jsonl': recording(mapping),
    'best-of-n.jsonl': recording(broken, right, broken),
    'best-of-n-mapping.jsonl': recording(mapping),
    'agent.jsonl': recording({ calls: [...writes(modelFiles), call('finish')] }),
  });
  const out = join(folderWith(), 'out');
  let request;
  let methods;
  beforeAll(async () => {
    const tasks = await taskWith({ name: '=desk', actions: ['Take', 'GiveBack'] });
    request = {
      tasks,
      methods: ['bare', 'repair', 'best-of-n', 'agent'],
      models: [`replay/${recordings}/{method}.jsonl`],
      samples: 3,
      out,
    };
    ({ methods } = await compare(request));
  });

  it('scores every method on the same traces, and counts the two kinds of fault', () => {
    const totals = Object.values(methods).map(
      ({ runs: [run] }) => run.actions.Take.events + run.actions.GiveBack.events,
    );
    expect(totals).toEqual([3000, 3000, 3000, 3000]);
    const [bare] = methods.bare.runs;
    expect(bare).toMatchObject({
      passed: false,
      scores: { syntax: 1, conformance: 0 },
      cost: { turns: 1 },
      mappingCost: { turns: 2 },
    });
    expect(bare.actions.GiveBack.allowsTooMuch).toBeGreaterThan(0);
    expect(bare.actions.Take.lacksStep).toBeGreaterThan(0);
  });

  it('repairs from errors, picks the best sample by tier, and runs the whole loop', () => {
    const turns = { repair: 2, 'best-of-n': 3, agent: 1 };
    for (const [method, count] of Object.entries(turns)) {
      expect(methods[method].runs[0]).toMatchObject({
        passed: true,
        tier: 'diamond',
        strictness: 1,
        cost: { turns: count },
      });
      expect(methods[method].passAt).toEqual([1]);
    }
    expect(methods.agent.runs[0].mappingCost).toBeUndefined();
  });

  it('tells the specs apart by the changes to the code that they notice, and links a page for each try', () => {
    const [bare, agent] = [methods.bare.runs[0], methods.agent.runs[0]];
    expect([bare.codeMutants, agent.codeMutants, agent.slack]).toEqual([0, 1, 0]);
    expect(agent.plantedBugs).toSatisfy((share) => share > 0 && share < 1);
    const page = readFileSync(join(out, 'report.md'), 'utf8');
    expect(page).toMatch(/\*\*Result\.\*\* repair and best-of-n tie on every measure/);
    const tries = [...page.matchAll(/\[report]\((.+?)\)/g)].map(([, path]) =>
      readFileSync(join(out, decodeURI(path)), 'utf8'),
    );
    expect(tries.map((text) => [text.includes('MODULE Desk'), text.includes('(run/report.md)')])).toEqual([
      ...Array(3).fill([true, false]),
      [true, true],
    ]);
  });

  it('keeps a name that looks like a formula as text', () => {
    expect(readFileSync(join(out, 'comparison.csv'), 'utf8')).toContain("\n'=desk,bare,");
    expect(readFileSync(join(out, 'report.md'), 'utf8')).toContain("SysMoBench's leaderboard");
  });

  it('resumes without calling a model, and refuses other terms', async () => {
    for (const file of readdirSync(recordings))
      writeFileSync(join(recordings, file), recording({ text: 'asked again' }));
    expect((await compare(request)).methods).toEqual(methods);
    await expect(compare({ ...request, rounds: 9 })).rejects.toThrow('other rounds');
  });
});

it('scores a required action that the spec lacks as 0, and keeps "not reached" apart from 0', async () => {
  const recordings = folderWith({
    'bare.jsonl': recording(broken),
    'repair.jsonl': recording(right),
    'repair-mapping.jsonl': recording(mapping),
  });
  const tasks = await taskWith({
    actions: ['Take', 'GiveBack', 'Close'],
    properties: ['NoTheft: no theft', 'Fair: all are served'],
  });
  const models = [`replay/${recordings}/{method}.jsonl`];
  const { methods } = await compare({ tasks, methods: ['bare', 'repair'], models, out: join(folderWith(), 'out') });
  expect(methods.bare.runs[0]).toMatchObject({
    tier: 'bronze',
    scores: { runtime: null, conformance: null, invariants: null },
  });
  expect(methods.repair.scores).toEqual({ syntax: 1, runtime: 2 / 3, conformance: 2 / 3, invariants: 1 / 2 });
  expect(methods.repair.runs[0].actions.Close.missing).toBe(true);
});

it('grades a task in words by its tier, from the command line', async () => {
  const folder = folderWith({
    'p.jsonl': '{"module": "Desk", "topic_desc": "A desk lends a key."}\r\n\r\n',
    'turns.jsonl': recording(right),
  });
  const flags = ['--methods', 'bare,agent', '--model', 'replay/turns.jsonl', '--out', 'out', '--json'];
  const { exitCode, stdout } = await tlafit(['compare', 'p.jsonl', ...flags], { cwd: folder });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).methods).toMatchObject({
    bare: { scores: { syntax: 1, conformance: null }, runs: [{ tier: 'diamond', passed: true }] },
    agent: { runs: [{ tier: null, notes: ['the agent needs code to trace'] }] },
  });
  const more = await paste(`${commandsIn(join(folder, 'out'))[0]} --json`);
  expect(JSON.parse(more.stdout).methods.bare.runs).toHaveLength(2);
});

it('takes a repository, makes its probes once, and says who leads and how surely', async () => {
  const loose = replaced(
    files['Desk.tla'],
    ["loans' = loans + 1", "loans' \\in {loans, loans + 1}"],
    ['Small ==', 'NotTwo == holder # 2\nSmall =='],
  );
  const [steady, probes] = [
    replaced(files['Drive.java'], ['System.getenv("TLAFIT_SEED")', '"1"']),
    files['probes.yaml'],
  ];
  const finishing = (written) => ({ calls: [...writes(written), call('finish')] });
  const folder = folderWith({
    'probes.jsonl': recording(
      finishing({ 'probes.yaml': probes, 'Drive.java': steady }),
      finishing({ 'Drive.java': files['Drive.java'] }),
    ),
    'bare.jsonl': recording({ text: replaced(specReply(loose).text, ['INVARIANT TypeOK', 'INVARIANT TypeOK NotTwo']) }),
    'repair.jsonl': recording(right),
    ...Object.fromEntries(['bare', 'repair'].map((method) => [`${method}-mapping.jsonl`, recording(mapping)])),
  });
  const flags = ['--focus', 'the key', '--methods', 'bare,repair', '--model', 'replay/{method}.jsonl', '--out', 'out'];
  const { stdout } = await tlafit(['compare', deskRepo, ...flags], { cwd: folder });
  expect(stdout).toMatch(/^repair leads bare on changes to the code noticed, 100% against \d\d%.*may be chance/);
  expect(stdout).toMatch(/^.*times with the mapping.*A spec by bare fits the code and breaks NotTwo/);
  const { tasks, methods } = JSON.parse(readFileSync(join(folder, 'out/comparison.json'), 'utf8'));
  expect(tasks[0].probingCost.turns).toBe(2);
  expect(methods.bare.scores).toEqual({ ...methods.repair.scores, invariants: 2 / 3 });
  expect(methods.bare.runs[0].slack).toBeGreaterThan(0);
  expect(commandsIn(join(folder, 'out'))[0]).toContain(`${deskRepo} --focus 'the key'`);
});

it('names a misspelt key of a task, with its line', async () => {
  const file = join(folderWith({ 'task.yaml': 'repository: .\nfocsu: elections\n' }), 'task.yaml');
  await expect(loadTasks(file)).rejects.toThrow(/task\.yaml:2.*focus/s);
});

it('names a problem without a description, with its line', async () => {
  const lines = '{"module": "A", "topic_desc": "A lock."}\n{"module": "B", "topic_desc": ""}\n';
  await expect(loadTasks(join(folderWith({ 'P.JSONL': lines }), 'P.JSONL'))).rejects.toThrow(
    /P\.JSONL:2.*describe the system/,
  );
});

it("loads SysMoBench's tasks and TLA-Prover's problems as they are", async ({ skip }) => {
  const data = process.env.TLAFIT_TEST_DATA;
  if (!data) skip('needs TLAFIT_TEST_DATA');
  const folder = join(data, 'sysmobench/tasks');
  const tasks = (await Promise.all(readdirSync(folder).map((name) => loadTasks(join(folder, name))))).flat();
  expect(tasks.filter(({ files, actions }) => files.length > 0 && actions.length > 0)).toHaveLength(11);
  expect(tasks.flatMap(({ properties }) => properties)).toHaveLength(97);
  expect(await loadTasks(join(data, 'tla-prover/problems.jsonl'))).toHaveLength(30);
});

it('gives pass@k without bias, and an interval that one run cannot shrink to nothing', () => {
  expect(passAt(4, 1, 2)).toBeCloseTo(1 / 2);
  expect(passAt(4, 0, 4)).toBe(0);
  expect(passAt(4, 3, 2)).toBe(1);
  expect(estimate([1, null])).toMatchObject({ mean: 1, reached: 1, low: expect.closeTo(0.207, 2) });
});
