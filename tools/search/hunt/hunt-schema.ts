import { z } from 'zod';
import { checkReportSchema, stepSchema } from '../check-schema.ts';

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
});
export type HuntReport = z.infer<typeof huntReportSchema>;
