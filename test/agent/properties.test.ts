import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProperties } from '../../agent/task/properties.ts';
import { folderWith } from '../support/folders.ts';

const load = (name, text) => loadProperties(join(folderWith({ [name]: text }), name));

describe('properties in words', () => {
  test('one a line, named or not, as Windows saves them', async () => {
    const text =
      '\uFEFFOneLeader: at most one leader\r\n  per term\r\n\r\nterms never go down\r\nDone (liveness): it ends';
    expect(await load('my rules.txt', text)).toEqual([
      { name: 'OneLeader', text: 'at most one leader per term' },
      { name: 'TermsNeverGoDown', text: 'terms never go down' },
      { name: 'Done', kind: 'liveness', text: 'it ends' },
    ]);
  });

  test('Markdown lists, tables and code', async () => {
    const text = [
      '# Rules\n\nIn every term:\n\n- **OneLeader**: at most\n  one leader\n- [ ] a vote is cast once\n',
      '| Name | Meaning |\n| --- | --- |\n| Durable | commits stay |\n',
      '```tla\nBounded == x < 3\n```',
    ].join('\n');
    expect(await load('rules.md', text)).toEqual([
      { name: 'OneLeader', text: 'In every term: at most one leader' },
      { name: 'AVoteIsCastOnce', text: 'In every term: a vote is cast once' },
      { name: 'Durable', text: 'commits stay' },
      { name: 'Bounded', tla: 'Bounded == x < 3' },
    ]);
  });

  test('every name is a unique identifier', async () => {
    const properties = await load('p.txt', 'Safe: a\nSafe: b\nNext: c\nSécurité: d\n只有一个领导者\n2 > 1\nWF_x: e');
    expect(properties.map(({ name }) => name)).toEqual([
      'Safe',
      'Safe2',
      'Next2',
      'Securite',
      'Property',
      'Property2',
      'WFX',
    ]);
  });

  test('an empty file is refused', async () => {
    await expect(load('p.md', '# Nothing yet\n')).rejects.toThrow('holds no properties');
  });
});

describe('properties in TLA+', () => {
  const definitions = 'Up == {n \\in Node : up[n]}\n\\* Someone is up.\nAlive == Up # {}\nCalm ==\n  /\\ a\n  /\\ b\n';

  test.each([
    ['P.tla', `---- MODULE P ----\nEXTENDS Naturals\n${definitions}====\n`],
    ['p.txt', definitions],
  ])('%s: a helper goes with its user', async (name, text) => {
    expect(await load(name, text)).toEqual([
      { name: 'Alive', text: 'Someone is up.', tla: 'Up == {n \\in Node : up[n]}\nAlive == Up # {}' },
      { name: 'Calm', tla: 'Calm ==\n  /\\ a\n  /\\ b' },
    ]);
  });

  test('what would be lost is refused', async () => {
    await expect(load('P.tla', 'A == x > 0\nB == x = 1;\n')).rejects.toThrow(/not valid TLA\+.*B == x = 1;/);
    await expect(load('P.tla', 'A == x > 0\nTHEOREM Spec => [](x < 9)\n')).rejects.toThrow('THEOREM');
  });
});

describe('properties in YAML', () => {
  test('short and long forms', async () => {
    const text = 'safety:\n  - no two leaders\n  - Kept: commits stay\nproperties:\n  - { tla: "Low == x < 3" }\n';
    expect(await load('p.yaml', text)).toEqual([
      { name: 'NoTwoLeaders', kind: 'safety', text: 'no two leaders' },
      { name: 'Kept', kind: 'safety', text: 'commits stay' },
      { name: 'Low', tla: 'Low == x < 3' },
    ]);
  });

  test('a formula is named after its last definition, and not after one in a comment or a LET', async () => {
    const formulas = ['Low == x < 3\n(*\nOld == x < 2\n*)', 'Half == 2\nEven == LET\nrest == x % Half IN rest = 0'];
    const properties = await load('p.json', JSON.stringify(formulas.map((tla) => ({ tla }))));
    expect(properties.map(({ name }) => name)).toEqual(['Low', 'Even']);
  });

  test('an entry that says nothing is refused', async () => {
    await expect(load('p.yaml', '- name: A\n  txet: oops\n')).rejects.toThrow('needs `text`');
  });

  const tasks = join(process.env.TLAFIT_TEST_DATA ?? '', 'sysmobench/tasks');
  test.skipIf(!process.env.TLAFIT_TEST_DATA)("SysMoBench's files load whole", async () => {
    for (const task of readdirSync(tasks)) {
      const file = join(tasks, task, 'invariants.yaml');
      const names = [...readFileSync(file, 'utf8').matchAll(/- name: "(\w+)"/g)].map(([, name]) => name);
      const properties = await loadProperties(file);
      expect(properties.map(({ name }) => name)).toEqual(names);
      expect(properties.filter(({ kind, text, example }) => !(kind && text && example))).toEqual([]);
    }
  });
});

test('a kind may have a capital', async () => {
  expect(await load('p.yaml', '- { name: A, kind: Safety, text: a }')).toEqual([
    { name: 'A', kind: 'safety', text: 'a' },
  ]);
});

test.each([
  ['UTF-16', Buffer.from('\uFEFFA: it ends', 'utf16le')],
  ['UTF-16 with no mark', Buffer.from('A: it ends', 'utf16le')],
  ['Latin-1', Buffer.from('A: café', 'latin1')],
])('a file in %s is refused', (_, bytes) =>
  expect(load('p.txt', bytes)).rejects.toThrow(/p\.txt is not UTF-8.*UTF-16/),
);
