import { join } from 'node:path';
import { z } from 'zod';
import { batchDocument } from '../../report/batch.ts';
import { writeDocument } from '../../report/write.ts';
import { sumOf } from '../../tools/base/collections.ts';
import { writeJson } from '../../tools/base/files.ts';
import { publicUrl } from '../../tools/code/repo/url.ts';
import { usageSchema } from '../budget.ts';
import { resultSchema } from '../result.ts';
import type { NamedTask } from './manifest.ts';
import { isFinished, type Standing } from './standing.ts';

export const SUMMARY_FILE = 'summary.json';

const { outcome, scores, tier, findings } = resultSchema.shape;
const stateSchema = z.enum([...outcome.options, 'pending']);

const taskRowSchema = z.object({
  name: z.string().describe("Also the name of its run's folder, which lies in the batch's folder"),
  repository: z.string(),
  focus: z.string().optional(),
  model: z.string(),
  outcome: stateSchema.describe('pending: not begun, or not ended'),
  finished: z.boolean().describe('Whether running the batch again would skip it'),
  reported: z.boolean().describe('Whether its folder holds result.json and the reports'),
  reason: z.string().optional(),
  scores: scores.optional(),
  tier: tier.optional(),
  usage: usageSchema.optional(),
  findings: z.array(
    findings.element.pick({ invariant: true, confirmed: true, suppliedBy: true, statement: true, explanation: true }),
  ),
});
export type TaskRow = z.output<typeof taskRowSchema>;

const stopSchema = z.object({
  cause: z.enum(['deadline', 'budget', 'provider', 'interrupted']),
  reason: z.string(),
});
export type Stop = z.output<typeof stopSchema>;

export const summarySchema = z.object({
  version: z.literal(1),
  manifest: z.string(),
  folder: z.string(),
  started: z.string(),
  ended: z.string().optional().describe('Absent while the batch runs, and after it was killed'),
  stopped: stopSchema.optional().describe('Why it ended before every task had had its turn'),
  budget: z.object({ dollars: z.number().optional(), until: z.string().optional() }),
  usage: usageSchema.pick({ turns: true, tokens: true, dollars: true }),
  counts: z.record(stateSchema, z.number()),
  tasks: z.array(taskRowSchema).describe("In the manifest's order"),
});
export type BatchSummary = z.output<typeof summarySchema>;

/** `problem` is an error that left no result. */
export function rowOf({ name, task }: NamedTask, standing: Standing | undefined, problem?: string): TaskRow {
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
    usage: standing?.status.usage,
    findings: result?.findings ?? [],
  });
}

export function summarize(head: Omit<BatchSummary, 'usage' | 'counts' | 'tasks'>, tasks: TaskRow[]): BatchSummary {
  const total = (key: keyof BatchSummary['usage']) => sumOf(tasks, ({ usage }) => usage?.[key] ?? 0);
  const dollars = tasks.some(({ usage }) => usage?.dollars === null) ? null : total('dollars');
  const counts = { validated: 0, violation: 0, incomplete: 0, failed: 0, pending: 0 };
  for (const { outcome } of tasks) counts[outcome]++;
  return { ...head, usage: { turns: total('turns'), tokens: total('tokens'), dollars }, counts, tasks };
}

export async function writeSummary(summary: BatchSummary): Promise<void> {
  await writeJson(join(summary.folder, SUMMARY_FILE), summary);
  await writeDocument(batchDocument(summary), summary.folder);
}
