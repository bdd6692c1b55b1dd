import { setTimeout } from 'node:timers/promises';
import { MAX_TIMER_MS } from '../../tools/base/machine.ts';

/** Sleeps, or rejects with the signal's own reason. */
export async function wait(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(Math.min(ms, MAX_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
