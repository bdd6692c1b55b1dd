import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { tlafit } from '../../support/cli.ts';
import { fixture, folderWith } from '../../support/folders.ts';

it('surveys a URL at a ref, without the excluded paths', async () => {
  const node = readFileSync(fixture('survey/node.go'), 'utf8');
  const repo = folderWith({ 'old.go': node, 'private/node.go': node });
  const git = (...args) =>
    execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: repo });
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'First');
  await git('tag', 'v1');
  rmSync(join(repo, 'old.go'));
  await git('commit', '-am', 'Second');

  const args = ['survey', pathToFileURL(repo).href, '--ref', 'v1', '--exclude', 'private', '--json'];
  const { stdout, exitCode } = await tlafit(args, { env: { TLAFIT_CACHE: folderWith() } });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).files.map(({ path }) => path)).toEqual(['old.go']);
});

it('exits with 2 and one line for a folder without supported code', async () => {
  const { stderr, exitCode } = await tlafit(['survey', folderWith({ 'main.rb': 'puts 1' })]);
  expect(exitCode).toBe(2);
  expect(stderr).toBe(
    'tlafit: The repository has no Go, Java, Rust, C, C++, Python, JavaScript or TypeScript code. tlafit cannot probe Ruby (1 file). To model that code, have it log its steps, and give the logs with --traces',
  );
});
