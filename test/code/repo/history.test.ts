import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { InputError } from '../../../tools/base/errors.ts';
import { history } from '../../../tools/code/repo/history.ts';
import { folderWith } from '../../support/folders.ts';
import { commit, copyOf, git, repositoryWith } from './support.ts';

let folder = '';
let source = {};
const ids = {};

beforeAll(async () => {
  folder = repositoryWith({ 'src/vote.go': 'one\n', 'src/my log.go': 'one\n', 'tla/A.tla': 'HIDDEN 1\n' });
  ids.mixed = commit(folder, 'Fix a double vote\n\nIt was granted twice.', {
    'src/vote.go': 'two\n',
    'tla/A.tla': 'HIDDEN 2\n',
  });
  ids.excluded = commit(folder, 'Fix the HIDDEN spec', { 'tla/A.tla': 'HIDDEN 3\n' });
  git(folder, 'commit', '--allow-empty', '--message=Fix nothing');
  git(folder, 'mv', 'tla/A.tla', 'tla/B.tla');
  ids.plain = commit(folder, 'Add a prefix to traces', { 'README.md': 'x'.repeat(20_000) });
  ids.ref = commit(folder, 'Avoid a race in the log', { 'src/my log.go': 'two\n' });
  ids.later = commit(folder, 'Fix the LATER bug', { 'src/vote.go': 'LATER\n' });
  ({ source } = await copyOf(folder, { ref: ids.ref, exclude: ['tla'] }));
});

const listed = async (query, of = source) => (await history(of, query)).match(/^[0-9a-f]{10}/gm);
const short = (...whole) => whole.map((id) => id.slice(0, 10));

test('lists past fixes, newest first', async () => {
  expect(await listed({})).toEqual(short(ids.ref, ids.mixed));
  expect(await history(source, { limit: 1 })).toMatch(/Avoid a race in the log \(src\/my log.go\)\n\[There are more/);
});

test('narrows by path and by message', async () => {
  expect(await listed({ paths: ['./src/vote.go'] })).toEqual(short(ids.mixed));
  expect(await listed({ paths: ['.'], grep: 'PREFIX|twice' })).toEqual(short(ids.plain, ids.mixed));
  await expect(history(source, { grep: '(' })).rejects.toThrow(InputError);
});

test("shows a commit's message and diff, and says when it is cut", async () => {
  expect(await history(source, { commit: ids.mixed.slice(0, 7) })).toMatch(/granted twice.*-one\n\+two$/s);
  expect(await history(source, { commit: ids.plain })).toContain('[Cut here. Give paths');
});

test('shows nothing excluded and nothing later, however it is asked', async () => {
  const queries = [
    { grep: '.' },
    { grep: 'HIDDEN|LATER' },
    { paths: ['tla'] },
    { paths: ['**'] },
    { commit: ids.mixed },
    { commit: ids.plain },
  ];
  for (const query of queries) expect(await history(source, query)).not.toMatch(/HIDDEN|LATER|tla/);
  for (const name of [ids.later, ids.excluded, 'main', ':/LATER', '--all', 'abcdef12']) {
    await expect(history(source, { commit: name })).rejects.toThrow(
      `the history of these files has no commit ${name}.`,
    );
  }
});

test("is a subfolder's own", async () => {
  const inner = (await copyOf(join(folder, 'src'), { ref: ids.ref })).source;
  expect(await listed({ grep: '.', limit: 2 }, inner)).toEqual(short(ids.ref, ids.mixed));
  expect(await history(inner, {})).toContain('Fix a double vote (vote.go)');
  expect(await history(inner, { commit: ids.mixed })).toMatch(/twice.\n\ndiff --git a\/vote.go.*\+two$/s);
});

test("does not depend on the user's git settings", async () => {
  const styled = repositoryWith({ a: 'one\n' });
  const id = commit(styled, 'Fix a', { a: 'two\n' });
  const settings = {
    'color.ui': 'always',
    'diff.external': 'false',
    'grep.patternType': 'fixed',
    'log.decorate': 'full',
  };
  for (const setting of Object.entries(settings)) git(styled, 'config', ...setting);
  const copied = (await copyOf(styled)).source;
  expect(await listed({}, copied)).toEqual(short(id));
  expect(await history(copied, { commit: id })).toMatch(/\n-one\n\+two$/);
});

test('is absent for a plain folder', async () => {
  const plain = (await copyOf(folderWith({ a: '' }))).source;
  expect(await history(plain, {})).toBe('This source has no history.');
});
