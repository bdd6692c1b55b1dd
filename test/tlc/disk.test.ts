import { writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { keepWhole, tlaCache } from '../../tools/tlc/cache.ts';
import { tlcVersion } from '../../tools/tlc/toolchain.ts';
import { cliArgs } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { COUNTER, RELATION, specIn, tla } from '../support/specs.ts';

it('a cached file that is damaged is made again, and a whole one is not', async () => {
  vi.stubEnv('TLAFIT_CACHE', folderWith());
  onTestFinished(() => vi.unstubAllEnvs());
  let made = 0;
  const use = () => keepWhole('a', [tlaCache('a')], async () => writeFileSync(tlaCache('a'), `made ${++made}`));
  await Promise.all([use(), use()]);
  await use();
  writeFileSync(tlaCache('a'), 'made ?');
  await use();
  expect(made).toBe(2);
});

describe.runIf(process.platform === 'linux')('a disk', () => {
  needs('bwrap');
  const checkWith = (mounts, env, lines = COUNTER) => {
    const check = [...cliArgs, 'check', specIn({ 'M.tla': tla(lines), 'M.cfg': RELATION }), '--no-sandbox'];
    return execa('bwrap', ['--dev-bind', '/', '/', ...mounts, process.execPath, ...check], { env, reject: false });
  };

  it.each([folderWith(), '/proc/none/cache'])('that takes no cache is named at once: %#', async (cache) => {
    const mounts = cache.startsWith('/proc') ? [] : ['--ro-bind', cache, cache];
    expect(await checkWith(mounts, { TLAFIT_CACHE: cache })).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/cache cannot be written.*TLAFIT_CACHE/),
    });
  });

  it('that fills up is not blamed on the spec', async () => {
    await tlcVersion();
    const small = folderWith();
    const wide = ['VARIABLE x', 'Init == x \\in (1..100000) \\X {[n \\in 1..20 |-> n]}', "Next == x' = x"];
    expect(await checkWith(['--size', '1500000', '--tmpfs', small], { TMPDIR: small }, wide)).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining('The disk is full'),
    });
  });
});
