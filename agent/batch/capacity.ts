import { availableParallelism } from 'node:os';
import { memoryBytes } from '../../tools/base/machine.ts';

/** A run's heaviest step is TLC, which takes a core or more, and a heap of up to this size. */
const BYTES_PER_RUN = 4 * 2 ** 30;
const CORES_PER_RUN = 2;

/** How many runs a machine carries at once. */
export function defaultConcurrency(cores = availableParallelism(), bytes = memoryBytes()): number {
  return Math.max(1, Math.floor(Math.min(cores / CORES_PER_RUN, bytes / BYTES_PER_RUN)));
}
