import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, it, onTestFinished, vi } from 'vitest';
import { hold, isHeld, withLock } from '../../tools/base/lock.ts';
import { packageRoot } from '../../tools/base/paths.ts';
import { folderWith } from '../support/folders.ts';

it('gives a folder to one contender at most, and leaves nothing in it', async () => {
  const folder = folderWith();
  const release = await hold(folder);
  await expect(hold(folder)).rejects.toThrow('in use by another tlafit process');
  await release();
  const won = (await Promise.allSettled(Array.from({ length: 8 }, () => hold(folder)))).flatMap((r) => r.value ?? []);
  expect(won.length).toBeLessThanOrEqual(1);
  await won[0]?.();
  expect(readdirSync(folder)).toEqual([]);
});

it('is free as soon as its owner is killed', async () => {
  const folder = folderWith();
  const script = `await (await import(process.argv[1])).hold(process.argv[2]); console.log(); setInterval(() => {}, 1e3)`;
  const args = ['--input-type=module', '-e', script, join(packageRoot, 'dist/tools/base/lock.js'), folder];
  const owner = execa(process.execPath, args, { reject: false, env: { TMPDIR: folderWith() } });
  await once(owner.stdout, 'data');
  expect(await isHeld(folder)).toBe(true);
  owner.kill('SIGKILL');
  await owner;
  expect(await isHeld(folder)).toBe(false);
  await (await hold(folder))();
});

it('honours a lock as release 0.1.0 takes it, for as long as its owner lives', async () => {
  const [folder, address] = [folderWith(), join(folderWith(), 'owner.sock')];
  const owner = createServer((socket) => socket.destroy());
  await once(owner.listen(address), 'listening');
  symlinkSync(address, join(folder, '.lock.3'));
  await expect(hold(folder)).rejects.toThrow('in use');
  await once(owner.close(), 'close');
  onTestFinished(await hold(folder));
  expect(readdirSync(folder)).toContain('.lock.4');
});

it('tells owners apart when the temporary folder has a long path', async () => {
  const [one, other, long] = [folderWith(), folderWith(), join(folderWith(), 'x'.repeat(120))];
  mkdirSync(long);
  vi.stubEnv('TMPDIR', long);
  onTestFinished(vi.unstubAllEnvs);
  onTestFinished(await hold(one));
  await (await hold(other))();
  expect([await isHeld(one), await isHeld(other)]).toEqual([true, false]);
});

it('lets those who wait in one at a time, also after one of them fails', async () => {
  // Release 0.1.0 locked a cache with a folder of this name, and a kill leaves it behind.
  const path = join(folderWith({ 'jar.lock/left': '' }), 'jar');
  const steps = [];
  const visit = async () => {
    steps.push('in');
    await setTimeout(20);
    steps.push('out');
    throw new Error('failed');
  };
  await Promise.allSettled([1, 2, 3].map(() => withLock(path, visit)));
  expect(steps.join(' ')).toBe('in out in out in out');
});

it('stops waiting at a signal or at its limit', async () => {
  const path = join(folderWith(), 'jar');
  const never = () => expect.unreachable();
  await withLock(path, async () => {
    await expect(withLock(path, never, { signal: AbortSignal.timeout(1) })).rejects.toThrow('aborted');
    await expect(withLock(path, never, { maxWaitMs: 1 })).rejects.toThrow('does not let go');
  });
});
