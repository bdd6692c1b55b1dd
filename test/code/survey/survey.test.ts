import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../tools/base/errors.ts';
import { estimateTokens } from '../../../tools/base/text.ts';
import { renderSurvey } from '../../../tools/code/survey/render.ts';
import { survey, surveyFile } from '../../../tools/code/survey/survey.ts';
import { surveyReportSchema } from '../../../tools/code/survey/survey-schema.ts';
import { fixture, folderWith } from '../../support/folders.ts';

const node = readFileSync(fixture('survey/node.go'), 'utf8');
const plain = 'package p\nfunc Sum(a, b int) int { return a + b }\n';
const surveyOf = (files, input = {}) => survey({ root: folderWith(files), ...input });
const pathsOf = (report) => report.files.map(({ path }) => path);

describe('one file', () => {
  it.each(['node.go', 'Node.java', 'node.rs', 'node.c', 'node.cpp', 'node.py'])(
    'reads the node in %s',
    async (path) => {
      const { state, handlers } = await surveyFile(fixture('survey'), path);
      const byName = Object.fromEntries(
        handlers.map((handler) => [handler.name.toLowerCase().split('.').at(-1), handler]),
      );

      // The name is set once, and the reply is a local.
      expect(state.map(({ name }) => name).sort()).toEqual(['term', 'ticks', 'votes']);
      expect(Object.keys(byName).sort()).toEqual(['adopt', 'handle', 'tick']);
      expect(byName.handle).toMatchObject({
        writes: ['votes'],
        calls: ['adopt'],
        indirectWrites: ['term'],
        cases: [expect.stringMatching(/vote$/i), expect.stringMatching(/heartbeat$/i)],
        marks: ['lock', 'send'],
      });
    },
  );

  it('gives declarations and line ranges', async () => {
    const { state, handlers } = await surveyFile(fixture('survey'), 'node.go');
    expect(state).toContainEqual({ name: 'votes', type: 'map[int]bool', line: 6, writers: 1 });
    expect(handlers[0]).toMatchObject({ name: 'Node.Handle', startLine: 17, endLine: 29 });
  });

  it('refuses another language, and a path outside the root', async () => {
    await expect(surveyFile(fixture('survey'), 'notes.md')).rejects.toThrow('is not a Go, Java');
    await expect(surveyFile(fixture('election'), '../survey/node.go')).rejects.toThrow('leads outside');
  });
});

describe('ranking', () => {
  it('puts protocol code above a longer file that only sets fields', async () => {
    const setters = Array.from({ length: 60 }, (_, n) => `func (c *Config) Set${n}(v int) { c.f${n} = v }`);
    const report = await surveyOf({ 'a.go': plain, 'config.go': `package p\n${setters.join('\n')}`, 'z.go': node });
    expect(pathsOf(surveyReportSchema.parse(report))).toEqual(['z.go', 'config.go', 'a.go']);
    expect(report.files[0].reasons).toContain('2 cases on a message or a role');
  });

  it('prefers, of two alike, the one that protocol code uses', async () => {
    const store = (type) => `package p\ntype ${type} struct{ n int }\nfunc (s *${type}) Bump${type}() { s.n++ }`;
    const user = `${node}\nvar store Zeta`;
    expect(pathsOf(await surveyOf({ 'a.go': store('Alpha'), 'z.go': store('Zeta'), 'node.go': user }))).toEqual([
      'node.go',
      'z.go',
      'a.go',
    ]);
  });

  it('ranks samples lower, but not a Java package named example', async () => {
    const java = readFileSync(fixture('survey/Node.java'), 'utf8');
    const report = await surveyOf({ 'examples/Node.java': java, 'src/com/example/build/Node.java': java });
    expect(pathsOf(report)).toEqual(['src/com/example/build/Node.java', 'examples/Node.java']);
  });

  it.each([
    ['the elections', 'package p\nfunc (e *E) startElection() { e.round++ }', 'b.go'],
    ['spinlocks', 'package p\ntype SpinLock struct{}', 'b.go'],
    ['spinlock', plain, 'spin.go'],
    ['größe', `${plain}// Größe`, 'b.go'],
  ])('lifts the file that is about "%s"', async (focus, text, path) => {
    const files = { 'node.go': `${node}// selection`, [path]: text };
    expect(pathsOf(await surveyOf(files))[0]).toBe('node.go');
    expect(pathsOf(await surveyOf(files, { focus }))[0]).toBe(path);
  });

  it('puts a file first that the focus names, however little it holds', async () => {
    const files = { 'a/node.go': node, 'b/ode.go': 'package b', 'c/ode.go': 'package c' };
    const focus = 'votes and terms of a node (./b/ode.go).';
    expect(pathsOf(await surveyOf(files, { focus }))).toEqual(['b/ode.go', 'a/node.go', 'c/ode.go']);
  });

  it('finds a word whose stem changes with its ending', async () => {
    const files = { 'node.go': `${node}// cancel by priority, and keep entries` };
    expect((await surveyOf(files, { focus: 'cancelling priorities, an entry' })).unmatchedFocus).toEqual([]);
  });

  it('says which words of the focus match nothing', async () => {
    const report = await surveyOf({ 'node.go': node }, { focus: 'votes (and gossip*)' });
    expect(report.unmatchedFocus).toEqual(['gossip']);
    expect(renderSurvey(report)).toContain('No ranked file mentions gossip');
  });
});

describe('choice of files', () => {
  it('leaves out tests, generated and vendored code, and counts them', async () => {
    const report = await surveyOf({
      'my code/contest é.go': `\uFEFF${node.replaceAll('\n', '\r\n')}`,
      'node_test.go': node,
      'src/test/java/Helper.java': '',
      'NodeTest.java': '',
      'wire.pb.go': node,
      'table.go': `// Code generated by stringer. DO NOT EDIT.\n${node}`,
      'vendor/x/node.go': node,
    });
    expect(pathsOf(report)).toEqual(['my code/contest é.go']);
    expect(report.leftOut).toEqual({ test: 3, generated: 2, vendored: 1 });
  });

  it('follows no symbolic link', async () => {
    const [root, outside] = [folderWith({ 'a.go': plain }), folderWith({ 'node.go': node })];
    symlinkSync(outside, join(root, 'folder'));
    symlinkSync(join(outside, 'node.go'), join(root, 'file.go'));
    expect(pathsOf(await survey({ root }))).toEqual(['a.go']);
  });

  it('skips a huge file visibly', async () => {
    const report = await surveyOf({ 'a.go': plain, 'huge.go': node.repeat(3000) });
    expect(pathsOf(report)).toEqual(['a.go']);
    expect(renderSurvey(report)).toContain('Skipped: huge.go (over the limit of 1 MiB).');
  });

  it('refuses a repository without supported code', async () => {
    await expect(surveyOf({ 'main.rb': '' })).rejects.toThrow(InputError);
    await expect(surveyOf({ 'a_test.go': node })).rejects.toThrow('or TypeScript code besides 1 test file');
    await expect(survey({ root: fixture('survey/node.go') })).rejects.toThrow('is not a folder');
  });

  it('stops when its signal does', async () => {
    await expect(survey({ root: fixture('survey') }, { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
  });
});

describe('token budget', () => {
  it.each([150, 400, 550])('fits %i tokens and accounts for what it cut', async (tokens) => {
    const report = await survey({ root: fixture('survey'), tokens });
    expect(estimateTokens(renderSurvey(report))).toBeLessThanOrEqual(tokens);
    expect(report.files.some(({ omitted }) => omitted.handlers > 0)).toBe(true);
    for (const { handlers, omitted } of report.files) expect(handlers.length + omitted.handlers).toBe(3);
  });

  it('keeps the best file under any budget, and no more files than asked', async () => {
    expect((await survey({ root: fixture('survey'), tokens: 1 })).files).toHaveLength(1);
    expect((await survey({ root: fixture('survey'), top: 2 })).files).toHaveLength(2);
  });
});

it('in a very large repository, parses the files that have words of protocols or of the focus', async () => {
  const plain = Array.from({ length: 1600 }, (_, n) => [`a/f${n}.go`, `package a\nfunc F${n}() {}`]);
  const root = folderWith({
    ...Object.fromEntries(plain),
    'z/vote.go': 'package z\ntype N struct{ term int }\nfunc (n *N) Vote() { n.term++; n.send(leader) }',
    'z/x.go': 'package z\nfunc Bake() {}',
  });
  const { files, ranked, unparsed } = await survey({ root, focus: 'bake', top: 2 });
  expect([files.map(({ path }) => path).sort(), ranked, unparsed]).toEqual([['z/vote.go', 'z/x.go'], 1500, 102]);
});
