import { z } from 'zod';

const problemSchema = z.object({
  probe: z.string().optional(),
  file: z.string().optional(),
  line: z.number().optional(),
  message: z.string(),
});
export type ProbeProblem = z.infer<typeof problemSchema>;

const siteSchema = z.object({
  probe: z.string(),
  kind: z.enum(['event', 'collect', 'opens']),
  event: z.string(),
  file: z.string(),
  line: z.number(),
  /** The function that holds the probe, and its lines. */
  symbol: z.string(),
  startLine: z.number(),
  endLine: z.number(),
  /** An entry or exit probe without `when`. */
  everyCall: z.boolean(),
  /** The lock, taken by the function itself, under which the probe reads. */
  lock: z.string().optional(),
});
export type ProbeSite = z.infer<typeof siteSchema>;

const runSchema = z.object({
  seed: z.number(),
  path: z.string(),
  status: z.enum(['ok', 'failed', 'hung', 'flooded']),
  events: z.number(),
  /** What matters of the driver's output. */
  output: z.string(),
  ms: z.number(),
});

export const traceReportSchema = z.object({
  status: z.enum(['traced', 'bad-probes', 'setup-failed', 'build-failed', 'target-changed']),
  /** Why the status is not `traced`. */
  problems: z.array(problemSchema),
  /** What matters of the output of a setup or build that failed. */
  output: z.string().optional(),
  sites: z.array(siteSchema),
  /** Fewer than the seeds when the budget ran out, or a driver hung, flooded or wrote no event. */
  runs: z.array(runSchema),
  /** Lines written for each event, over all runs. */
  counts: z.record(z.string(), z.number()),
  /** Events with a count of zero. */
  neverFired: z.array(z.string()),
  /** Other probes that added nothing to any trace. */
  idleProbes: z.array(z.string()),
  /** Exceptions in probes. Each cost the trace an event or a value. */
  faults: z.array(problemSchema.required().extend({ count: z.number() })),
  /** Places where the driver writes probed state itself. */
  driverWrites: z.array(z.object({ file: z.string(), line: z.number(), code: z.string() })),
  /** All that was added to the target, as a unified diff. */
  patch: z.string(),
});
export type TraceReport = z.infer<typeof traceReportSchema>;
