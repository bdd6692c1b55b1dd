import { totalmem } from 'node:os';

export const MEBIBYTE = 2 ** 20;

/** A longer delay overflows Node's timers, which then fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** The machine's memory in bytes, or a container's limit where that is less. */
export function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}
