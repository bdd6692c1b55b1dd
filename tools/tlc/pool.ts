import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { ToolOptions } from '../base/options.ts';
import { hiddenInSight } from '../base/process/sandbox.ts';
import { LONG_JOB_FLAGS, SHORT_JOB_FLAGS } from './jdk.ts';
import { Jvm } from './jvm.ts';
import { jvmLaunchOf } from './toolchain.ts';

const POOL_SIZE = Math.min(8, Math.max(4, availableParallelism()));
/** Jobs leak a little, whatever is released after them. */
const REQUESTS_PER_JVM = 200;
const IDLE_MS = 120_000;

const inPool = pLimit(POOL_SIZE);
const idle: { key: string; jvm: Jvm; expiry: NodeJS.Timeout }[] = [];

export interface JvmChoice {
  /** For work of a few seconds: a JVM that is kept between jobs, starts them several times sooner, and is slower. */
  warm?: boolean;
  /** For a JVM that is not warm, in place of the usual ones. */
  flags?: string[];
  maxMemoryMebibytes?: number;
}

/** Lends `use` a JVM that has the tools. It must not wait for another. */
export async function withJvm<T>(choice: JvmChoice, options: ToolOptions, use: (jvm: Jvm) => Promise<T>): Promise<T> {
  const { warm, flags = LONG_JOB_FLAGS, maxMemoryMebibytes } = choice;
  const heap = maxMemoryMebibytes ? [`-Xmx${maxMemoryMebibytes}m`] : [];
  const launch = await jvmLaunchOf([...(warm ? SHORT_JOB_FLAGS : flags), ...heap], options);
  const hidden = hiddenInSight(options, [...launch.classPath, ...(launch.readable ?? [])]);
  const key = JSON.stringify([launch, options.sandbox !== false, hidden]);
  const lend = async () => {
    const jvm =
      take(idle.findLastIndex((entry) => entry.key === key && entry.jvm.reusable)) ?? new Jvm(launch, options);
    try {
      return await use(jvm);
    } finally {
      if (warm && jvm.reusable && jvm.requests < REQUESTS_PER_JVM) keep(key, jvm);
      else jvm.stop();
    }
  };
  return warm ? inPool(lend) : lend();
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
