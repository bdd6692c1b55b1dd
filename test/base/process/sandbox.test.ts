import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { sandboxProblem } from '../../../tools/base/process/sandbox.ts';
import { folderWith } from '../../support/folders.ts';
import { needs } from '../../support/needs.ts';
import { confinedShell, needsSandbox, serve } from './support.ts';

const HOME_FILES = {
  '.ssh/id_test': 'fake-secret',
  '.netrc': 'fake-secret',
  '.local/share/keyrings/login': 'fake-secret',
  'projects/shop/.env': 'fake-secret',
  '.cargo/credentials.toml': 'token = "fake-secret"',
  '.cargo/config.toml': '[registries.corp]\nindex = "sparse+https://cargo.invalid/"\ntoken = "fake-secret"\n',
  '.gradle/gradle.properties': 'mirror=https://gradle.invalid\nrepoPassword=fake-secret\n',
  '.config/go/env': 'GOPROXY=https://me:fake-secret@go.invalid\n',
  '.m2/settings.xml': `<settings><servers><server><password>fake-secret</password></server></servers>
    <mirrors><mirror><url>https://maven.invalid</url></mirror></mirrors></settings>`,
  '.m2/repository/own.jar': 'original',
  '.cache/tlafit/tla/tools.jar': 'original',
  '.cache/tlafit/repos/shop.git/HEAD': 'fake-secret',
  '.sdkman/candidates/tool/1.0/data': 'from sdkman',
  'unpacked/go/bin/go': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../VERSION"',
  'unpacked/go/VERSION': 'from an archive',
  '.local/bin/mvn': '#!/bin/sh\n',
};

const read = (...path) => readFileSync(join(...path), 'utf8');

describe('a confined process', () => {
  needsSandbox();
  let home = '';
  beforeEach(() => {
    home = folderWith(HOME_FILES);
    chmodSync(join(home, 'unpacked/go/bin/go'), 0o755);
    chmodSync(join(home, '.local/bin/mvn'), 0o755);
    symlinkSync(join(home, 'unpacked/go/bin/go'), join(home, '.local/bin/go'));
    vi.stubEnv('HOME', home);
    vi.stubEnv('PATH', `${home}/.local/bin:${home}:${process.env.PATH}`);
    vi.stubEnv('TLAFIT_CACHE', join(home, '.cache/tlafit'));
    for (const name of ['CARGO_HOME', 'GRADLE_USER_HOME', 'XDG_CONFIG_HOME', 'GOENV']) vi.stubEnv(name, undefined);
  });

  test('writes to its own folder and to no other', async () => {
    const [cwd, other] = [folderWith({ 'kept/a': 'original' }), folderWith({ a: 'original' })];
    const script = `echo new >made; echo new >kept/a; echo new >${other}/a; echo new >~/.netrc; mktemp && echo done`;
    const { output } = await confinedShell(script, { cwd, readable: [other, join(cwd, 'kept')] });
    expect(output).toContain('done');
    expect([read(cwd, 'made'), read(cwd, 'kept/a'), read(other, 'a')]).toEqual(['new\n', 'original', 'original']);
    expect(read(home, '.netrc')).toBe('fake-secret');
  });

  test('finds no secret in the home folder, which it would without the sandbox', async () => {
    const script =
      'grep -rl fake-secret ~/.ssh ~/.netrc ~/.local ~/projects ~/.cargo ~/.gradle ~/.config ~/.m2 ~/.cache 2>/dev/null';
    expect((await confinedShell(script, { buildCaches: true })).output).toBe('');
    expect((await confinedShell(script, { buildCaches: true }, { sandbox: false })).output).toContain('id_test');
  });

  test('sees no process but its own', async () => {
    const { output } = await confinedShell('ls -d /proc/[0-9]* | wc -l');
    expect(Number(output)).toBeLessThan(6);
  });

  test('runs toolchains that live in the home folder', async () => {
    const { output } = await confinedShell('go; echo; cat ~/.sdkman/candidates/tool/1.0/data');
    expect(output).toBe('from an archive\nfrom sdkman\n');
  });

  test("gets the user's mirrors", async () => {
    const script = 'cat ~/.m2/settings.xml ~/.cargo/config.toml ~/.gradle/gradle.properties "$GOENV"';
    const { output } = await confinedShell(script, { buildCaches: true });
    for (const tool of ['maven', 'cargo', 'gradle', 'go']) expect(output).toContain(`https://${tool}.invalid`);
  });

  test('reads what TLAFIT_SANDBOX_READ grants', async () => {
    vi.stubEnv('TLAFIT_SANDBOX_READ', `${home}/.netrc:${home}/.m2/settings.xml`);
    const { output } = await confinedShell('grep -l fake-secret ~/.netrc ~/.m2/settings.xml | wc -l', {
      buildCaches: true,
    });
    expect(Number(output)).toBe(2);
  });

  test("keeps its build caches, apart from the user's, from TLC's and from another scope's", async () => {
    const jar = join(home, '.cache/tlafit/tla/tools.jar');
    await confinedShell(`echo changed >~/.m2/repository/own.jar; echo changed >${jar}`, {
      buildCaches: true,
      readable: [jar],
    });
    expect([read(home, '.m2/repository/own.jar'), read(jar)]).toEqual(['original', 'original']);
    const cached = async (options) =>
      (await confinedShell('cat ~/.m2/repository/own.jar', { buildCaches: true }, options)).output;
    expect(await cached({})).toBe('changed\n');
    expect(await cached({ cacheScope: 'https://host.invalid/other' })).toContain('No such file');
  });

  test('cannot read hidden paths, yet works in a folder inside one', async () => {
    const outer = folderWith({
      'open.txt': 'open',
      'note.txt': 'fake-secret',
      'shop/tla/A.tla': 'fake-secret',
      'shop/runs/1/a': '',
    });
    const cwd = join(outer, 'shop/runs/1');
    const script = `cat ${outer}/open.txt ${outer}/note.txt ../../tla/A.tla 2>/dev/null; echo >made`;
    const { output } = await confinedShell(
      script,
      { cwd, readable: [outer] },
      { hidden: [join(outer, 'shop'), join(outer, 'note.txt')] },
    );
    expect(output).toBe('open\n');
    expect(existsSync(join(cwd, 'made'))).toBe(true);
  });

  test('cannot read the clone cache inside a folder that it may read', async () => {
    const script = 'cat ~/.cache/tlafit/repos/shop.git/HEAD';
    expect((await confinedShell(script, { readable: [join(homedir(), '.cache')] })).output).toContain('No such file');
  });

  test('is not shown more because of a link in its own folder', async () => {
    const cwd = folderWith();
    symlinkSync(join(home, '.ssh'), join(cwd, 'out'));
    const { output } = await confinedShell('cat out/id_test', {
      cwd,
      writable: [cwd, join(cwd, 'out')],
      readable: [join(cwd, 'out')],
    });
    expect(output).toContain('No such file');
  });

  test('works in a folder with an odd name, reached through a link', async () => {
    const outer = folderWith({ 'my "földer" $x/a': '' });
    symlinkSync(join(outer, 'my "földer" $x'), join(outer, 'link'));
    expect((await confinedShell(`echo >${outer}/link/b`, { cwd: join(outer, 'link') })).exitCode).toBe(0);
    expect(readdirSync(join(outer, 'link'))).toEqual(['a', 'b']);
  });

  describe('on the network', () => {
    needs('node');
    const get = (address) =>
      `fetch('http://' + ${address}).then((reply) => reply.text()).then(console.log, () => console.log('refused')).then(process.exit)`;

    test('reaches a server outside only when allowed', async () => {
      const script = `node -e "${get(`'${await serve((_, reply) => reply.end('outside'))}'`)}"`;
      expect((await confinedShell(script)).output).toBe('refused\n');
      expect((await confinedShell(script, { network: true })).output).toBe('outside\n');
    });

    test('has a loopback of its own', async () => {
      const program = `const server = http.createServer((_, reply) => reply.end('inside')).listen(0, '127.0.0.1', () => ${get("'127.0.0.1:' + server.address().port")})`;
      expect((await confinedShell(`node -e "${program}"`)).output).toBe('inside\n');
    });
  });
});

describe.runIf(process.platform === 'linux')('a machine without a sandbox', () => {
  test('is told what to install', () => {
    vi.stubEnv('PATH', folderWith());
    expect(sandboxProblem()).toContain('apt-get install bubblewrap');
  });

  test.each([
    ['setting up uid map: Permission denied', '', /Ubuntu 24.04.*sysctl -w kernel.apparmor_restrict/],
    ['loopback: Failed RTM_NEWADDR: Operation not permitted', 'true', /GitHub.*Add a step/],
    ['No permissions to create new namespace', '', /seccomp=unconfined|sysctl -w/],
  ])('is told the remedy for %s, and still runs commands', async (refusal, onGitHub, remedy) => {
    const bin = folderWith({ bwrap: `#!/bin/sh\necho "bwrap: ${refusal}" >&2; exit 1` });
    vi.stubEnv('GITHUB_ACTIONS', onGitHub);
    chmodSync(join(bin, 'bwrap'), 0o755);
    vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
    expect(sandboxProblem()).toContain(refusal);
    expect(sandboxProblem()).toMatch(remedy);
    expect((await confinedShell('echo ran')).output).toBe('ran\n');
  });
});
