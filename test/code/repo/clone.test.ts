import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { InputError } from '../../../tools/base/errors.ts';
import { clonesFolder } from '../../../tools/base/paths.ts';
import { copySource } from '../../../tools/code/repo/copy.ts';
import { isRemote, publicUrl } from '../../../tools/code/repo/url.ts';
import { serve } from '../../base/process/support.ts';
import { folderWith } from '../../support/folders.ts';
import { commit, copyOf, git, repositoryWith } from './support.ts';

describe('a URL', () => {
  test('gives its default branch, a tag, a branch, a commit or a pull request', async () => {
    const upstream = repositoryWith({ a: 'tagged' });
    git(upstream, 'tag', 'v1');
    const second = commit(upstream, 'Second', { a: 'second' });
    git(upstream, 'branch', 'release/2');
    git(upstream, 'update-ref', 'refs/pull/7/head', commit(upstream, 'Propose', { a: 'proposed' }));
    git(upstream, 'reset', '--hard', second);
    const head = commit(upstream, 'Third', { a: 'third' });
    const url = `file://${upstream}`;
    expect((await copyOf(url)).source).toMatchObject({ origin: url, remote: true, commit: head, dirty: false });
    const expected = {
      v1: 'tagged',
      'origin/release/2': 'second',
      [second.slice(0, 8)]: 'second',
      'pull/7/head': 'proposed',
    };
    for (const [ref, content] of Object.entries(expected)) expect((await copyOf(url, { ref })).read('a')).toBe(content);
    await expect(copyOf(url, { ref: 'v9' })).rejects.toEqual(new InputError(`${url} has no branch, tag or commit v9`));
  });

  test('is cloned once by many at a time', async () => {
    const url = `file://${repositoryWith({ a: 'a' })}`;
    const steps = [];
    const copy = () => copySource({ source: url, dest: folderWith() }, { progress: (line) => steps.push(line) });
    const sources = await Promise.all([copy(), copy(), copy(), copy()]);
    expect(sources.map(({ files, warnings }) => [files, warnings])).toEqual(Array(4).fill([1, []]));
    expect(steps.filter((line) => line.startsWith('Cloning'))).toHaveLength(1);
    expect(readdirSync(clonesFolder())).toHaveLength(1);
  });

  test('is fetched again, and comes from the cache when it cannot be', async () => {
    const upstream = repositoryWith({ a: 'old' });
    const url = `file://${upstream}`;
    await copyOf(url);
    git(upstream, 'branch', '--move', 'trunk');
    const head = commit(upstream, 'Change', { a: 'new' });
    expect((await copyOf(url)).read('a')).toBe('new');
    rmSync(upstream, { recursive: true });
    expect((await copyOf(url)).source).toMatchObject({
      commit: head,
      warnings: [expect.stringContaining('earlier clone')],
    });
    expect((await copyOf(url, { ref: head })).source.warnings).toEqual([]);
  });

  test('that is unknown is named, and leaves no clone', async () => {
    const url = `http://${await serve((_, reply) => reply.writeHead(404).end())}/gone.git`;
    await expect(copyOf(url)).rejects.toEqual(new InputError(`cannot clone ${url}: repository '${url}/' not found`));
    expect(readdirSync(clonesFolder())).toEqual([]);
  });

  test('that stalls is given up on an abort', async () => {
    const controller = new AbortController();
    const url = `http://${await serve(() => controller.abort(new Error('enough')))}/slow.git`;
    await expect(copySource({ source: url, dest: folderWith() }, { signal: controller.signal })).rejects.toThrow(
      'enough',
    );
  });

  test('is told from a path, and shown without its secret', () => {
    expect(['git@host.invalid:a/b.git', 'https://host.invalid/a', './a:b', 'a/b'].map(isRemote)).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(publicUrl('https://token@host.invalid/a@b')).toBe('https://host.invalid/a@b');
    expect(publicUrl('ssh://git:word@host.invalid/a')).toBe('ssh://git@host.invalid/a');
  });
});

describe('a private repository', () => {
  async function privateServer() {
    const upstream = repositoryWith({ a: 'private' });
    git(upstream, 'update-server-info');
    return serve(async (request, reply) => {
      if (request.headers.authorization !== `Basic ${btoa('me:fake-secret')}`) {
        return reply.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      }
      const content = await readFile(join(upstream, request.url.split('?')[0])).catch(() => undefined);
      reply.writeHead(content ? 200 : 404).end(content);
    });
  }

  test('is cloned and fetched with credentials that are neither kept nor shown', async () => {
    const address = await privateServer();
    const steps = [];
    for (const dest of [folderWith(), folderWith()]) {
      const request = { source: `http://me:fake-secret@${address}/.git`, dest };
      const source = await copySource(request, { progress: (line) => steps.push(line) });
      expect(source).toMatchObject({ origin: `http://${address}/.git`, files: 1, warnings: [] });
      expect(JSON.stringify([source, steps])).not.toContain('fake-secret');
      expect(spawnSync('grep', ['-r', 'fake-secret', clonesFolder(), dest]).status).toBe(1);
    }
  });

  test.each(['', 'me:wrong-secret@', 'me:wrong/secret@'])('is refused without a prompt (%j)', async (credentials) => {
    const folder = folderWith({ ask: '#!/bin/sh\n: >"$0.ran"' });
    chmodSync(join(folder, 'ask'), 0o755);
    vi.stubEnv('GIT_CONFIG_GLOBAL', join(folderWith({ config: `[core]\naskPass = ${folder}/ask` }), 'config'));
    const error = await copyOf(`http://${credentials}${await privateServer()}/.git`).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/no valid credentials|percent-encoded/);
    expect([error.message.includes('secret'), existsSync(join(folder, 'ask.ran'))]).toEqual([false, false]);
  });
});
