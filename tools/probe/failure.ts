import type { ProbeProblem, TraceReport } from './trace-schema.ts';

/** Ends the tracing with a status other than `traced`. */
export class TraceFailure extends Error {
  constructor(readonly outcome: Pick<TraceReport, 'status' | 'problems' | 'output'>) {
    super(outcome.status);
  }
}

export const badProbes = (...problems: ProbeProblem[]) => new TraceFailure({ status: 'bad-probes', problems });
