import { addAbortListener, once, setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { type Job, WaitingError, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Task } from '../../../report/task-schema.ts';
import { messageOf } from '../../../tools/base/errors.ts';
import { readJson, withTempFolder, writeJson } from '../../../tools/base/files.ts';
import { redact } from '../../../tools/base/process/redact.ts';
import { sourceSchema } from '../../../tools/code/repo/source-schema.ts';
import { tlcVersion } from '../../../tools/tlc/toolchain.ts';
import { recordingOf } from '../../providers/open.ts';
import { type RunOptions, resume } from '../../run.ts';
import { layoutOf, readRecord } from '../../store/store.ts';
import { deadlineAt, earliest } from '../../time.ts';
import { defaultConcurrency } from '../capacity.ts';
import { isFinished, standingOf } from '../standing.ts';
import { claimRun, RECORDING_FILE } from './checkpoint.ts';
import { connect, type JobData, keysOf, QUEUE_NAME } from './redis.ts';
import type { WorkerReport } from './ticket.ts';

const LEASE_SECONDS = 30;
const STOP_POLL_MS = 500;
/** A task that has outlived this many workers is probably what kills them. */
const MAX_TAKEOVERS = 5;

export interface WorkerOptions extends RunOptions {
  /** Stops the worker. Its tasks go back to the queue at their last step. */
  signal: AbortSignal;
  concurrency?: number;
  /** How long this worker may be silent before its tasks go to others. */
  leaseSeconds?: number;
}

/** Runs tasks from a queue until the signal aborts, and resolves with the number that it saw to an end. */
export async function work(url: string, options: WorkerOptions): Promise<number> {
  const { concurrency = defaultConcurrency(), leaseSeconds = LEASE_SECONDS, signal, progress } = options;
  const redis = await connect(url, progress);
  try {
    // A machine that cannot run TLC would otherwise take every task and fail it.
    await tlcVersion(options);
    setMaxListeners(0, signal);
    let ended = 0;
    const lease = Math.ceil(leaseSeconds * 1000);
    const worker = new Worker<JobData>(QUEUE_NAME, (job, token) => runJob(redis, job, token, options), {
      connection: redis,
      concurrency,
      lockDuration: lease,
      stalledInterval: lease,
      maxStalledCount: MAX_TAKEOVERS,
    })
      .on('completed', () => ended++)
      .on('failed', (job, error) => progress?.(`[${job?.name}] failed: ${error.message}`))
      .on('error', (error) => redis.status === 'ready' && progress?.(messageOf(error)));
    progress?.(`Waiting for tasks, ${concurrency} at a time`);
    if (!signal.aborted) await once(signal, 'abort');
    await worker.close();
    return ended;
  } finally {
    redis.disconnect();
  }
}

async function runJob(redis: Redis, job: Job<JobData>, token: string | undefined, options: WorkerOptions) {
  const id = String(job.id);
  const halt = new AbortController();
  const stop = () => halt.abort(new Error(options.signal.aborted ? 'its worker was stopped' : 'the batch stopped'));
  const checkStop = async () => (await redis.exists(keysOf(id).stop)) && stop();
  await checkStop();
  const poll = setInterval(() => checkStop().catch(stop), STOP_POLL_MS);
  const link = addAbortListener(options.signal, stop);
  const signal = earliest(halt.signal, deadlineAt(job.data.until, 'the batch stopped'));
  const progress = (line: string) => options.progress?.(`[${job.name}] ${line}`);
  try {
    if (!signal.aborted) await runHere(redis, job, { ...options, signal, progress });
  } catch (error) {
    if (!signal.aborted) throw new Error(redact(messageOf(error)));
  } finally {
    clearInterval(poll);
    link[Symbol.dispose]();
  }
  if (!options.signal.aborted) return;
  await job.moveToWait(token);
  throw new WaitingError();
}

function runHere(redis: Redis, job: Job<JobData>, options: RunOptions): Promise<void> {
  return withTempFolder(async (folder) => {
    const checkpoint = await claimRun(redis, String(job.id), folder);
    const task = await settleIn(folder);
    // The last worker may have died between the run's end and telling the queue.
    if (isFinished(await standingOf(folder), task.budget)) return;
    options.progress?.('starting');
    const onStatus = (status: WorkerReport['status']) => {
      // A lost report is made up for by the next.
      job.updateProgress({ worker: `${hostname()}:${process.pid}`, status } satisfies WorkerReport).catch(() => {});
    };
    const { outcome, reason } = await resume(folder, { ...options, checkpoint, onStatus });
    await checkpoint();
    options.progress?.(`${outcome}: ${reason}`);
  });
}

/** Takes the batch's machine out of a run's records: its tools, its recording and its git folder are not here. */
async function settleIn(folder: string): Promise<Task> {
  const paths = layoutOf(folder);
  const record = await readRecord(folder);
  const model = recordingOf(record.task.model) ? `replay/${join(folder, RECORDING_FILE)}` : record.task.model;
  await writeJson(paths.record, { ...record, task: { ...record.task, model }, tools: {} });
  const { repository, ...source } = await readJson(paths.origin, sourceSchema);
  if (repository && !existsSync(repository.gitFolder)) await writeJson(paths.origin, source);
  return record.task;
}
