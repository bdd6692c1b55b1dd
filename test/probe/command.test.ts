import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { java } from '../support/jdk.ts';

const SOURCE = 'class Seed { public static void main(String[] args) {} }\n';
const probes = (name) => `version: 1
run: ${java} Seed.java $TLAFIT_SEED
probes:
  - { event: Start, file: Seed.java, in: ${name}, at: entry, fields: { seed: 'args[0]' } }
`;

function traceWith(probesText, ...flags) {
  const folder = folderWith({ 'my repo/Seed.java': SOURCE, 'spec/probes.yaml': probesText });
  return tlafit(['trace', 'spec', '--repo', 'my repo', '--out', 'out', ...flags], { cwd: folder }).then((result) => ({
    ...result,
    read: (path) => readFileSync(join(folder, path), 'utf8'),
  }));
}

it('writes a trace for each seed and the patch, and leaves the repository as it was', async () => {
  const { exitCode, stdout, read } = await traceWith(probes('main'), '--seeds', '1', '--first-seed', '7', '--json');
  expect([exitCode, JSON.parse(stdout).counts]).toEqual([0, { Start: 1 }]);
  expect(read('out/seed-7.ndjson')).toBe('{"event":"Start","seq":1,"probe":"Start@0","seed":"7"}\n');
  expect(read('out/instrumentation.patch')).toContain('+++ b/Seed.java');
  expect(read('my repo/Seed.java')).toBe(SOURCE);
});

it('says with --switches how many changes the build holds', async () => {
  const { stdout } = await traceWith(probes('main'), '--seeds', '1', '--switches');
  expect(stdout).toContain('The build holds 0 changes to the code');
});

it('names a probe that has lost its place, with exit code 2', async () => {
  const { exitCode, stdout } = await traceWith(probes('mian'));
  expect(exitCode).toBe(2);
  expect(stdout).toMatch(/Start@0 \(Seed\.java\): no function `mian`.* Did you mean main\?/);
});

it("does not build someone else's code on a machine without a sandbox", async () => {
  const folder = folderWith({ 'spec/probes.yaml': probes('main') });
  const args = ['trace', 'spec', '--repo', `file://${folder}`, '--out', 'out'];
  const { exitCode, stderr } = await tlafit(args, { cwd: folder, env: { PATH: folder } });
  expect(exitCode).toBe(2);
  expect(stderr).toContain('Pass --no-sandbox if you trust it');
});
