import { describe, expect, it } from 'vitest';
import { call, deskFiles, journalOf, replaced, runScripted, writes } from '../support/scripted.ts';

const write = (path, content) => call('write', { path, content });
const counter = (last, ...more) =>
  [
    '---- MODULE Count ----',
    'EXTENDS Naturals',
    'VARIABLE n',
    'Init == n = 0',
    ...more,
    `Low == n < ${last}`,
    '====',
  ].join('\n');
const counting = (last, guards = '') => [
  write('Count.tla', counter(last, `Up == ${guards}n' = n + 1`, 'Next == Up')),
  write('Count.cfg', 'INIT Init NEXT Next INVARIANT Low CHECK_DEADLOCK FALSE'),
];

describe('a repeat', () => {
  const read = (more) => call('read', { path: 'src/desk/Desk.java', ...more });

  it('is scolded only when neither the files nor the input have changed', async () => {
    const { answers } = await runScripted([[read(), read(), write('notes.md', 'a'), read(), read({ from: 1 })]]);
    expect(answers('read').map((text) => text.includes('the very answer'))).toEqual([false, true, false, false]);
  });

  it('is no stall while it changes the files', async () => {
    const grow = [call('edit', { path: 'notes.md', old: 'a', new: 'ab' })];
    const { result } = await runScripted([[write('notes.md', 'a')], ...Array(10).fill(grow)]);
    expect(result).toMatchObject({ stop: 'recording', usage: { turns: 11 } });
  });
});

it('a configuration is named by its label, or in any other way in which it is printed', async () => {
  const names = ['three', 'Desk.three', 'Desk.three.cfg', 'spec/Desk.three.cfg'];
  const three = replaced(deskFiles()['Desk.cfg'], ['PROPERTY NoTheft', '']);
  const { answers } = await runScripted([
    [
      ...writes(deskFiles({ 'Desk.three.cfg': three })),
      ...[...names, 'Desk', 'tree', '../task.json'].map((config) => call('check', { config })),
      ...[names, ['four'], ['binding.yaml']].map((configs) => call('hunt', { configs, seconds: 20 })),
    ],
  ]);
  expect(answers('check')).toEqual([
    ...names.map(() => expect.stringContaining('Checked: TypeOK.')),
    expect.stringContaining('Checked: TypeOK, NoTheft.'),
    expect.stringMatching(/no configuration tree\. Did you mean three\?.*Desk\.cfg, Desk\.three\.cfg/),
    expect.stringContaining('leads outside'),
  ]);
  expect(answers('hunt')[0].match(/Desk\.three\.cfg, search: ok/g)).toHaveLength(1);
  expect(answers('hunt')[1]).toMatch(/no configuration four.*Desk\.cfg, Desk\.three\.cfg/);
  expect(answers('hunt')[2]).toContain('no traces');
});

it('conform foretells what the gate would hold against the binding', async () => {
  const files = deskFiles({
    'Desk.tla': [['Next == ', "Forget == loans' = 0 /\\ UNCHANGED holder\nNext == Forget \\/ "]],
    'binding.yaml': [[', loans: e.loans', '']],
  });
  const [answer] = (await runScripted([[...writes(files), call('conform', { strictness: true })]])).answers('conform');
  expect(answer).toContain('The gate will object: No event is bound to Forget.');
  expect(answer.match(/nothing compares.* loans/gi)).toHaveLength(1);
});

it('the model is not told of an exclusion that matches nothing', async () => {
  const said = [];
  const { out } = await runScripted(
    [[write('notes.md', '')]],
    { exclude: ['absent'] },
    { progress: (line) => said.push(line) },
  );
  expect(said).toContain('--exclude absent matches nothing');
  expect(journalOf(out).find(({ type }) => type === 'context').text).not.toContain('matches nothing');
});

describe("the model's tools", () => {
  const FLAG = /(^|[\s(`])--(?!algorithm)[a-z]|\btlafit [a-z]|\bjava -/;

  it('name no flag in a hint, and leave the text of a file as it is', async () => {
    const modules = [
      'EXTENDS TLAPS',
      'EXTENDS Elsewhere',
      'EXTENDS SequencesExt',
      '(* --algorithm A { { skip; } } *)\nDone == pc = 1',
      Array.from({ length: 12 }, (_, index) => `A${index} == b${index}`).join('\n'),
    ];
    const { answers } = await runScripted([
      modules.flatMap((body) => [write('M.tla', `---- MODULE M ----\n${body}\n====`), call('check')]),
      [
        call('grade'),
        call('check', { all: true }),
        write('notes.md', 'x (see --json)'),
        call('read', { path: 'spec/notes.md' }),
      ],
    ]);
    const [proofs, elsewhere, , plusCal, many, all] = answers('check');
    expect([proofs, elsewhere, plusCal, many, all, ...answers('grade')]).toEqual(
      [
        /proof system/,
        /Put Elsewhere\.tla/,
        /Init and Next in TLA\+/,
        /2 more problems.*`all`/,
        /b11/,
        /4 more.*`all`/,
      ].map((text) => expect.stringMatching(text)),
    );
    for (const text of [...answers('check'), ...answers('grade')]) expect(text).not.toMatch(FLAG);
    expect(answers('read')[0]).toContain('x (see --json)');
  });

  it('show all of a long counterexample, and every guard and mutant', async () => {
    const guards = Array.from({ length: 10 }, (_, index) => `n < ${100 + index} /\\ `).join('');
    const { answers } = await runScripted([
      [...counting(40, 'n < 40 /\\ '), call('check'), call('check', { all: true }), call('grade', { all: true })],
      [call('hunt', { configs: ['Count'], seconds: 20 })],
      [...counting(9, `n < 2 /\\ ${guards}`), call('grade'), call('grade', { all: true })],
    ]);
    expect(answers('check')[0]).toMatch(/11 steps left out.*`all`/);
    for (const text of [answers('check')[1], answers('grade')[0], answers('hunt')[0]]) expect(text).toContain('15. Up');
    expect(answers('grade')[1]).toMatch(/\d more.*`all`/);
    expect(answers('grade')[2]).toMatch(/Guards that can[\s\S]*n < 109[\s\S]*Mutated actions.*\n.* -> /);
    for (const text of ['check', 'grade', 'hunt'].flatMap(answers)) expect(text).not.toMatch(FLAG);
  });
});

it('the run tool has what setup fetched, and no probes', async () => {
  const files = deskFiles({ 'probes.yaml': [['\nrun:', '\nsetup: echo fetched > dep.txt\nsteer:\nrun:']] });
  const look = call('run', { command: 'cat dep.txt; grep -ril tlafit src' });
  const { answers } = await runScripted([[...writes(files), look, call('trace', { seeds: 1 }), look]]);
  expect(answers('run')).toEqual([expect.stringContaining('No such file'), 'exit code 1\nfetched\n']);
});
