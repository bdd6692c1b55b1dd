import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type RunResult, resultSchema } from '../../report/run-schema.ts';
import type { Budget } from '../../report/task-schema.ts';
import { subjectSchema, type Task } from '../../report/task-schema.ts';
import { readJson } from '../../tools/base/files.ts';
import { publicUrl } from '../../tools/code/repo/url.ts';
import { type RunStatus, readStatus } from '../status.ts';
import { layoutOf, readRecord } from '../store/store.ts';

/** What a run's folder says of it. */
export interface Standing {
  status: RunStatus;
  /** Absent unless the run has ended, and the result on the disk is of that ending. */
  result?: RunResult;
}

export function hasRun(folder: string): boolean {
  return existsSync(layoutOf(folder).record);
}

export async function standingOf(folder: string): Promise<Standing | undefined> {
  if (!hasRun(folder)) return undefined;
  const status = await readStatus(folder);
  const path = layoutOf(folder).result;
  if (!status.outcome || !existsSync(path)) return { status };
  const result = await readJson(path, resultSchema);
  return result.usage.seconds === status.usage.seconds ? { status, result } : { status };
}

/** Whether running it again with the budget `wanted` would add nothing. */
export function isFinished(standing: Standing | undefined, wanted: Budget): boolean {
  if (!standing?.result) return false;
  const { stop, usage, task } = standing.result;
  if (stop !== 'budget') return stop !== 'interrupted' && stop !== 'environment';
  if (usage.turns >= wanted.turns || usage.seconds >= wanted.minutes * 60) return true;
  return Object.entries(wanted).every(([limit, amount]) => task.budget[limit as keyof Budget] >= amount);
}

/** The keys in which a task asks for something else than the run in its folder was begun on. */
export async function changedKeys(folder: string, task: Task): Promise<string[]> {
  if (!hasRun(folder)) return [];
  const begun = (await readRecord(folder)).task;
  const asked: Task = JSON.parse(JSON.stringify({ ...task, repository: publicUrl(task.repository) }));
  return subjectSchema.keyof().options.filter((key) => !isDeepStrictEqual(begun[key], asked[key]));
}
