import { z } from 'zod';
import { extentSchema } from '../hunt/hunt-schema.ts';
import { stepSchema } from '../search/check-schema.ts';
import { diagnosticSchema } from '../spec/diagnostic-schema.ts';

export const TIERS = ['bronze', 'silver', 'gold', 'diamond'] as const;
export const tierSchema = z.enum(TIERS);
export type Tier = z.infer<typeof tierSchema>;

/** A share. Null stands for no measurement, which is not the same as 0. */
const scoreSchema = z.number().min(0).max(1).nullable();
export const scoresSchema = z.object({
  syntax: scoreSchema,
  runtime: scoreSchema,
  conformance: scoreSchema,
  invariants: scoreSchema,
});

/** States and counts fix the answer. Time is only a backstop, and `timeouts` says when it was hit. */
export const limitsSchema = z.object({
  /** Distinct states that the search of Name.cfg may find. */
  states: z.number().int().positive().default(1_000_000),
  /** The same for each Name.<label>.cfg. */
  labelledStates: z.number().int().positive().default(20_000),
  /** Behaviours to simulate in a configuration that does not finish, and their length. */
  behaviours: z.number().int().positive().default(500),
  depth: z.number().int().positive().default(60),
  /** Steps for the explorer in such a configuration. 0 turns it off. */
  huntSteps: z.int32().nonnegative().default(200_000),
  seed: z.number().int().nonnegative().default(1),
  /** Time for each search and each simulation of one configuration. */
  configurationMs: z.number().positive().default(120_000),
  /** The same, where it is less, for each Name.<label>.cfg and for each batch of mutants. */
  sideMs: z.number().positive().default(Number.MAX_SAFE_INTEGER),
  /** Mutants of the actions, spread evenly over them. 0 turns mutation off. */
  mutants: z.number().int().nonnegative().default(100),
  /** Distinct states, the explorer's steps, behaviours in place of those, and time for one mutant in one configuration. */
  mutantStates: z.number().int().positive().default(2_000),
  mutantSteps: z.int32().positive().default(4_000),
  mutantBehaviours: z.number().int().positive().default(30),
  mutantMs: z.number().positive().default(5_000),
  /** Once a property beyond type correctness has caught a mutant, the others are hunted in the widest model only. */
  firstCatch: z.boolean().default(false),
  /** Whether to mutate the invariants too, as TLA-Prover does. */
  tlaProver: z.boolean().default(true),
});
export type GradeLimits = z.output<typeof limitsSchema>;

const counterexampleSchema = z.array(stepSchema);
export const tallySchema = z.object({ caught: z.number(), tried: z.number() });
const placeSchema = z.object({ module: z.string(), line: z.number(), text: z.string() });

const configurationSchema = z.object({
  /** The file's name, without its folder. */
  file: z.string(),
  /** Whether the search covered every state of the bounded model. */
  finished: z.boolean(),
  verdict: z.enum(['ok', 'bounded', 'violation', 'deadlock', 'error']),
  distinctStates: z.number(),
  simulated: z.boolean(),
  /** For a search that did not finish. */
  hunt: extentSchema.optional(),
  errors: z.array(diagnosticSchema),
  deadlock: counterexampleSchema.optional(),
  /** The actions that made a step that stays within the constraints. */
  taken: z.array(z.string()),
  /** The properties that the file lists. */
  properties: z.array(z.string()),
  /** Absent when the file names no usable behaviour; `errors` then says why. */
  model: z
    .object({
      init: z.string(),
      next: z.string(),
      constants: z.record(z.string(), z.string()),
      overrides: z.record(z.string(), z.string()),
      constraints: z.array(z.string()),
    })
    .optional(),
});
export type Configuration = z.infer<typeof configurationSchema>;

const actionGradeSchema = z.object({ taken: z.boolean(), error: z.string().optional(), mutants: tallySchema });
export type ActionGrade = z.infer<typeof actionGradeSchema>;

const propertyGradeSchema = z.object({
  kind: z.enum(['invariant', 'action', 'liveness']),
  /** False after a violation or an error, and null when TLC never got to check it. */
  holds: z.boolean().nullable(),
  /** It holds in every state of a configuration that finished. Otherwise nothing was found before a limit. */
  exhaustive: z.boolean(),
  /** It only says which sets the variables range over. */
  typeOnly: z.boolean(),
  mutantsCaught: z.number(),
  error: z.string().optional(),
  counterexample: counterexampleSchema.optional(),
  /** For liveness: the index of the step that the counterexample returns to for ever. */
  loop: z.number().optional(),
  /** The configuration in which it failed. */
  config: z.string().optional(),
  /** Only the explorer found that. */
  hunted: z.boolean().optional(),
  definition: z.string(),
  /** A hash of the definition and all that it calls, without comments or layout. */
  fingerprint: z.string(),
});
export type PropertyGrade = z.infer<typeof propertyGradeSchema>;

const mutantSchema = placeSchema.extend({
  /** The action, or for TLA-Prover's mutants the invariant, that was changed. */
  target: z.string(),
  kind: z.enum(['drop-guard', 'skip-update', 'flip-comparison', 'shift-by-one', 'negate-conjunct', 'swap-constant']),
  /** What stands in place of `text`. */
  replacement: z.string(),
  /** `survived`: all its states were searched. `bounded`: a limit came first. `error`: TLC could not evaluate it. */
  outcome: z.enum(['caught', 'survived', 'bounded', 'error']),
  caughtBy: z.array(z.string()),
});
export type MutantResult = z.infer<typeof mutantSchema>;

export const gradeReportSchema = z.object({
  tier: tierSchema,
  /** Why the spec is in this tier and not the next. */
  reason: z.string(),
  scores: scoresSchema,
  diagnostics: z.array(diagnosticSchema),
  /** For a spec that SANY rejects: whether each definition parses alone. */
  definitions: z.array(z.object({ name: z.string(), line: z.number(), parses: z.boolean() })).optional(),
  /** The configuration that was made up for a spec that has none. */
  guessedConfig: z.string().optional(),
  /** Name.cfg first. */
  configurations: z.array(configurationSchema),
  actions: z.record(z.string(), actionGradeSchema),
  /** Every invariant, action property and liveness property that a configuration lists. */
  invariants: z.record(z.string(), propertyGradeSchema),
  conformance: z
    .object({
      events: z.number(),
      matched: z.number(),
      /** The share of all events that match. */
      pooled: z.number(),
      actions: z.record(z.string(), z.object({ events: z.number(), matched: z.number() })),
      withoutEvents: z.array(z.string()),
      /** Present when the binding names another next-state relation than the configuration. */
      otherRelation: z.object({ binding: z.string(), config: z.string() }).optional(),
    })
    .optional(),
  /** Absent when no invariant or action property holds, since nothing could catch a mutant. */
  mutation: tallySchema.extend({ possible: z.number(), mutants: z.array(mutantSchema) }).optional(),
  /** Guards that were dropped without any property noticing. */
  unprotectedGuards: z.array(placeSchema.extend({ action: z.string(), exhaustive: z.boolean() })),
  /** Implications whose left side, the `text`, was never true. */
  vacuousImplications: z.array(placeSchema.extend({ property: z.string(), exhaustive: z.boolean() })),
  /** What mutating the invariants alone would conclude. */
  tlaProver: tallySchema.extend({ diamond: z.boolean(), mutants: z.array(mutantSchema) }).optional(),
  /** With `before`: that spec's tier, and TLA-Prover's reward for the repair. */
  repair: z.object({ before: tierSchema, reward: z.number() }).optional(),
  /** The steps that ran out of time. When there are none, every run gives this same report. */
  timeouts: z.array(z.string()),
  /** TLC's version. */
  tlc: z.string(),
});
export type GradeReport = z.infer<typeof gradeReportSchema>;
