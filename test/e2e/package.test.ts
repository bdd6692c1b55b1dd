import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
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

/** Packs the working tree as npm packs a clone: from the files that git does not ignore, so with no build to start from. */
async function pack(into) {
  const clone = folderWith();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: packageRoot,
  });
  for (const file of stdout.split('\0').filter((file) => file && existsSync(join(packageRoot, file)))) {
    cpSync(join(packageRoot, file), join(clone, file));
  }
  symlinkSync(join(packageRoot, 'node_modules'), join(clone, 'node_modules'));
  const packed = await execa('npm', ['pack', '--json', '--pack-destination', into], { cwd: clone });
  const [{ filename, files }] = JSON.parse(packed.stdout);
  // The declaration of an inferred type can grow to tens of megabytes, and slows every build.
  expect(files.filter(({ path, size }) => path.endsWith('.d.ts') && size > 500_000)).toEqual([]);
  return join(into, filename);
}

it('packed and installed, the demo and the library work outside the checkout', async () => {
  const folder = folderWith({
    'Half.tla': '---- MODULE Half ----\nGood == 1\nBad == 1 +\n====\n',
    'use.mjs': LIBRARY_USE,
    'package.json': '{ "private": true }',
  });
  const inFolder = execa({ cwd: folder });
  await inFolder('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', await pack(folderWith())]);

  const { stdout, stderr } = await inFolder(join(folder, 'node_modules/.bin/tlafit'), ['demo', '--json']);
  expect(stderr).toContain('turns are recorded');
  expect(JSON.parse(stdout)).toMatchObject({ outcome: 'validated', tier: 'diamond' });
  expect(existsSync(join(folder, 'runs', readdirSync(join(folder, 'runs'))[0], 'report.html'))).toBe(true);

  const used = await inFolder(process.execPath, ['use.mjs', 'Half.tla']);
  expect(JSON.parse(used.stdout)).toEqual({ kinds: Array(4).fill('function'), syntax: 0.25 });
});
