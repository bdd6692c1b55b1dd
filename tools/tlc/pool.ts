import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { ToolOptions } from '../base/options.ts';
import { type JvmSpec, LONG_JOB_FLAGS, SHORT_JOB_FLAGS } from './jdk.ts';
import { type Job, type JobResult, Jvm } from './jvm.ts';
import { jvmSpecOf } from './toolchain.ts';

const POOL_SIZE = Math.min(8, Math.max(4, availableParallelism()));
/** Jobs leak a little, whatever is released after them. */
const JOBS_PER_JVM = 200;
const IDLE_MS = 120_000;

const inPool = pLimit(POOL_SIZE);
const idle: { key: string; jvm: Jvm; expiry: NodeJS.Timeout }[] = [];

/** Runs a job in a JVM that is kept for later jobs (`warm`), or in a new one that is tuned for a long search. */
export async function runJob(
  job: Job & { warm: boolean; jvmArgs?: string[] },
  options: ToolOptions,
): Promise<JobResult> {
  const flags = [...(job.warm ? SHORT_JOB_FLAGS : LONG_JOB_FLAGS), ...(job.jvmArgs ?? [])];
  const spec = await jvmSpecOf({ flags }, options);
  if (job.warm) return inPool(() => runWarm(job, spec, options));
  const jvm = new Jvm(spec, options);
  try {
    return await jvm.run(job, options);
  } finally {
    jvm.stop();
  }
}

async function runWarm(job: Job, spec: JvmSpec, options: ToolOptions): Promise<JobResult> {
  const key = JSON.stringify([spec, options.sandbox !== false, options.hidden ?? []]);
  const jvm = take(idle.findLastIndex((entry) => entry.key === key && entry.jvm.reusable)) ?? new Jvm(spec, options);
  try {
    return await jvm.run(job, options);
  } finally {
    if (jvm.reusable && jvm.jobs < JOBS_PER_JVM) keep(key, jvm);
    else jvm.stop();
  }
}

function take(index: number): Jvm | undefined {
  const [entry] = index < 0 ? [] : idle.splice(index, 1);
  clearTimeout(entry?.expiry);
  return entry?.jvm;
}

function keep(key: string, jvm: Jvm): void {
  const expire = () => take(idle.findIndex((entry) => entry.jvm === jvm))?.stop();
  idle.push({ key, jvm, expiry: setTimeout(expire, IDLE_MS).unref() });
  if (idle.length > POOL_SIZE) take(0)?.stop();
}
