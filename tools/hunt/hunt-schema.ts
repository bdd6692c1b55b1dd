import { z } from 'zod';
import { checkReportSchema, stepSchema } from '../search/check-schema.ts';
import { diagnosticSchema } from '../spec/diagnostic-schema.ts';

const violationSchema = checkReportSchema.pick({ violatedKind: true }).extend({
  violated: z.string(),
  counterexample: z.array(stepSchema),
});
export type HuntViolation = z.infer<typeof violationSchema>;

const placeSchema = z.object({ module: z.string(), line: z.number(), text: z.string() });

/** How far a hunt looked. */
const reachSchema = z.object({
  /** The outcomes of each IF and CASE below the next-state relation. */
  branches: z.object({
    taken: z.number(),
    total: z.number(),
    missed: z.array(placeSchema.extend({ operator: z.string(), outcome: z.boolean() })),
  }),
  /** The left sides of implications that were never true, so that their properties were not put to the test. */
  idlePremises: z.array(placeSchema.extend({ property: z.string() })),
  /** `depth` is the length of the first behaviour that reached it. */
  goals: z.record(z.string(), z.object({ reached: z.boolean(), depth: z.number().optional() })),
});
export type Reach = z.infer<typeof reachSchema>;

/** `generatedStates` counts steps, `traces` counts walks, and `depth` is the length of the longest behaviour. */
export const huntReportSchema = checkReportSchema.extend({
  seed: z.number(),
  /** Every property that was broken, in the order of finding. `violated` and `counterexample` repeat the first. */
  violations: z.array(violationSchema),
  /** Absent when the explorer did not run. */
  reach: reachSchema.optional(),
  /** In a hunt from traces: how many of their states it could start from. */
  tracedStates: z.number().optional(),
});
export type HuntReport = z.infer<typeof huntReportSchema>;

/** How far the hunts in one configuration have looked. */
export const extentSchema = huntReportSchema.pick({ reach: true, tracedStates: true }).extend({
  config: z.string().describe("The file's name. For a hunt from traces, that of the binding"),
  steps: z.number(),
  depth: z.number(),
  errors: z.array(diagnosticSchema).describe('Where TLC cannot evaluate the spec, or an Assert fails'),
  skipped: z.string().optional().describe('Why nothing was hunted'),
});
export type Extent = z.infer<typeof extentSchema>;

/** hunt.json: what a batch's hunt in a spec folder has done so far. */
export const longHuntSchema = z.object({
  version: z.literal(1),
  specFolder: z.string(),
  hash: z.string().describe('Of the files that were hunted in'),
  seconds: z.number(),
  rounds: z.number().describe('Each has its own number as its seed'),
  finished: z.array(z.string()).describe('The configurations that TLC searched whole, which need no hunt'),
  hunts: z.array(extentSchema),
  violations: z.array(violationSchema.extend({ config: z.string(), seed: z.number() })),
});
export type LongHunt = z.infer<typeof longHuntSchema>;
