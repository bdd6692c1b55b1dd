import { z } from 'zod';

const count = z.number().int().nonnegative();
const place = { trace: z.string(), line: count };

/** One `before` or `after` entry on which spec and trace disagree, or one `expect` that is false. Values are TLA+. */
const diffSchema = z.object({
  expression: z.string(),
  spec: z.string(),
  trace: z.string(),
  isExpectation: z.literal(true).optional(),
});

/** A conjunct that was false, in the spec (`specLine`) or in the binding (`key`), with its operands' values. */
const blameSchema = z.object({
  specModule: z.string().optional(),
  specLine: count.optional(),
  /** A path into the binding, such as `events.Vote[2].when`. */
  key: z.string().optional(),
  conjunct: z.string().optional(),
  values: z.record(z.string(), z.string()).optional(),
  /** The action of `Next` that the conjunct belongs to, which differs from `action` under a dispatcher. */
  leaf: z.string().optional(),
});

const contextSchema = z.object({
  /** The line itself, shortened. */
  text: z.string(),
  /** Who wrote the line, such as `node = 2`. */
  node: z.string().optional(),
  /** That node's last events before the line, or the trace's if the node is unknown. */
  recent: z.array(z.object({ line: z.number(), text: z.string() })),
});

const mismatchKinds = ['disabled', 'too-permissive', 'wrong-effect', 'wrong-prestate', 'unbound', 'error'] as const;

const mismatchSchema = blameSchema.extend({
  ...place,
  event: z.string(),
  probe: z.string().optional(),
  /** The operator that the binding names, or `(stutter)`, `(ignored)` or `(unbound)`. */
  action: z.string(),
  /** The action with its arguments' values. */
  call: z.string().optional(),
  kind: z.enum(mismatchKinds),
  /** For `too-permissive`: what the refused step would change, with the present value as `trace`. */
  diffs: z.array(diffSchema).optional(),
  /** Where the action's other branches stopped, for `disabled`. */
  alternatives: z.array(blameSchema).optional(),
  /** TLC's words for an `error`, or a sentence that explains another kind. */
  message: z.string().optional(),
  provisional: z.boolean(),
  context: contextSchema.optional(),
});

const tallySchema = z.object({ rejected: count, tried: count });

const strictnessSchema = tallySchema.extend({
  /** The corruptions of compared fields, by the operator that the binding names. */
  actions: z.record(z.string(), tallySchema),
  /** The same corruptions by field, worst first, with a line at which one passed. */
  fields: z.array(
    tallySchema.extend({
      event: z.string(),
      field: z.string(),
      accepted: z.object({ ...place, value: z.string() }).optional(),
    }),
  ),
  /** Recorded fields that are not `unused` and of which no corruption was rejected. */
  unchecked: z.array(z.object({ event: z.string(), field: z.string() })),
  /** Variables that no `before`, `after` or `expect` of a matched line reads. */
  uncompared: z.array(z.string()),
  /** Variables that are compared, but only ever with values that never vary. */
  constant: z.array(z.string()),
  /** Changes that can give another legal behaviour, and so stay out of the score. */
  other: z.object({ arguments: tallySchema, drops: tallySchema, repeats: tallySchema, swaps: tallySchema }),
});

const slackSchema = blameSchema.pick({ specModule: true, specLine: true, conjunct: true }).extend({
  ...place,
  event: z.string(),
  /** The action of `Next` that could have ended otherwise. */
  action: z.string(),
  diffs: z.array(diffSchema),
  context: contextSchema.optional(),
});

const coverageSchema = z.object({
  /** Matched lines that it explains. */
  taken: count,
  /** Those of them at which it changed a variable. */
  changed: count,
  /** Matched lines at which it was checked as refused. */
  refusals: count,
  /** Matched lines whose `refuses` could not test it: Next gives it no such arguments, or they name other actions. */
  hollow: count.optional(),
  /** The binding's events whose `action` can reach it. */
  events: z.array(z.string()),
  /** Whether a silent step can reach it. */
  silent: z.boolean(),
});

export const branchCoverageSchema = z.object({
  taken: count,
  total: count,
  /** `text` never had this `outcome` in a step. `waived` is the binding's reason. */
  missed: z.array(
    z.object({
      id: count,
      operator: z.string(),
      module: z.string(),
      line: count,
      text: z.string(),
      outcome: z.boolean(),
      waived: z.string().optional(),
    }),
  ),
});
export type BranchCoverage = z.infer<typeof branchCoverageSchema>;

/** A property that the code's own steps break, at or after a line that the spec does not explain. */
const breachSchema = z.object({
  ...place,
  property: z.string(),
  /** The last line up to there that did not match. */
  after: count,
  /** Variables that the property reads, and that may not hold what the code had. With any, it shows nothing. */
  unsure: z.array(z.string()),
});
export type Breach = z.infer<typeof breachSchema>;

const linesSchema = z.object({ events: count, matched: count });

export const conformReportSchema = z.object({
  /** `bounded`: no mismatch was found, but a limit ended the check of a trace early (see `stopped`). */
  verdict: z.enum(['conforms', 'mismatch', 'bounded']),
  events: count,
  matched: count,
  actions: z.record(z.string(), linesSchema),
  /** Of the matched lines in `actions`, those that the code refused and that took no step. */
  refusals: z.record(z.string(), count).optional(),
  mismatches: z.array(mismatchSchema),
  traces: z.array(
    linesSchema.extend({
      path: z.string(),
      /** The most states that explained the trace at any one line. */
      candidates: count,
      stopped: z.object({ line: count, reason: z.string() }).optional(),
      /** The ids of the branches and conditions that it takes. */
      outcomes: z.array(count).optional(),
    }),
  ),
  coverage: z.record(z.string(), coverageSchema),
  model: z.object({
    init: z.string(),
    next: z.string(),
    /** The configuration's relation, where the binding names another. */
    configuredNext: z.string().optional(),
    constants: z.record(z.string(), z.string()),
    overrides: z.record(z.string(), z.string()),
  }),
  /** The arms of IF and CASE and the disjuncts inside the actions, down through their helpers. */
  branches: branchCoverageSchema.optional(),
  /** The operands of their conditions, each as the one that decides it. */
  conditions: branchCoverageSchema.optional(),
  strictness: strictnessSchema.optional(),
  slack: z.array(slackSchema).optional(),
  /** Guards that could be deleted without a refusal or any slack showing it. */
  unexercisedGuards: z
    .array(z.object({ action: z.string(), specModule: z.string(), specLine: count, conjunct: z.string() }))
    .optional(),
  /** The first line of each trace that breaks each property. `certain`: every explanation of the trace breaks it. */
  violations: z.array(z.object({ ...place, property: z.string(), certain: z.boolean() })).optional(),
  breaches: z.array(breachSchema).optional(),
  /** The binding's waivers for `uncompared`, `constant` and `slack`, which list their items all the same. */
  waived: z.object({ hidden: z.array(z.string()), nondeterministic: z.array(z.string()) }).optional(),
  /** Properties that were not checked at every step, since they are `slow` or TLC met an error in them. */
  unevaluated: z.array(z.object({ property: z.string(), slow: z.boolean(), why: z.string() })).optional(),
  warnings: z.array(z.string()),
  tlc: z.string(),
  ms: count,
});

export type ConformReport = z.infer<typeof conformReportSchema>;
export type Mismatch = z.infer<typeof mismatchSchema>;
export type MismatchKind = Mismatch['kind'];
export type Blame = z.infer<typeof blameSchema>;
export type LineContext = z.infer<typeof contextSchema>;
export type Diff = z.infer<typeof diffSchema>;
export type Strictness = z.infer<typeof strictnessSchema>;
export type Tally = z.infer<typeof tallySchema>;
export type Slack = z.infer<typeof slackSchema>;
export type Coverage = z.infer<typeof coverageSchema>;

const inspectReportSchema = z.object({
  ...place,
  event: z.string(),
  expression: z.string(),
  /** Whether the line itself matched. */
  matched: z.boolean(),
  /** The expression's distinct values over the states that explain the trace up to the line, and through it. */
  before: z.array(z.string()),
  after: z.array(z.string()),
  /** Earlier lines that did not match, after which the states are a guess. */
  earlierMismatches: count,
});

export type InspectReport = z.infer<typeof inspectReportSchema>;
