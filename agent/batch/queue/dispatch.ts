import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import pLimit from 'p-limit';
import type { Task } from '../../../report/task-schema.ts';
import { EnvironmentError } from '../../../tools/base/errors.ts';
import { writeJson } from '../../../tools/base/files.ts';
import type { ToolOptions } from '../../../tools/base/options.ts';
import { publish, reopen } from '../../conclude.ts';
import { create } from '../../create.ts';
import { prepare } from '../../prepare.ts';
import type { RunOptions } from '../../run.ts';
import { outcomeOf } from '../../status.ts';
import { hasRun, Store } from '../../store/store.ts';
import { wait } from '../../time.ts';
import { defaultConcurrency } from '../capacity.ts';
import type { Runner } from '../runner.ts';
import { collectRun, sendRun } from './checkpoint.ts';
import { connect, type JobData, keysOf, QUEUE_NAME } from './redis.ts';
import { readTicket, type Ticket, ticketIn, type WorkerReport } from './ticket.ts';

const POLL_MS = 500;

interface Dispatcher {
  redis: Redis;
  queue: Queue<JobData>;
  until: number | undefined;
}

/** Runs tasks on the workers of a queue. Each is prepared here, where its files are, and comes back here. */
export async function queueRunner(url: string, until: number | undefined, { progress }: ToolOptions): Promise<Runner> {
  const redis = await connect(url, progress);
  // The connection reports its own errors.
  const queue = new Queue<JobData>(QUEUE_NAME, { connection: redis }).on('error', () => {});
  const dispatcher = { redis, queue, until };
  const preparing = pLimit(defaultConcurrency());
  if ((await queue.getWorkersCount()) === 0) progress?.('The queue has no worker yet. Start one with: tlafit worker');
  return {
    concurrency: Number.POSITIVE_INFINITY,
    // The keys are the workers'.
    check() {},
    async run(task, folder, options) {
      if (!hasRun(folder)) await preparing(() => create(task, folder, options));
      const { id, failure } = await Store.with(folder, async (store) => {
        const earlier = (await readTicket(folder))?.id;
        const isOut = earlier && (await queue.getJob(earlier));
        const id = isOut ? earlier : await preparing(() => submit(dispatcher, store, task, options));
        const failure = await follow(dispatcher, id, folder, options);
        await collectRun(redis, id, folder);
        return { id, failure };
      });
      // The journal is the worker's now, so it is read again. The reports get this machine's paths.
      await Store.with(folder, async (store) => outcomeOf(store.entries) && publish(store));
      await rm(ticketIn(folder), { force: true });
      await queue.remove(id);
      await redis.del(Object.values(keysOf(id)));
      if (failure) throw new EnvironmentError(failure);
    },
    async close() {
      await queue.close();
      redis.disconnect();
    },
  };
}

async function submit({ redis, queue, until }: Dispatcher, store: Store, task: Task, options: RunOptions) {
  options.signal?.throwIfAborted();
  const { folder } = store.paths;
  const [id, name] = [randomUUID(), basename(folder)];
  await store.change({ task: { ...task, repository: store.task.repository } });
  await prepare(store, options, task.repository);
  if (outcomeOf(store.entries)) await reopen(store);
  await sendRun(redis, id, folder, task);
  await writeJson(ticketIn(folder), { id } satisfies Ticket);
  await queue.add(name, { name, until }, { jobId: id });
  return id;
}

/** Waits until no worker has the job or will take it, and gives the reason if it failed. */
async function follow({ redis, queue }: Dispatcher, id: string, folder: string, options: RunOptions) {
  let last: WorkerReport | undefined;
  for (; ; await wait(POLL_MS)) {
    const state = await queue.getJobState(id);
    const job = await queue.getJob(id);
    if (!job) return 'The queue lost the task. Has Redis been restarted without its data?';
    if (state === 'completed' || state === 'failed') return job.failedReason;
    if (options.signal?.aborted) {
      await redis.set(keysOf(id).stop, 1);
      // This fails for as long as a live worker has the job.
      if (await queue.remove(id)) return undefined;
    }
    const report = job.progress as WorkerReport | 0;
    if (!report || isDeepStrictEqual(report, last)) continue;
    if (report.worker !== last?.worker) options.progress?.(`taken up by ${report.worker}`);
    await writeJson(ticketIn(folder), { id, report } satisfies Ticket);
    last = report;
  }
}
