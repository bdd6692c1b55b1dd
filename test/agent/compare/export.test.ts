import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { compare } from '../../../agent/compare/compare.ts';
import { exportDatasets } from '../../../agent/export/export.ts';
import { isSettled } from '../../../agent/export/grader.ts';
import { corporaOf, preferenceRows, repairsOf, sftRows } from '../../../agent/export/rows.ts';
import { loadTasks } from '../../../agent/task/file.ts';
import { hashOf } from '../../../tools/base/folder.ts';
import { grade } from '../../../tools/grade/grade.ts';
import { tlafit } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { call, deskFiles, deskRepo, replaced, runScripted, writes } from '../../support/scripted.ts';

const files = deskFiles();
const [module, config] = [files['Desk.tla'].trimEnd(), files['Desk.cfg'].trimEnd()];
const unparsed = replaced(module, ['holder = 0 /\\ loans', 'holder = 0 && && loans']);
const unguarded = replaced(module, ['    /\\ holder = 0\n', '']);
const typesOnly = replaced(config, ['\nPROPERTY NoTheft', '']);
const reply = (tla, cfg = config) => `\`\`\`tla\n${tla}\n\`\`\`\n\n\`\`\`cfg\n${cfg}\n\`\`\``;
const assistant = (...texts) => [{ role: 'assistant', content: reply(...texts) }];

const rowsIn = (out, name) =>
  readFileSync(join(out, `${name}.jsonl`), 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

function copyOf(folder, name = 'run') {
  const copy = join(folderWith(), name);
  cpSync(folder, copy, { recursive: true });
  return copy;
}

afterEach(() => vi.unstubAllEnvs());

describe('a scripted run that climbs from Bronze to Diamond', () => {
  const out = folderWith();
  let run;
  let report;
  let hashBefore;
  /** An output folder that already knows the grades, which spares TLC. */
  const primed = () => folderWith({ '.grades.jsonl': readFileSync(join(out, '.grades.jsonl')) });

  beforeAll(async () => {
    ({ out: run } = await runScripted([
      [...writes({ 'Desk.tla': unparsed, 'Desk.cfg': config }), call('check')],
      [...writes({ 'Desk.tla': unguarded }), call('check')],
      [...writes({ 'Desk.tla': module, 'Desk.cfg': typesOnly }), call('check')],
      [...writes({ 'Desk.cfg': config }), call('check')],
      [...writes(files), call('finish')],
    ]));
    hashBefore = await hashOf(run);
    report = await exportDatasets({ folders: [run], out });
  });

  it("takes the gate's tier where there is one, grades the rest, and leaves the run as it was", async () => {
    expect(report).toMatchObject({ specs: { bronze: 1, silver: 1, gold: 1, diamond: 1 }, graded: 3, skipped: [] });
    expect(await hashOf(run)).toBe(hashBefore);
  });

  it('teaches the Diamond spec once, after the task and its source', () => {
    const [row, ...others] = rowsIn(out, 'sft');
    expect(others).toEqual([]);
    expect(row).toMatchObject({ completion: assistant(module), fit: 'conforms', model: 'replay' });
    expect(row.prompt.map(({ role }) => role)).toEqual(['system', 'user']);
    expect(row.prompt[1].content).toContain(readFileSync(join(deskRepo, 'src/desk/Desk.java'), 'utf8').trimEnd());
  });

  it('prefers the higher tier in every pair', () => {
    const order = [assistant(unparsed), assistant(unguarded), assistant(module, typesOnly), assistant(module)];
    const place = (messages) => order.findIndex(([{ content }]) => content === messages[0].content);
    const pairs = rowsIn(out, 'preference').map(({ chosen, rejected }) => `${place(chosen)}>${place(rejected)}`);
    expect(pairs).toEqual(['1>0', '2>0', '2>1', '3>0', '3>1', '3>2']);
  });

  it('writes repair tasks from which `grade --before` arrives at the same reward', async () => {
    const rows = rowsIn(out, 'repair');
    expect(rows.map(({ reward }) => reward)).toEqual([1, 0.9, 0.6]);
    const [, row] = rows;
    expect(row.feedback).toContain('NoTheft is violated');
    expect(row.prompt.slice(2)).toEqual([
      ...assistant(unguarded),
      { role: 'user', content: expect.stringContaining(row.feedback) },
    ]);
    expect(row.completion).toEqual(assistant(module));
    const broken = folderWith({ 'Desk.tla': row.broken_module, 'Desk.cfg': row.broken_config });
    const before = join(broken, `${row.broken_name}.tla`);
    const { repair } = await grade({ spec: join(run, 'spec/Desk.tla'), before, limits: { tlaProver: false } });
    expect(repair).toEqual({ before: row.broken_tier, reward: row.reward });
  });

  it('exports copies once, and reports the folders that it skips', async () => {
    const all = folderWith({ 'photos/2024/a.txt': '', 'other/task.json': '{"name": "build"}' });
    for (const name of ['é one', 'night/two', 'unfinished']) cpSync(run, join(all, name), { recursive: true });
    rmSync(join(all, 'unfinished/result.json'));
    const again = primed();
    const { exitCode, stdout } = await tlafit(['export', all, join(all, 'night'), '--out', again]);
    expect(exitCode).toBe(0);
    expect(stdout).toContain('4 distinct specs for 1 task: 1 bronze, 1 silver, 1 gold, 1 diamond. Graded now: 0.');
    expect(stdout).toMatch(/photos: it holds no run.*other: .*damaged.*unfinished: .*tlafit resume/s);
    expect(['sft', 'preference', 'repair'].map((name) => rowsIn(again, name).length)).toEqual([1, 6, 3]);
  });

  it('masks secrets, and names no path of this machine', async () => {
    vi.stubEnv('DESK_API_KEY', 'made-up-key-123');
    const copy = copyOf(run);
    const source = join(copy, 'original/src/desk/Desk.java');
    writeFileSync(source, `${readFileSync(source)}// made-up-key-123 https://ann:hunter2@example.com\n`);
    const again = primed();
    await exportDatasets({ folders: [copy], out: again });
    for (const name of ['sft', 'preference', 'repair']) {
      const text = readFileSync(join(again, `${name}.jsonl`), 'utf8');
      expect(text).toContain('// [redacted] https://[redacted]@example.com');
      expect(text).not.toMatch(/tlafit-(test-)?\w{6}\//);
    }
  });

  it('leaves out a spec that its two texts do not stand for', async () => {
    const copy = copyOf(run);
    writeFileSync(join(copy, 'revisions/001/Naturals.tla'), '---- MODULE Naturals ----\n====');
    writeFileSync(join(copy, 'revisions/003/Desk.large.cfg'), config);
    writeFileSync(join(copy, 'gates/003.json'), '{"tier": "silver"}');
    const { specs, skipped } = await exportDatasets({ folders: [copy], out: primed() });
    expect(specs).toEqual({ bronze: 0, silver: 1, gold: 0, diamond: 1 });
    expect(skipped.map(({ reason }) => reason).join()).toMatch(/needs Naturals\.tla.*first configuration do not show/);
  });

  it('replaces an earlier file only when forced, and never with nothing', async () => {
    const again = primed();
    const mine = join(again, 'repair.jsonl');
    writeFileSync(mine, 'mine\n');
    await expect(exportDatasets({ folders: [run], out: again })).rejects.toThrow(/repair\.jsonl exists.*--force/);
    await expect(exportDatasets({ folders: [folderWith()], out: again, force: true })).rejects.toThrow('no spec');
    expect(readFileSync(mine, 'utf8')).toBe('mine\n');
    expect(existsSync(join(again, 'sft.jsonl'))).toBe(false);
    await exportDatasets({ folders: [run], out: again, force: true });
    expect(rowsIn(again, 'repair')).toHaveLength(3);
  });
});

it("pairs a comparison's tries with each other, and takes repairs only from rounds of one try", async () => {
  const recording = (...modules) => modules.map((tla) => JSON.stringify({ text: `Here.\n${reply(tla)}` })).join('\n');
  const folder = folderWith({
    'task.yaml': 'name: desk\ndescription: A desk lends a key.',
    'repair.jsonl': recording(unparsed, module),
    'best-of-n.jsonl': recording(`${unparsed}\nA second sample.`, unguarded),
  });
  const [comparison, out] = [join(folder, 'comparison'), join(folder, 'data')];
  await compare({
    tasks: await loadTasks(join(folder, 'task.yaml')),
    methods: ['repair', 'best-of-n'],
    models: [`replay/${folder}/{method}.jsonl`],
    samples: 2,
    out: comparison,
  });
  mkdirSync(join(comparison, 'tries/desk/other/bare-1'), { recursive: true });

  const report = await exportDatasets({ folders: [comparison], out });
  expect(report).toMatchObject({ specs: { bronze: 2, silver: 1, diamond: 1 }, graded: 3 });
  expect(report.skipped).toMatchObject([{ reason: expect.stringContaining('not finished') }]);
  expect(rowsIn(out, 'sft')[0].prompt[1].content).toContain('A desk lends a key.');
  expect(rowsIn(out, 'preference').at(-1)).toMatchObject({ chosen: assistant(module), rejected: assistant(unguarded) });
  expect(rowsIn(out, 'repair')).toMatchObject([
    { broken_origin: 'comparison/desk/repair-1/reply-1', origin: 'comparison/desk/repair-1/reply-2', reward: 1 },
  ]);
  const { files: strict } = await exportDatasets({ folders: [comparison], out, force: true, conforming: true });
  expect(Object.values(strict).map(({ rows }) => rows)).toEqual([0, 0, 0]);
});

it('pairs only within a task, in linear number, and takes no step down for a repair', () => {
  const drafts = (tier, count) =>
    Array.from({ length: count }, (_, index) => ({ module: `${tier} ${index}`, config: '', tier, fit: 'unmeasured' }));
  const [one, other] = corporaOf([
    { statement: 'one', drafts: [...drafts('diamond', 3), ...drafts('bronze', 5)] },
    { statement: 'other', drafts: drafts('gold', 2) },
  ]);
  const any = () => true;
  const pairs = preferenceRows(one, any);
  expect(pairs).toHaveLength(5);
  expect(new Set(pairs.flatMap(({ chosen, rejected }) => [chosen[0].content, rejected[0].content])).size).toBe(8);
  expect([...repairsOf(one, any), ...preferenceRows(other, any), ...sftRows(other, any)]).toEqual([]);
});

it('trusts no tier that a time limit decided', () => {
  const cutShort = (tier, verdict) => isSettled({ tier, timeouts: ['search'], configurations: [{ verdict }] });
  expect([cutShort('silver', 'bounded'), cutShort('gold', 'ok')]).toEqual([false, false]);
  expect([cutShort('silver', 'violation'), cutShort('diamond', 'ok')]).toEqual([true, true]);
});

it('refuses a path that is not there, and writes nothing', async () => {
  const cwd = folderWith();
  const { exitCode, stderr } = await tlafit(['export', 'rnus', '--out', 'data'], { cwd });
  expect([exitCode, stderr]).toEqual([2, 'tlafit: rnus does not exist']);
  expect(existsSync(join(cwd, 'data'))).toBe(false);
});
