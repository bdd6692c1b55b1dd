import { type RunResult, resultSchema } from '../../report/run-schema.ts';
import type { Budget } from '../../report/task-schema.ts';
import { type RunStatus, readStatus } from '../status.ts';
import { hasRun, layoutOf, readStored } from '../store/store.ts';

/** What a run's folder says of it. */
export interface Standing {
  status: RunStatus;
  /** Absent unless the run has ended, and the result on the disk is of that ending. */
  result?: RunResult;
}

export async function standingOf(folder: string): Promise<Standing | undefined> {
  if (!hasRun(folder)) return undefined;
  const status = await readStatus(folder);
  const result = status.outcome && (await readStored(layoutOf(folder).result, resultSchema));
  return result?.usage.seconds === status.usage.seconds ? { status, result } : { status };
}

/** Whether running it again with the budget `wanted` would add nothing. */
export function isFinished(standing: Standing | undefined, wanted: Budget): boolean {
  if (!standing?.result) return false;
  const { stop, usage, task } = standing.result;
  if (stop !== 'budget') return stop !== 'interrupted' && stop !== 'environment';
  if (usage.turns >= wanted.turns || usage.seconds >= wanted.minutes * 60) return true;
  return Object.entries(wanted).every(([limit, amount]) => task.budget[limit as keyof Budget] >= amount);
}
