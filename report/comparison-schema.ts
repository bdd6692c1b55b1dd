import { z } from 'zod';
import type { Flags } from '../tools/base/commands.ts';
import { scoresSchema, tierSchema } from '../tools/grade/grade-schema.ts';
import type { StartFlags } from './flags-schema.ts';
import { usageSchema } from './run-schema.ts';
import type { Budget, ModelOptions } from './task-schema.ts';

export const METHOD_NAMES = ['bare', 'repair', 'best-of-n', 'agent'] as const;
export type MethodName = (typeof METHOD_NAMES)[number];

const costSchema = usageSchema.pick({ turns: true, tokens: true, estimated: true, dollars: true, seconds: true });
export type Cost = z.output<typeof costSchema>;

const actionResultSchema = z.object({
  events: z.number(),
  matched: z.number(),
  allowsTooMuch: z.number().describe('Refusals that the spec allows, and lines with slack'),
  lacksStep: z.number().describe('Events that the spec forbids, ends otherwise, or has no action for'),
  missing: z.boolean().describe('The task requires it, and the spec does not have it'),
});
export type ActionResult = z.output<typeof actionResultSchema>;

const gradingSchema = z.object({
  scores: scoresSchema.describe('Null where the spec did not get that far, or the task has nothing to measure it by'),
  tier: tierSchema.nullable(),
  events: z.number().nullable().describe('The share of the scoring events that match'),
  strictness: z.number().nullable(),
  mutation: z.number().nullable().describe('The share of mutants that the scored properties catch'),
  branches: z.number().nullish().describe("The share of the spec's branches that the scoring traces take"),
  slack: z.number().nullish().describe('The share of the matched events at which the spec also allows another outcome'),
  codeMutants: z.number().nullish().describe('The share of the changes to the code that the spec notices'),
  plantedBugs: z.number().nullish().describe("The share of those changes that break one of the spec's own properties"),
  violated: z.array(z.string()).optional().describe('Its properties that fail, if it explains every scoring event'),
  actions: z.record(z.string(), actionResultSchema),
  passed: z.boolean().describe('Gold or better, and every measured score is 1'),
  notes: z.array(z.string()),
});
export type Grading = z.output<typeof gradingSchema>;

/** One method's one try at one task, with one model. */
export const attemptSchema = gradingSchema.extend({
  task: z.string(),
  method: z.enum(METHOD_NAMES),
  model: z.string(),
  repeat: z.number(),
  folder: z.string().describe("Relative to the comparison's folder"),
  spec: z.string().optional().describe('Its module, likewise'),
  prompts: z.string().optional().describe("A hash of the prompts. Where it is absent, the comparison's own holds"),
  cost: costSchema,
  mappingCost: costSchema.optional().describe('Of the step that writes a binding and the properties for a frozen spec'),
});
export type Attempt = z.output<typeof attemptSchema>;

export const SCORES = ['syntax', 'runtime', 'conformance', 'invariants'] as const;
/** What can differ between specs that all get full scores. */
export const FINER = ['codeMutants', 'plantedBugs', 'slack', 'branches'] as const;
export const MEASURES = [...SCORES, 'events', 'strictness', 'mutation', ...FINER] as const;
export type Measure = (typeof MEASURES)[number];

export const measureOf = (run: Attempt, name: Measure) => ({ ...run, ...run.scores })[name] ?? null;

export interface Estimate {
  mean: number | null;
  /** The 95% interval of the mean. */
  low: number | null;
  high: number | null;
  /** How many runs got far enough to count. */
  reached: number;
}

export interface MethodSummary {
  /** Means over the runs that reached each score. */
  scores: Grading['scores'];
  estimates: Record<Measure, Estimate>;
  /** The chance that one of k runs passes, averaged over tasks and models, from k = 1. */
  passAt: number[];
  runs: Attempt[];
}

export interface Comparison {
  version: 1;
  folder: string;
  /** Why it ended before every run had, if it did. */
  stopped?: { reason: string; environment: boolean };
  tasks: {
    name: string;
    origin?: string;
    commit?: string;
    scoringEvents: number;
    /** How many changes to the code each spec was tried on. */
    changes?: number;
    /** What every method was given. */
    given?: { files: string[]; traces?: 'probes' | 'logs'; actions: string[]; properties: string[] };
    probingCost?: Cost;
  }[];
  methods: Partial<Record<MethodName, MethodSummary>>;
  /** The same for each model apart. */
  models: Record<string, Partial<Record<MethodName, MethodSummary>>>;
  mapper: string;
  /** What the command line gave, for the command that goes on. */
  asked?: ModelOptions & {
    files: string[];
    subject?: Flags;
    models: string[];
    methods: MethodName[];
    mapper: string;
    repeats: number;
    rounds: number;
    samples: number;
    jobs?: number;
    budget: Budget;
    flags: StartFlags;
    /** Where a recording's relative path holds. */
    cwd?: string;
  };
  prompts: string;
  tlc: string;
  notice: string;
}
