import { z } from 'zod';
import { plural } from '../base/text.ts';
import { branchCoverageSchema } from '../conform/conform-schema.ts';
import { gradeReportSchema, scoresSchema, tallySchema, tierSchema } from '../grade/grade-schema.ts';
import { extentSchema } from '../hunt/hunt-schema.ts';
import { stepSchema, storyStepSchema } from '../search/check-schema.ts';
import { RULES } from './rules.ts';

export const CHECKS = [
  'syntax',
  'runtime',
  'sameModel',
  'conformance',
  'coverage',
  'strictness',
  'tightness',
  'invariants',
] as const;
export type CheckName = (typeof CHECKS)[number];

const rowSchema = z.object({
  passed: z.boolean(),
  reached: z.boolean().describe('False when an earlier failure kept this check from running'),
  evidence: z.string(),
  problems: z.array(z.string()).describe('What must change for the check to pass'),
});
export type Row = z.output<typeof rowSchema>;
export type Rows = Record<CheckName, Row>;

const looseningSchema = z.object({
  kind: z.enum([
    'hidden',
    'unobservable',
    'spontaneous',
    'nondeterministic',
    'unused',
    'ignored',
    'stutter',
    'silent',
    'start',
    'windows',
    'constraint',
    'size',
    'bounded',
    'hunted',
    'goal',
    'branch',
    'condition',
    'unrun',
    'outside',
    'unmeasured',
    'constant',
    'unsearched',
    'slow',
    'seen',
    'driver',
    'withdrawn',
    'changed',
    'accepted',
    'unrecorded',
    'unprobed',
  ]),
  subject: z.string(),
  reason: z.string(),
});
export type Loosening = z.output<typeof looseningSchema>;

export const placeSchema = z.object({ file: z.string(), line: z.number() });

const findingSchema = z.object({
  invariant: z.string(),
  confirmed: z.boolean().describe('Whether the real code was seen to break the property, in a trace that conforms'),
  suppliedBy: z
    .enum(['user', 'spec'])
    .describe("Whether the user asked for the property, or the spec's author chose it"),
  statement: z.string().optional().describe("The user's words for the property"),
  definition: z.string().describe('The property in TLA+'),
  inWords: z.string().optional().describe('That formula, read aloud'),
  comment: z.string().optional().describe("What the spec's author wrote above it"),
  brokenBy: z
    .object({ conjunct: z.string(), values: z.record(z.string(), z.string()) })
    .optional()
    .describe('The part of it that is false after the last step, and the values that make it so'),
  explanation: z.string().optional().describe("The model's account, which nothing has checked"),
  accepted: z.string().optional().describe("The user's reason for accepting the finding"),
  unconfirmedBecause: z.string().optional(),
  config: z.string().optional(),
  counterexample: z.array(stepSchema).optional(),
  script: z.string().optional().describe('The steps that the driver was given'),
  crash: placeSchema
    .partial()
    .extend({ seed: z.number(), output: z.string() })
    .optional()
    .describe('For a crash or a deadlock of the code, whose message stands in `definition`'),
  witness: z.object({ trace: z.string(), line: z.number() }).optional().describe('Where a real trace breaks it'),
  steps: z
    .array(
      storyStepSchema
        .partial()
        .extend({ name: z.string(), detail: z.string().optional(), code: placeSchema.optional() }),
    )
    .describe('The last events of the real trace, or else the steps of the counterexample'),
  earlierSteps: z.number().optional().describe('How many steps of the real trace came before these'),
  reproduce: z.string().describe('A command that shows it again'),
});
export type Finding = z.output<typeof findingSchema>;

const actionRowSchema = z.object({
  name: z.string(),
  line: z.number(),
  under: z.string().optional().describe('The dispatcher that events name for it, whose `strictness` it repeats'),
  tla: z.string(),
  code: z.array(placeSchema.extend({ symbol: z.string(), text: z.string() })).describe('The probed functions'),
  events: z.number().describe('Matched lines that took the action, and lines at which it mismatched'),
  matched: z.number(),
  refusals: z.number(),
  strictness: z.object({ rejected: z.number(), tried: z.number() }).optional(),
  mutants: z.object({ caught: z.number(), tried: z.number() }).optional(),
});
export type ActionRow = z.output<typeof actionRowSchema>;

const eventRowSchema = actionRowSchema.pick({ name: true, matched: true, refusals: true, strictness: true }).extend({
  events: z.number(),
});
export type EventRow = z.output<typeof eventRowSchema>;

const propertyRowSchema = z.object({
  name: z.string(),
  statement: z.string().optional().describe("The user's words for it"),
  definition: z.string(),
  holds: z.boolean(),
  mutantsCaught: z.number(),
});

const codeChangeSchema = placeSchema.extend({
  symbol: z.string(),
  text: z.string(),
  change: z.string(),
  reached: z.boolean().describe('Whether any run got to where it makes a difference'),
  sameTraces: z.number().optional().describe('How many runs got there, if it altered the trace of none'),
  reason: z.string().optional().describe('For waiving it'),
});

const codeMutantsSchema = tallySchema.extend({
  further: tallySchema
    .extend({ seed: z.number().describe('As `--mutant-seed` takes it. The run was shown no later sample') })
    .optional()
    .describe('The part of them that was drawn after an earlier sample had failed'),
  possible: z.number().describe('The changes that the sample was drawn from'),
  survivors: z.array(codeChangeSchema),
  waived: z.array(codeChangeSchema).describe('They were drawn too, and others were tried in their place'),
  unreached: z.array(codeChangeSchema).default([]).describe('Not drawn, and sure to go unnoticed: no run reaches them'),
  idleWaivers: z.array(z.string()).default([]).describe('The keys of `waive.code` that fit no possible change'),
});
export type CodeMutants = z.output<typeof codeMutantsSchema>;

/** Why a change went unnoticed. */
export function effectInWords({ reached, sameTraces }: CodeMutants['survivors'][number]): string {
  if (!reached) return 'no run got to where that matters';
  return sameTraces
    ? `it altered nothing recorded in ${plural(sameTraces, 'run')}`
    : 'the spec allows the traces that it gives';
}

/** What was waived stands beside the count, which would otherwise say more than it does. */
export function noticedInWords({ caught, tried, waived }: CodeMutants): string {
  if (tried === 0)
    return `was tried on no change to the code, since ${waived.length > 0 ? 'all that could be made are waived' : 'none could be made'}`;
  return `noticed ${caught} of ${plural(tried, 'change')} to the code${waived.length > 0 ? `, with ${waived.length} more waived` : ''}`;
}

export const gateReportSchema = z.object({
  verdict: z.enum(['validated', 'violation', 'failed']).describe('violation: only a property fails'),
  gate: z.record(z.enum(CHECKS), rowSchema),
  scores: scoresSchema,
  tier: tierSchema.nullable(),
  mutants: tallySchema.optional().describe('Small changes to the actions, and how many of them a property caught'),
  unprotectedGuards: gradeReportSchema.shape.unprotectedGuards
    .default([])
    .describe('Guards that no property was seen to need'),
  branches: branchCoverageSchema.optional().describe('The branches of the spec that the real code took'),
  conditions: branchCoverageSchema.optional(),
  codeMutants: codeMutantsSchema
    .optional()
    .describe('Small changes to the code, and how many of them the spec noticed'),
  hunts: z.array(extentSchema).default([]),
  huntSeconds: z.number().optional().describe('The time of the hunt that followed the other checks'),
  rules: z.number().default(RULES.first).describe('The rules that were applied'),
  findings: z.array(findingSchema),
  loosenings: z.array(looseningSchema),
  actions: z.array(actionRowSchema),
  eventRows: z.array(eventRowSchema).optional().describe('Every event once, by the operator that it is bound to'),
  properties: z.array(propertyRowSchema).default([]),
  figures: z.object({
    traces: z.number(),
    events: z.number(),
    matched: z.number(),
    states: z.number().nullable(),
    strictness: z.number().nullable(),
  }),
  tlc: z.string(),
  details: z.string().describe('The reports behind the failing rows, as text'),
});
export type GateReport = z.output<typeof gateReportSchema>;

export function row(evidence: string, problems: string[]): Row {
  return { passed: problems.length === 0, reached: true, evidence: [evidence, ...problems].join('\n'), problems };
}

export function notReached(why: string): Row {
  return { passed: false, reached: false, evidence: `not reached: ${why}`, problems: [] };
}

export function rowsNotReached(why: string): Rows {
  return Object.fromEntries(CHECKS.map((name) => [name, notReached(why)])) as Rows;
}
