import { z } from 'zod';
import { batchFlagsSchema } from './flags-schema.ts';
import { resultSchema, usageSchema } from './run-schema.ts';

const { outcome, scores, tier, mutants, findings } = resultSchema.shape;
const stateSchema = z.enum([...outcome.options, 'pending', 'bounded']);

export const taskRowSchema = z.object({
  name: z.string().describe("Also the name of its run's folder, which lies in the batch's folder"),
  repository: z.string(),
  focus: z.string().optional(),
  model: z.string(),
  outcome: stateSchema.describe('pending: not begun, or not ended. bounded: a hunt with no model found nothing'),
  finished: z.boolean().describe('Whether running the batch again would skip it'),
  reported: z.boolean().describe('Whether its folder holds result.json and the reports'),
  reason: z.string().optional(),
  scores: scores.optional(),
  tier: tier.optional(),
  mutants,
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
export type BatchStop = z.output<typeof stopSchema>;

export const summarySchema = z.object({
  version: z.literal(1),
  manifest: z.string(),
  folder: z.string(),
  started: z.string(),
  ended: z.string().optional().describe('Absent while the batch runs, and after it was killed'),
  stopped: stopSchema.optional().describe('Why it ended before every task had had its turn'),
  budget: z.object({ dollars: z.number().optional(), until: z.string().optional() }),
  flags: batchFlagsSchema.optional().describe('Absent from the summaries of release 0.1.0'),
  usage: usageSchema.pick({ turns: true, tokens: true, dollars: true }),
  counts: z.record(stateSchema, z.number().default(0)),
  tasks: z.array(taskRowSchema).describe("In the manifest's order"),
});
export type BatchSummary = z.output<typeof summarySchema>;
