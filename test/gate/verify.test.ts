import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '@rgrove/parse-xml';
import { describe, expect, it } from 'vitest';
import { renderVerify } from '../../tools/gate/render.ts';
import { verify as verifyHere } from '../../tools/gate/verify.ts';
import { tlafit } from '../support/cli.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { deskFiles, deskRepo, replaced } from '../support/scripted.ts';

const desk = readFileSync(join(deskRepo, 'src/desk/Desk.java'), 'utf8');
const changed = (...pairs) => folderWith({ 'src/desk/Desk.java': replaced(desk, ...pairs) });
const verify = (spec, ...flags) => tlafit(['verify', spec, '--runs', '1', '--seed', '1', ...flags]);

describe('verify', () => {
  it('passes every row for code that fits', async () => {
    const { exitCode, stdout } = await verify(fixture('gate/spec'), '--repo', deskRepo, '--json');
    const rows = Object.entries(JSON.parse(stdout).gate).map(([name, { passed }]) => passed && name);
    expect(rows).toEqual([
      'syntax',
      'runtime',
      'sameModel',
      'conformance',
      'coverage',
      'strictness',
      'tightness',
      'invariants',
    ]);
    expect(exitCode).toBe(0);
  });

  it('names the action that no longer matches, in JUnit XML too', async () => {
    const junit = join(folderWith(), 'out/gate.xml');
    const repo = changed(['holder != guest', 'holder == 0']);
    const { exitCode, stdout } = await verify(fixture('gate/spec'), '--repo', repo, '--junit', junit);
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/GiveBack does not match \d+ events \(disabled\)/);
    const suite = parseXml(readFileSync(junit, 'utf8')).root.children.find(({ name }) => name === 'testsuite');
    const row = suite.children.find(({ attributes }) => attributes?.name === 'conformance');
    expect(row.children.find(({ name }) => name === 'failure').attributes.message).toContain('GiveBack');
  });

  it('names the probe that no longer finds its place, and the files that changed', async () => {
    const source = { origin: changed(['giveBack', 'handIn']), files: { 'src/desk/Desk.java': 'an older hash' } };
    const specFolder = folderWith({ ...deskFiles(), 'source.json': JSON.stringify(source) });
    const report = await verifyHere({ specFolder, seed: 1, traces: 1 });
    expect(report.verdict).toBe('failed');
    expect(renderVerify(report)).toContain('Changed since the spec was fitted: src/desk/Desk.java');
    expect(renderVerify(report)).toMatch(/GiveBack@1.*giveBack/);
  });

  it('fails when the driver crashes, though the trace up to then matches', async () => {
    const repo = changed(['loans++;', 'loans++; if (loans > 40) { System.exit(3); }']);
    const report = await verifyHere({ specFolder: fixture('gate/spec'), repo, seed: 1, traces: 1 });
    expect(report.verdict).toBe('failed');
    expect(renderVerify(report)).toMatch(/the driver failed/);
  });

  it('refuses a folder that is no spec folder, or names no code', async () => {
    expect(await verify(folderWith())).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('has no binding.yaml'),
    });
    expect(await verify(fixture('gate/spec'))).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--repo'),
    });
  });
});
