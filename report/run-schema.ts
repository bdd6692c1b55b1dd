import { z } from 'zod';
import { gateReportSchema } from '../tools/gate/gate-schema.ts';
import { flagsSchema } from './flags-schema.ts';
import { type Price, taskSchema } from './task-schema.ts';

export const usageSchema = z.object({
  turns: z.number(),
  tokens: z.number(),
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  estimated: z.boolean().describe('Whether some counts come from the length of the text'),
  dollars: z.number().nullable().describe("Null when the model's price is unknown"),
  seconds: z.number(),
  toolSeconds: z.number(),
});
export type Usage = z.output<typeof usageSchema>;

/** What one call of a model took. The four counts do not overlap. */
export type TokenUsage = Pick<Usage, keyof Price> & { estimated?: boolean };

const endingSchema = z.object({
  stop: z.enum(['verdict', 'budget', 'stall', 'refusal', 'context', 'recording', 'interrupted', 'environment']),
  reason: z.string(),
  fatal: z.boolean().optional().describe('Every other run with this key would fail too'),
});
export type RunEnding = z.output<typeof endingSchema>;

/** What the tools have found out about one revision. A missing key was not measured. */
const measuresSchema = z.object({
  scores: gateReportSchema.shape.scores.partial(),
  checked: z.boolean().optional().describe('Whether TLC found nothing wrong'),
  events: z.number().optional(),
  matched: z.number().optional(),
  actions: z.record(z.string(), z.object({ events: z.number(), matched: z.number() })).optional(),
  gatePassed: z.number().optional().describe("How many of the gate's rows passed"),
});
export type Measures = z.output<typeof measuresSchema>;

const revisionSchema = measuresSchema.extend({
  number: z.number(),
  turn: z.number(),
  tokens: z.number().describe('Spent up to this revision'),
  dollars: z.number().nullable(),
  promptedBy: z.string().optional().describe('The last report on the revision before it'),
});
export type Revision = z.output<typeof revisionSchema>;

export const resultSchema = gateReportSchema.omit({ verdict: true, details: true, tlc: true }).extend({
  version: z.literal(1),
  outcome: z.enum(['validated', 'violation', 'incomplete', 'failed']),
  ...endingSchema.shape,
  folder: z.string(),
  task: taskSchema,
  flags: flagsSchema.optional(),
  source: z
    .object({
      origin: z.string(),
      commit: z.string().optional(),
      dirty: z.boolean(),
      movedTo: z.string().optional().describe('Where the code lies now, if it was moved along with the run'),
    })
    .optional(),
  kept: z.number().optional().describe('The revision in spec/'),
  revisions: z.array(revisionSchema.extend({ diff: z.string() })),
  usage: usageSchema,
  priceNote: z.string().optional().describe('Why the dollars are only an upper bound'),
  versions: z.object({ tlafit: z.string(), node: z.string(), tlc: z.string().optional(), prompts: z.string() }),
});
export type RunResult = z.output<typeof resultSchema>;

/** task.json */
export const recordSchema = z.object({
  version: z.literal(1),
  created: z.string(),
  task: taskSchema,
  tools: z.object({ tla2tools: z.string().optional(), lib: z.array(z.string()).optional() }),
  flags: flagsSchema.optional(),
  versions: resultSchema.shape.versions,
  /** A run keeps the rules that it began under. */
  rules: gateReportSchema.shape.rules,
});
export type RunRecord = z.output<typeof recordSchema>;
