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

const changeSchema = z.object({
  id: z.number(),
  file: z.string(),
  line: z.number(),
  symbol: z.string(),
  kind: z.enum(['never-true', 'never-false', 'boundary', 'lost-update']),
  /** The original expression or statement, on one line. */
  text: z.string(),
  /** What the change does, in words. */
  change: z.string(),
  /** It changes the whole condition of an `if` or a ternary, and not one operand. */
  isBranch: z.boolean(),
  /** Shared by the changes of one expression or statement. No change has it as its id. */
  site: z.number(),
});
/** A small change to the modelled code that a run can switch on. */
export type CodeChange = z.infer<typeof changeSchema>;

const markSchema = changeSchema.pick({ file: true, line: true, symbol: true, text: true, site: true });
/** A changed line of modelled code. A run that reached its site ran it. */
export type Mark = z.infer<typeof markSchema>;

const crashSchema = z.object({
  kind: z.enum(['crash', 'deadlock']),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  /** A copy of the trace that ends with the line of the call that crashed. */
  withLastCall: z.string().optional(),
  /** That line was written on entering the call, so it cannot be of an earlier one. */
  isAtEntry: z.boolean().optional(),
});
export type Crash = z.infer<typeof crashSchema>;

const runSchema = z.object({
  seed: z.number(),
  /** The script that steered the run, as the request named it. */
  script: z.string().optional(),
  path: z.string(),
  status: z.enum(['ok', 'failed', 'hung', 'flooded']),
  events: z.number(),
  /** What matters of the driver's output. */
  output: z.string(),
  ms: z.number(),
  /** With switches: the changes that can matter in this run, and the sites that it evaluated. */
  reached: z.array(z.number()).optional(),
  /** If there were several, it numbers the thread that wrote each line. Only intervals need that in the trace itself. */
  threadsFile: z.string().optional(),
  /** Set if the target's own code crashed or deadlocked. The status is still `ok` if only a thread died. */
  crash: crashSchema.optional(),
});
export type DriverRun = z.infer<typeof runSchema>;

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
  /** The probes and the driver, as a unified diff. */
  patch: z.string(),
  /** With switches: the changes that the build holds. */
  changes: z.array(changeSchema).optional(),
  /** With switches: the probed functions, and all that they call. */
  modelled: z.array(siteSchema.pick({ file: true, startLine: true, endLine: true })).optional(),
  /** With a base folder: the lines that differ from it. */
  marks: z.array(markSchema).optional(),
  warnings: z.array(z.string()).optional(),
});
export type TraceReport = z.infer<typeof traceReportSchema>;
