import { uniqueBy } from '../base/collections.ts';
import type { TraceReport } from '../probe/trace-schema.ts';
import type { Evidence } from './evidence/evidence.ts';

/** What every program promises, and no spec has to state. */
export const UNSTATED = { crash: 'NoCrash', deadlock: 'NoDeadlock' } as const;

type Run = TraceReport['runs'][number];

/** The runs that ended in the target's own code, after steps that the spec all allows. */
export function crashesOf({ tracing, conformance, steerings = [] }: Evidence): Run[] {
  return [{ tracing, conformance }, ...steerings].flatMap(
    (one) =>
      one.tracing?.runs.filter(
        ({ crash, path, events }) =>
          crash &&
          (events === 0 ||
            one.conformance?.traces.some((trace) => trace.path === path && trace.matched === trace.events)),
      ) ?? [],
  );
}

/** One run for each kind, and a script's where there is one. */
export const tellingCrashes = (evidence: Evidence) =>
  uniqueBy(
    crashesOf(evidence).toSorted((a, b) => Number(!a.script) - Number(!b.script) || a.events - b.events),
    ({ crash }) => crash?.kind,
  );
