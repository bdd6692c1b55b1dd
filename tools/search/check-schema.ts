import { z } from 'zod';
import { diagnosticSchema } from '../spec/diagnostic-schema.ts';
import type { Value } from '../spec/values.ts';

const valueSchema: z.ZodType<Value> = z.lazy(() =>
  z.union([z.boolean(), z.number(), z.string(), z.array(valueSchema), z.record(z.string(), valueSchema)]),
);

export const stepSchema = z.object({
  /** The action that led to the state: `Init` for the first. */
  action: z.string(),
  arguments: z.array(valueSchema).optional(),
  state: z.record(z.string(), valueSchema),
  /** The variables that differ from the state before. All of them in the first state. */
  changed: z.array(z.string()),
});
export type Step = z.infer<typeof stepSchema>;

export const storyStepSchema = z.object({
  actor: z.string().describe('The node or the thread that took the step'),
  call: z.string().describe('The action with its arguments'),
  changes: z.array(z.string()),
  messages: z.array(z.object({ from: z.string(), to: z.string(), kind: z.string() })),
});
export type StoryStep = z.infer<typeof storyStepSchema>;

export const checkReportSchema = z.object({
  /** `bounded`: a limit stopped the search with nothing found. A simulation is never better than that. */
  verdict: z.enum(['ok', 'bounded', 'violation', 'deadlock', 'error', 'syntax-error']),
  /** What stopped a bounded search. `traces`: the simulation ran all that it was asked to. */
  limit: z.enum(['time', 'memory', 'disk', 'output', 'traces']).optional(),
  mode: z.enum(['search', 'simulation']),
  /** 0 in a simulation, which does not tell states apart. */
  distinctStates: z.number(),
  generatedStates: z.number(),
  depth: z.number().optional(),
  traces: z.number().optional(),
  /** The property that failed, as the configuration names it. `Assert` for a failed assertion. */
  violated: z.string().optional(),
  violatedKind: z.enum(['invariant', 'action', 'liveness', 'assertion']).optional(),
  /** The behaviour that leads to the violation, the deadlock or the error. */
  counterexample: z.array(stepSchema).optional(),
  /** For liveness: the index of the step that the behaviour returns to for ever. The last one means stuttering. */
  loop: z.number().optional(),
  /** For each action, how many steps within the constraints TLC computed. Empty when they were not counted. */
  actions: z.record(z.string(), z.object({ taken: z.number(), file: z.string(), line: z.number() })),
  /** The invariants and properties of the configuration. */
  checked: z.array(z.string()),
  diagnostics: z.array(diagnosticSchema),
  warnings: z.array(z.string()),
  /** The first lines that the spec printed. */
  printed: z.array(z.string()),
  tlc: z.string(),
  ms: z.number(),
});
export type CheckReport = z.infer<typeof checkReportSchema>;
