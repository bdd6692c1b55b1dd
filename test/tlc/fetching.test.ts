import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { strToU8, zipSync } from 'fflate';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { check } from '../../tools/search/check.ts';
import { communityFolder } from '../../tools/tlc/community.ts';
import { fetchJar } from '../../tools/tlc/jar.ts';
import { renderSetup, setup } from '../../tools/tlc/setup.ts';
import { folderWith } from '../support/folders.ts';
import { specIn, tla } from '../support/specs.ts';

afterEach(() => vi.unstubAllEnvs());

function useEmptyCache() {
  const cache = folderWith();
  vi.stubEnv('TLAFIT_CACHE', cache);
  return join(cache, 'tla');
}

describe('the jar', () => {
  const JAR = 'the bytes of a jar';

  /** Serves the jar at /jar through a redirect, as GitHub does, and other bytes at /tampered. */
  async function releases() {
    const requests = [];
    const server = createServer(({ url }, response) => {
      requests.push(url);
      if (url === '/jar') response.writeHead(302, { location: '/asset' }).end();
      else if (url === '/missing') response.writeHead(404).end();
      else response.end(url === '/asset' ? JAR : 'other bytes');
    }).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const sha256 = createHash('sha256').update(JAR).digest('base64');
    return {
      requests,
      at: (path) => ({ file: 'tools.jar', sha256, url: `http://127.0.0.1:${server.address().port}${path}` }),
    };
  }

  it('is downloaded once when several processes want it at the same time', async () => {
    const cache = useEmptyCache();
    const { requests, at } = await releases();
    const script = `
      const { fetchJar } = await import(${JSON.stringify(join(packageRoot, 'tools/tlc/jar.ts'))});
      console.log(await fetchJar(${JSON.stringify([at('/jar')])}, {}));`;
    const fetchElsewhere = async () =>
      (await execa(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script])).stdout;
    const paths = await Promise.all([
      fetchElsewhere(),
      fetchElsewhere(),
      fetchJar([at('/jar')], {}),
      fetchJar([at('/jar')], {}),
    ]);
    expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual([JAR, JAR, JAR, JAR]);
    expect([requests, readdirSync(cache)]).toEqual([['/jar', '/asset'], ['tools.jar']]);
  });

  it('comes from the next source when one fails, and again when the cached one is damaged', async () => {
    useEmptyCache();
    const { at } = await releases();
    const path = await fetchJar([at('/missing'), at('/tampered'), at('/jar')], {});
    writeFileSync(path, 'cut sho');
    expect(readFileSync(await fetchJar([at('/jar')], {}), 'utf8')).toBe(JAR);
  });

  it('is refused with a wrong hash, and the error says what to do without Maven', async () => {
    const cache = useEmptyCache();
    vi.stubEnv('PATH', folderWith());
    const { at } = await releases();
    await expect(
      fetchJar([at('/tampered'), { file: 'x.jar', sha256: '', artifact: 'a:x:1' }], {}),
    ).rejects.toMatchObject({
      name: 'EnvironmentError',
      message: expect.stringMatching(/pinned SHA-256[\s\S]*mvn is not installed[\s\S]*--tla2tools/),
    });
    expect(readdirSync(cache)).toEqual([]);
  });
});

describe('libraries', () => {
  const LIBRARY = tla(['Seven == 7'], { name: 'Numbers' });
  const using = (extend, assumption) => specIn({ 'M.tla': tla([`ASSUME ${assumption}`], { extend }), 'M.cfg': '' });

  it('come from a folder or a jar', async () => {
    const folder = folderWith({ 'Numbers.tla': LIBRARY, 'lib.jar': zipSync({ 'Numbers.tla': strToU8(LIBRARY) }) });
    const spec = using('Numbers', 'Seven = 7');
    expect((await check({ spec })).diagnostics).toMatchObject([{ line: 2, hint: expect.stringContaining('--lib') }]);
    expect((await check({ spec }, { lib: [folder] })).verdict).toBe('ok');
    expect((await check({ spec }, { lib: [join(folder, 'lib.jar')] })).verdict).toBe('ok');
  });

  it('behave as their Java overrides do, or are reported as lacking them', async () => {
    // Stand-ins for the Community Modules, whose TLA+ passes the folded value last.
    const folds = ['FoldBag(op(_, _), base, B) ==', '    op(CHOOSE x \\in DOMAIN B : TRUE, base)'];
    const folded = 'FoldBag(LAMBDA sum, text : sum + Len(text), 0, "a" :> 2 @@ "bcd" :> 1) = 5';
    const lib = folderWith({
      'SequencesExt.tla': tla(['SetToSeq(S) == <<>>'], { name: 'SequencesExt' }),
      'tlc2/overrides/SequencesExt.java': '',
      'BagsExt.tla': tla(folds, { name: 'BagsExt' }),
      'CSV.tla': tla([], { name: 'CSV' }),
      'tlc2/overrides/BagsExt.java': '',
      'tlc2/overrides/CSV.java': '',
    });
    const report = await check(
      { spec: using('BagsExt, SequencesExt, CSV', `${folded} /\\ SetToSeq(1..20) = [n \\in 1..20 |-> n]`) },
      { lib: [lib] },
    );
    expect(report).toMatchObject({ verdict: 'ok', warnings: [expect.stringMatching(/^CSV does its work in Java/)] });
  });

  it('are not cloned from GitHub on a machine that reaches only registries', async () => {
    const cache = useEmptyCache();
    vi.stubEnv('TLAFIT_TLC_SOURCE', 'registry');
    await expect(communityFolder({})).rejects.toThrow(/rules out a clone[\s\S]*--lib/);
    expect(existsSync(cache)).toBe(false);
  });

  it('are cloned at the pinned commit, or the error names --lib', async () => {
    useEmptyCache();
    const url = folderWith({ 'modules/Numbers.tla': LIBRARY });
    const git = (...args) =>
      execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.org', '-c', 'commit.gpgsign=false', ...args], {
        cwd: url,
      });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'pinned']]) await git(...args);
    const commit = (await git('rev-parse', 'HEAD')).stdout;
    writeFileSync(join(url, 'modules/Numbers.tla'), 'later');
    await git('commit', '-am', 'later');

    await expect(communityFolder({}, { url: join(url, 'gone'), commit })).rejects.toThrow(
      /could not be cloned[\s\S]*--lib/,
    );
    expect(readFileSync(join(await communityFolder({}, { url, commit }), 'Numbers.tla'), 'utf8')).toBe(LIBRARY);
  });
});

describe('setup', () => {
  it('finds what is required', async () => {
    const report = await setup({});
    expect(report.ready).toBe(true);
    expect(renderSetup(report)).toMatch(/^TLC +\d.*\.jar$/m);
  });

  it('gives the command that installs each missing program', async () => {
    useEmptyCache();
    vi.stubEnv('PATH', folderWith());
    const report = await setup({});
    expect([report.ready, report.items.filter(({ found }) => found)]).toEqual([false, []]);
    expect(renderSetup(report)).toMatch(/Missing: JDK[\s\S]*Missing: git.*\n.*\n.* install git[\s\S]*Optional: Go/);
  });
});
