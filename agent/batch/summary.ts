import { join } from 'node:path';
import { writeBatchReports } from '../../report/batch.ts';
import { type BatchSummary, summarySchema, type TaskRow, taskRowSchema } from '../../report/batch-schema.ts';
import { sumOf } from '../../tools/base/collections.ts';
import { writeJson } from '../../tools/base/files.ts';
import { publicUrl } from '../../tools/code/repo/url.ts';
import { readStored } from '../store/store.ts';
import type { BatchTask } from './manifest.ts';
import { isFinished, type Standing } from './standing.ts';

export const SUMMARY_FILE = 'summary.json';

export const readSummary = (folder: string) => readStored(join(folder, SUMMARY_FILE), summarySchema);

/** `problem` is an error that left no result. */
export function rowOf({ name, task }: BatchTask, standing: Standing | undefined, problem?: string): TaskRow {
  const result = standing?.result;
  return taskRowSchema.parse({
    name,
    repository: publicUrl(task.repository),
    focus: task.focus,
    model: task.model,
    outcome: problem ? 'failed' : (result?.outcome ?? 'pending'),
    finished: !problem && isFinished(standing, task.budget),
    reported: result !== undefined,
    reason: problem ?? result?.reason,
    scores: result?.scores,
    tier: result?.tier,
    mutants: result?.mutants,
    usage: standing?.status.usage,
    findings: result?.findings ?? [],
  });
}

type Head = Omit<BatchSummary, 'usage' | 'counts' | 'tasks'>;

export function summaryOf(head: Head, tasks: TaskRow[]): BatchSummary {
  const total = (key: keyof BatchSummary['usage']) => sumOf(tasks, ({ usage }) => usage?.[key] ?? 0);
  const dollars = tasks.some(({ usage }) => usage?.dollars === null) ? null : total('dollars');
  const counts = { validated: 0, violation: 0, incomplete: 0, failed: 0, pending: 0, bounded: 0 };
  for (const { outcome } of tasks) counts[outcome]++;
  return { ...head, usage: { turns: total('turns'), tokens: total('tokens'), dollars }, counts, tasks };
}

export async function writeSummary(head: Head, tasks: TaskRow[]): Promise<BatchSummary> {
  const summary = summaryOf(head, tasks);
  await writeJson(join(summary.folder, SUMMARY_FILE), summary);
  await writeBatchReports(summary);
  return summary;
}
