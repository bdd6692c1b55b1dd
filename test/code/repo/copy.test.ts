import {
  chmodSync,
  existsSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { EnvironmentError, InputError } from '../../../tools/base/errors.ts';
import { history } from '../../../tools/code/repo/history.ts';
import { pathMatcher } from '../../../tools/code/repo/source-paths.ts';
import { sourceSchema } from '../../../tools/code/repo/source-schema.ts';
import { folderWith, write } from '../../support/folders.ts';
import { commit, copyOf, filesIn, fingerprint, git, repositoryWith } from './support.ts';

describe('a folder', () => {
  test('that is no repository is copied whole, with odd names and modes', async () => {
    const folder = folderWith({ 'my dir/café.go': '\uFEFFa\r\n', '-rf': '', 'run.sh': '' });
    chmodSync(join(folder, 'run.sh'), 0o555);
    const { source, dest, files, read } = await copyOf(folder);
    expect(files).toEqual(filesIn(folder));
    expect(read('my dir/café.go')).toBe('\uFEFFa\r\n');
    expect(statSync(join(dest, 'run.sh')).mode & 0o700).toBe(0o700);
    expect(sourceSchema.parse(source)).toMatchObject({ origin: realpathSync(folder), remote: false, files: 3 });
    expect(source.commit).toBeUndefined();
  });

  test.runIf(process.platform === 'linux')('goes on past a name that is not UTF-8, and says so', async () => {
    const folder = repositoryWith({ 'a.go': '' });
    writeFileSync(Buffer.from(`${folder}/caf\xe9.txt`, 'latin1'), '');
    commit(folder, 'Add', {});
    for (const request of [{}, { ref: 'HEAD' }]) {
      const { files, source } = await copyOf(folder, request);
      expect([files, source.warnings]).toEqual([['a.go'], [expect.stringMatching(/not UTF-8: caf/)]]);
    }
  });

  test('names a submodule that was never fetched', async () => {
    const folder = repositoryWith({ 'a.go': '' });
    git(folder, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},dep`);
    expect((await copyOf(folder)).source.warnings).toEqual([expect.stringMatching(/submodule update.*: dep$/)]);
  });

  test('that a repository ignores is a plain folder', async () => {
    const outer = repositoryWith({ '.gitignore': 'vendor/', 'vendor/lib/a.go': '' });
    const { source, files } = await copyOf(join(outer, 'vendor/lib'));
    expect([files, source.commit]).toEqual([['a.go'], undefined]);
  });

  test('that git cannot read is a plain folder, with a warning', async () => {
    const { source, files } = await copyOf(folderWith({ '.git': 'gitdir: ../moved', 'a.go': '' }));
    expect([files, source.warnings]).toEqual([['a.go'], [expect.stringMatching(/not a git repository.*no history/)]]);
  });

  test('that holds the destination is not copied into itself', async () => {
    const folder = repositoryWith({ 'a.go': '' });
    write(folder, { 'runs/1/task.json': '{}' });
    const { source, files } = await copyOf(folder, {
      dest: join(folder, 'runs/1/source'),
      leaveOut: [join(folder, 'runs/1')],
    });
    expect([files, source.dirty]).toEqual([['a.go'], false]);
  });
});

describe('a checkout', () => {
  test('is copied with its uncommitted changes and without what git ignores, and is left as it was', async () => {
    const folder = repositoryWith({ '.gitignore': '.env\nout/', 'a.go': 'old', 'gone.go': '', 'same.go': '' });
    write(folder, { 'a.go': 'new', 'added/b.go': '', 'added/.env': '', 'out/a.o': '' });
    rmSync(join(folder, 'gone.go'));
    // A changed time is what tempts `git status` to rewrite the index.
    utimesSync(join(folder, 'same.go'), 1, 1);
    const before = fingerprint(folder);
    const { source, files, read } = await copyOf(folder);
    expect(files).toEqual(['.gitignore', 'a.go', 'added/b.go', 'same.go']);
    expect([read('a.go'), source.dirty]).toEqual(['new', true]);
    expect((await copyOf(folder, { ref: 'main' })).read('a.go')).toBe('old');
    await history(source, { commit: source.commit });
    expect(fingerprint(folder)).toEqual(before);
  });

  test('gives a subfolder, now or at a ref', async () => {
    const folder = repositoryWith({ 'lib/raft/a.go': 'old', 'lib/raft2/b.go': '' });
    git(folder, 'tag', '--annotate', '--message=1', 'v1');
    const head = commit(folder, 'Change', { 'lib/raft/a.go': 'new' });
    write(folder, { 'elsewhere.go': '' });
    const [now, then] = [await copyOf(join(folder, 'lib/raft')), await copyOf(join(folder, 'lib/raft'), { ref: 'v1' })];
    expect(now.source).toMatchObject({ commit: head, dirty: false });
    expect([now.files, now.read('a.go'), then.files, then.read('a.go')]).toEqual([['a.go'], 'new', ['a.go'], 'old']);
  });

  test('may be bare, a linked work tree, or without a commit', async () => {
    const folder = repositoryWith({ 'a.go': '' });
    const others = folderWith({ 'unborn/a.go': '' });
    git(others, 'clone', '--bare', folder, 'bare.git');
    git(folder, 'worktree', 'add', join(others, 'linked'));
    git(join(others, 'unborn'), 'init');
    for (const name of ['bare.git', 'linked', 'unborn'])
      expect((await copyOf(join(others, name))).files).toEqual(['a.go']);
  });

  test('may be sparse and partial, and is not made to fetch', async () => {
    const upstream = repositoryWith({ 'src/a.go': 'a', 'tla/A.tla': 'spec' });
    git(upstream, 'config', 'uploadpack.allowFilter', 'true');
    const folder = folderWith();
    git(folder, 'clone', '--filter=blob:none', '--sparse', `file://${upstream}`, '.');
    git(folder, 'sparse-checkout', 'set', 'src');
    const before = fingerprint(folder);
    expect(await copyOf(folder)).toMatchObject({ files: ['src/a.go'], source: { dirty: false } });
    const excluding = await copyOf(folder, { ref: 'main', exclude: ['tla'] });
    expect(excluding).toMatchObject({ files: ['src/a.go'], source: { warnings: [] } });
    expect(await history(excluding.source, { commit: excluding.source.commit })).toContain('+a');
    const whole = await copyOf(folder, { ref: 'main' });
    expect(whole.source.warnings).toEqual([expect.stringContaining('tla/A.tla')]);
    expect(await history(whole.source, { commit: whole.source.commit })).toContain('lacks the content');
    expect(fingerprint(folder)).toEqual(before);
  });

  test('gives its submodules as they are, and names them when it cannot', async () => {
    const folder = repositoryWith({ 'a.go': '' });
    git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', repositoryWith({ 'b.go': '' }), 'dep');
    commit(folder, 'Add a dependency');
    const { files, dest } = await copyOf(folder);
    expect([files, existsSync(join(dest, 'dep/.git'))]).toEqual([['.gitmodules', 'a.go', 'dep/b.go'], false]);
    expect((await copyOf(folder, { ref: 'main' })).source.warnings).toEqual([
      expect.stringMatching(/1 submodule.*: dep$/),
    ]);
  });

  test("is found when a git hook's variables point elsewhere", async () => {
    const folder = repositoryWith({ 'a.go': '' });
    vi.stubEnv('GIT_DIR', join(repositoryWith({ 'b.go': '' }), '.git'));
    expect((await copyOf(folder, { ref: 'main' })).files).toEqual(['a.go']);
  });
});

describe.each([undefined, 'main'])('the copy (ref: %s)', (ref) => {
  test('has no excluded file, no real history and no repository around it', async () => {
    const folder = repositoryWith({ 'a.go': '', 'tla/A.tla': 'spec' });
    const blob = git(folder, 'rev-parse', 'HEAD:tla/A.tla');
    const { source, dest, files } = await copyOf(folder, {
      ref,
      exclude: ['tla/', 'typo'],
      dest: join(folder, 'copy'),
    });
    expect([files, source.warnings]).toEqual([['a.go'], ['--exclude typo matches nothing']]);
    expect(git(dest, 'rev-parse', '--show-toplevel')).toBe(realpathSync(dest));
    expect(git(dest, 'log', '--all', '--format=%s')).toBe('Snapshot');
    expect(() => git(dest, 'cat-file', '-p', blob)).toThrow();
  });

  test('keeps only the links that stay inside it', async () => {
    const folder = repositoryWith({ 'src/a.go': 'a' });
    const links = { inner: 'src/a.go', absolute: folderWith({ key: '' }), up: '../x', here: '.', chained: 'here/..' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    commit(folder, 'Link');
    const { source, files, read } = await copyOf(folder, { ref });
    expect([files, read('inner')]).toEqual([['here', 'inner', 'src/a.go'], 'a']);
    expect(source.warnings).toEqual([expect.stringContaining('absolute, chained, up')]);
  });
});

describe('an exclusion', () => {
  const paths = ['tla/A.tla', 'tla/.x/run.sh', 'doc/tla/B.cfg', 'doc/C.tla', 'atlas/tla.go'];
  test.each([
    ['tla', ['tla/A.tla', 'tla/.x/run.sh', 'doc/tla/B.cfg']],
    ['tla/', ['tla/A.tla', 'tla/.x/run.sh', 'doc/tla/B.cfg']],
    ['tla/**', ['tla/A.tla', 'tla/.x/run.sh']],
    ['tla/*', ['tla/A.tla', 'tla/.x/run.sh']],
    ['./tla', ['tla/A.tla', 'tla/.x/run.sh']],
    ['/tla/', ['tla/A.tla', 'tla/.x/run.sh']],
    ['*.tla', ['tla/A.tla', 'doc/C.tla']],
    ['**/*.{tla,cfg}', ['tla/A.tla', 'doc/tla/B.cfg', 'doc/C.tla']],
    ['doc/C.tla', ['doc/C.tla']],
  ])('%s', (glob, matched) => {
    expect(paths.filter((path) => pathMatcher([glob])(path))).toEqual(matched);
  });
});

describe('bad input', () => {
  test.each([
    ['a missing folder', () => ['no/such/folder'], /does not exist, and is not a git URL/],
    ['a URL without its scheme', () => ['host.invalid/a/b'], /Did you mean https:\/\/host.invalid\/a\/b/],
    ['a file', () => [join(folderWith({ a: '' }), 'a')], /is a file/],
    ['an empty folder', () => [folderWith()], /holds no files/],
    ['everything excluded', () => [folderWith({ a: '' }), { exclude: ['*'] }], /no files that are not excluded/],
    ['a glob that leaves the source', () => [folderWith({ a: '' }), { exclude: ['../a'] }], /names nothing inside/],
    ['an unknown ref', () => [repositoryWith({ a: '' }), { ref: 'v9' }], /has no branch, tag or commit v9/],
    ['a ref of a plain folder', () => [folderWith({ a: '' }), { ref: 'main' }], /not in a git repository/],
    ['an option as the source', () => ['--upload-pack=true'], /looks like a git option/],
    ['an option as the host', () => ['ssh://-V/a'], /looks like a git option/],
    ['an option as the ref', () => [folderWith(), { ref: '--output=a' }], /looks like a git option/],
    ['a refspec as the ref', () => [folderWith(), { ref: 'a:b' }], /not a branch, a tag or a commit/],
    ['a transport that runs a command', () => ['ext::true'], /transport ext is not supported/],
  ])('%s is refused, and leaves nothing behind', async (_, make, message) => {
    const [source, request] = make();
    const dest = join(folderWith(), 'copy');
    const error = await copyOf(source, { ...request, dest }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect([error.message, existsSync(dest)]).toEqual([expect.stringMatching(message), false]);
  });

  test('a source past the size limit is refused before it is copied', async () => {
    const folder = folderWith({ 'disk.img': '' });
    truncateSync(join(folder, 'disk.img'), 5 * 2 ** 30);
    await expect(copyOf(folder)).rejects.toThrow(/over the limit.*--exclude/);
  });

  test('a destination that holds files keeps them', async () => {
    const dest = folderWith({ mine: '' });
    await expect(copyOf(folderWith({ a: '' }), { dest })).rejects.toThrow(/is not empty/);
    expect(filesIn(dest)).toEqual(['mine']);
  });

  test('a machine without git is told so', async () => {
    vi.stubEnv('PATH', folderWith());
    await expect(copyOf(folderWith({ a: '' }))).rejects.toEqual(
      new EnvironmentError('git is not installed, or not on the PATH'),
    );
  });
});

test('git leaves no timer behind, which would keep a command from ending', async () => {
  const folder = repositoryWith({ a: '' });
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
  const before = timers();
  await copyOf(folder);
  // The test runner may have started one of its own.
  expect(timers()).toBeLessThanOrEqual(before + 1);
});
