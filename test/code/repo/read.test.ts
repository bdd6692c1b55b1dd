import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../../tools/base/errors.ts';
import { searchSource } from '../../../tools/code/repo/grep.ts';
import { readRange, renderExcerpt } from '../../../tools/code/repo/read.ts';
import { folderWith } from '../../support/folders.ts';

const root = folderWith({
  'src/vote.go': '\uFEFFpackage vote\r\n\r\nfunc Vote() {}\r\n',
  'src/long.txt': 'vote\n'.repeat(1200),
  'wide.js': `${'a'.repeat(100_000)}!`,
  'image.png': 'vote\0',
  empty: '',
  '.git/config': 'vote',
});
symlinkSync(folderWith({ key: 'vote' }), join(root, 'out'));

describe('read', () => {
  const read = async (...range) => renderExcerpt(await readRange(root, ...range));

  test('numbers the lines of a range', async () => {
    expect(await read('src/vote.go')).toBe('src/vote.go, lines 1-3 of 3\n1\tpackage vote\n2\t\n3\tfunc Vote() {}');
    expect(await read('./src/vote.go', 3, 99)).toBe('src/vote.go, lines 3-3 of 3\n3\tfunc Vote() {}');
    expect(await read('empty')).toBe('empty is empty.');
  });

  test('cuts what is long, and says how to go on', async () => {
    expect(await read('src/long.txt')).toMatch(/1000\tvote\n\[Cut here. Read from 1001 for more.]$/);
    expect(await read('wide.js')).toContain('99001 characters left out');
  });

  test('lists a folder', async () => {
    expect((await readRange(root, '.')).lines).toEqual(['empty', 'image.png', 'out', 'src/', 'wide.js']);
  });

  test.each([
    [['vote.go'], /Did you mean src\/vote.go\?/],
    [['src/vote.go', 4], /has only 3 lines/],
    [['src/vote.go', 3, 2], /not a range/],
    [['image.png'], /not UTF-8 text/],
    [['.git/config'], /does not exist/],
    [['..'], /leads outside/],
    [['out/key'], /leads outside/],
  ])('refuses %j', async (range, message) => {
    await expect(read(...range)).rejects.toThrow(message);
  });
});

describe('search', () => {
  const search = (query) => searchSource(root, query);

  test('groups lines by file', async () => {
    expect(await search({ pattern: '(?i)^package|vote\\(', glob: '*.go' })).toBe(
      '2 matching lines in 1 file\nsrc/vote.go\n  1: package vote\n  3: func Vote() {}',
    );
    expect(await search({ pattern: 'quorum', glob: 'src' })).toBe('No match in 2 files.');
  });

  test('counts what it does not show, and looks in no link, binary file or .git', async () => {
    const found = await search({ pattern: 'vote', limit: 2 });
    expect(found).toMatch(/^1,201 matching lines in 2 files \(not searched: 1 binary or large file\)/);
    expect(found).toContain(
      '[1199 more. Give a glob or a higher limit. Most are in src/long.txt (1200), src/vote.go (1).]',
    );
  });

  test('explains a pattern that is not valid', async () => {
    await expect(search({ pattern: 'Vote(' })).rejects.toThrow(/put a backslash before it/);
  });

  test('gives up on a pattern that would never finish', async () => {
    // The first file seems to take nearly all the time that there is.
    const clock = vi.spyOn(performance, 'now').mockReturnValueOnce(0).mockReturnValueOnce(4800);
    onTestFinished(() => clock.mockRestore());
    const error = await search({ pattern: '^(a+)+$' }).catch((thrown) => thrown);
    expect([error instanceof InputError, error.message]).toEqual([true, expect.stringContaining('takes too long')]);
  });
});
