import {
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { batch } from '../../../agent/batch/batch.ts';
import { listRuns } from '../../../agent/batch/list.ts';
import { claimRun, collectRun } from '../../../agent/batch/queue/checkpoint.ts';
import { pack, stampsOf, unpack } from '../../../agent/batch/queue/parcel.ts';
import { connect } from '../../../agent/batch/queue/redis.ts';
import { work } from '../../../agent/batch/queue/worker.ts';
import { tlafit } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { needs } from '../../support/needs.ts';
import {
  essenceOf,
  IMPATIENT,
  QUICK_TURNS,
  REPOSITORY,
  scriptedService,
  tasksCalled,
  until,
  writeManifest,
} from '../../support/night.ts';
import { redisServer } from '../../support/redis.ts';

const NOTES = 'drafted\nread again\ndone\nEND';

test('a parcel keeps programs and links, and cannot write outside its folder', async () => {
  const [from, to] = [folderWith({ 'bin/é b.sh': 'true' }), folderWith()];
  chmodSync(join(from, 'bin/é b.sh'), 0o755);
  symlinkSync('bin', join(from, 'link'));
  const parcel = await pack(from, (await stampsOf(from, () => true)).keys());
  await unpack(parcel, to);
  expect(statSync(join(to, 'bin/é b.sh')).mode & 0o100).not.toBe(0);
  expect(readlinkSync(join(to, 'link'))).toBe('bin');
  await expect(unpack({ '../escaped': parcel['bin/é b.sh'] }, join(to, 'bin'))).rejects.toThrow(/leads outside/);
});

describe('a queue', () => {
  needs('redis-server');
  let server = null;
  let redis = null;
  const cleanups = [];
  beforeEach(async () => {
    server = await redisServer();
    redis = await connect(server.url);
    cleanups.push(server.close, () => redis.disconnect());
  });
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
    vi.unstubAllEnvs();
  });

  function startWorker(concurrency = 2) {
    const stopping = new AbortController();
    const ended = work(server.url, { signal: stopping.signal, concurrency, patience: IMPATIENT });
    const stop = () => {
      stopping.abort();
      return ended;
    };
    cleanups.push(stop);
    return stop;
  }

  async function night(tasks, interfere) {
    const service = await scriptedService(QUICK_TURNS, interfere);
    cleanups.push(service.close);
    for (const [name, value] of Object.entries(service.env)) vi.stubEnv(name, value);
    const folder = folderWith();
    const [manifest, out] = [writeManifest(folder, { defaults: service.defaults, tasks }), join(folder, 'out')];
    const paid = (name) => service.bills.get(name)?.turns.join('');
    return { service, manifest, out, paid, go: (options) => batch(manifest, { out, queue: server.url, ...options }) };
  }

  /** Leaves the first third turn unanswered. */
  function stallOnce() {
    const interfere = ({ turn }) => {
      if (interfere.stalled || turn !== 3) return undefined;
      interfere.stalled = true;
      return { fault: 'stall' };
    };
    return interfere;
  }

  test('needs no shared disk, brings the result home, and leaves nothing of the run in Redis', async () => {
    const inputs = folderWith({ 'turns.jsonl': QUICK_TURNS.map((turn) => JSON.stringify(turn)).join('\n') });
    cpSync(REPOSITORY, join(inputs, 'repo'), { recursive: true });
    const { go, out } = await night([
      { name: 'a', repository: join(inputs, 'repo'), model: `replay/${inputs}/turns.jsonl` },
    ]);
    const ended = go();
    await until(() => existsSync(join(out, 'a/queue.json')));
    rmSync(inputs, { recursive: true });
    startWorker();
    expect((await ended).tasks).toMatchObject([{ finished: true, usage: { turns: 4 } }]);
    expect(essenceOf(join(out, 'a'))).toMatchObject({ notes: NOTES, calls: expect.arrayContaining(['read']) });
    expect(JSON.parse(readFileSync(join(out, 'a/result.json'))).folder).toBe(join(out, 'a'));
    expect(await redis.keys('tlafit:run:*')).toEqual([]);
  });

  test("holds the batch's budget across workers", async () => {
    const tasks = tasksCalled('a', 'b', 'c', 'd').map((task) => ({ ...task, budget: { turns: 2 } }));
    const { go, service, manifest } = await night(tasks.slice(0, 1));
    startWorker();
    startWorker();
    const { dollars: one } = (await go()).usage;
    const defaults = { ...service.defaults, budget: { dollars: one * 1.5 } };
    writeFileSync(manifest, JSON.stringify({ defaults, tasks: [...tasks, ...tasksCalled('e', 'f')] }));
    const { stopped, usage } = await go({ dollars: one * 4.2 });
    expect(stopped.cause).toBe('budget');
    expect(service.billed()).toBeGreaterThan(one * 3);
    expect(service.billed()).toBeLessThanOrEqual(one * 4.2);
    expect(usage.dollars).toBeCloseTo(service.billed(), 8);
  });

  test('hands on the task of a worker that is stopped', async () => {
    const stall = stallOnce();
    const { go, paid } = await night(tasksCalled('a'), stall);
    const stop = startWorker();
    const ended = go();
    await until(() => stall.stalled);
    expect(await stop()).toBe(0);
    startWorker();
    expect((await ended).tasks[0].finished).toBe(true);
    expect(paid('a')).toBe('1234');
  });

  test('calls its tasks back when it is interrupted, and they can go on without it', async () => {
    const stall = stallOnce();
    const { go, paid } = await night(tasksCalled('a', 'b'), stall);
    startWorker(1);
    const interrupt = new AbortController();
    const ended = go({ signal: interrupt.signal });
    await until(() => stall.stalled);
    interrupt.abort();
    const { stopped, tasks } = await ended;
    expect([stopped.cause, ...tasks.map(({ finished }) => finished)]).toEqual(['interrupted', false, false]);
    await go({ queue: undefined });
    expect([paid('a'), paid('b')]).toEqual(['1234', '1234']);
  });

  test('stops at a bad key on a worker', async () => {
    const { go } = await night(tasksCalled('a', 'b'), () => ({
      status: 401,
      type: 'invalid_api_key',
      message: 'Bad key',
    }));
    startWorker();
    expect(await go({ concurrency: 1 })).toMatchObject({
      stopped: { cause: 'provider' },
      counts: { failed: 1, pending: 1 },
    });
  });

  test('keeps the tasks of a killed batch until it is run again', async () => {
    const { go, manifest, out, paid } = await night(tasksCalled('a'));
    const child = tlafit(['batch', manifest, '--queue', server.url, '--out', out]);
    await until(async () => (await redis.llen('bull:tlafit:wait')) > 0 || child.exitCode !== null);
    child.kill('SIGKILL');
    await child;
    startWorker();
    await until(() => paid('a') === '1234');
    expect((await listRuns([out])).runs).toMatchObject([{ state: 'queued' }]);
    await expect(go({ queue: undefined })).rejects.toThrow(/Give --queue again/);
    await go();
    expect([paid('a'), essenceOf(join(out, 'a')).notes]).toEqual(['1234', NOTES]);
  });

  test('takes no checkpoint from a worker whose task has gone to another', async () => {
    const [first, second, home] = [folderWith(), folderWith(), folderWith({ 'spec/Old.tla': '' })];
    const saveFirst = await claimRun(redis, 'job', first);
    writeFileSync(join(first, 'transcript.jsonl'), 'early');
    await saveFirst();
    await claimRun(redis, 'job', second);
    writeFileSync(join(first, 'transcript.jsonl'), 'too late');
    await expect(saveFirst()).rejects.toThrow(/taken from this worker/);
    await collectRun(redis, 'job', home);
    expect([readFileSync(join(home, 'transcript.jsonl'), 'utf8'), existsSync(join(home, 'spec'))]).toEqual([
      'early',
      false,
    ]);
  });

  test('that cannot be used is named, without its password', async () => {
    await expect(connect('localhost:6379')).rejects.toThrow(/must be a Redis URL/);
    const guarded = await redisServer('--requirepass', 'right');
    cleanups.push(guarded.close);
    const error = await connect(guarded.url.replace('//', '//:hunter2@')).catch((error) => error);
    expect(error.message).toMatch(/^Cannot use Redis at 127.0.0.1:\d+: WRONGPASS/);
    expect(error.message).not.toContain('hunter2');
  });
});
