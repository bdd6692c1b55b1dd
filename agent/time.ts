import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../tools/base/errors.ts';
import { MAX_TIMER_MS } from '../tools/base/machine.ts';

const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

/** The next time that the local clock shows `HH:MM`, or an ISO date and time, in milliseconds since 1970. */
export function parseUntil(text: string): number {
  const now = new Date();
  const [, hours, minutes] = TIME_OF_DAY.exec(text) ?? [];
  if (hours && minutes) {
    const inDays = (days: number) =>
      new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, Number(hours), Number(minutes)).getTime();
    return inDays(0) > now.getTime() ? inDays(0) : inDays(1);
  }
  const time = DATE_AND_TIME.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) throw new InputError(`"${text}" is not a deadline. Write it as 07:00 or 2030-01-31T07:00`);
  if (time <= now.getTime()) throw new InputError(`The deadline ${text} has passed`);
  return time;
}

/**
 * Aborts at a time in milliseconds since 1970, if there is one. A signal of `AbortSignal.timeout` would not do: when
 * only `AbortSignal.any` refers to it, it can be collected before it fires.
 */
export function deadlineAt(time: number | undefined, reason = 'the deadline has come'): AbortSignal {
  const deadline = new AbortController();
  const abort = () => deadline.abort(new Error(reason));
  if (time !== undefined && time <= Date.now()) abort();
  else if (time !== undefined) setTimeout(abort, Math.min(time - Date.now(), MAX_TIMER_MS)).unref();
  return deadline.signal;
}

export const earliest = (...signals: (AbortSignal | undefined)[]) =>
  AbortSignal.any(signals.flatMap((signal) => signal ?? []));

/** Sleeps, or rejects with the signal's own reason. */
export async function wait(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(Math.min(ms, MAX_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
