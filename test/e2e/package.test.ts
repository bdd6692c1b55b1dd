import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { folderWith } from '../support/folders.ts';

const LIBRARY_USE = `
import { check, conform, grade, run, survey } from 'tlafit';
const report = await grade({ spec: process.argv[2] });
console.log(JSON.stringify({ kinds: [check, conform, run, survey].map((f) => typeof f), syntax: report.scores.syntax }));
`;

it('installed from a git URL, which packs it, the demo and the library work outside the checkout', async () => {
  const folder = folderWith({
    'Half.tla': '---- MODULE Half ----\nGood == 1\nBad == 1 +\n====\n',
    'use.mjs': LIBRARY_USE,
  });
  const inFolder = execa({ cwd: folder });
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  await inFolder('npm', ['install', '--prefer-offline', `git+file://${packageRoot}`]);

  const { stdout, stderr } = await inFolder(join(folder, 'node_modules/.bin/tlafit'), ['demo', '--json']);
  expect(stderr).toContain('turns are recorded');
  expect(JSON.parse(stdout)).toMatchObject({ outcome: 'validated', tier: 'diamond' });
  expect(existsSync(join(folder, 'runs', readdirSync(join(folder, 'runs'))[0], 'report.html'))).toBe(true);

  const used = await inFolder(process.execPath, ['use.mjs', 'Half.tla']);
  expect(JSON.parse(used.stdout)).toEqual({ kinds: Array(4).fill('function'), syntax: 0.25 });
});
