import { sumOf } from '../../base/collections.ts';
import type { ToolOptions } from '../../base/options.ts';
import { trace } from '../../probe/trace.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import type { GateRequest } from '../request.ts';

/** Seeds fit a signed 32-bit integer, whatever a driver parses them into. */
export const MOST_SEED = 1_000_000_000;
const FIRST_TRACES = 5;
const MOST_TRACES = 20;
/** A fault that few runs show needs many runs, so short traces are topped up to this many events. */
const ENOUGH_EVENTS = 3000;
const TOP_UP_MS = 20_000;
const RETRIED_SEEDS = 5;

export const pathsOf = ({ runs }: TraceReport) => runs.filter(({ events }) => events > 0).map(({ path }) => path);

export async function freshTraces(request: GateRequest, options: ToolOptions): Promise<TraceReport> {
  const seeds = Array.from({ length: request.traces ?? MOST_TRACES }, (_, index) => request.seed + index);
  const retried = new Set(request.past?.withdrawn.flatMap(({ seed }) => seed ?? []).slice(-RETRIED_SEEDS));
  const first = await trace(
    { ...request, seeds: [...seeds.splice(0, request.traces ?? FIRST_TRACES), ...retried] },
    options,
  );
  const events = sumOf(first.runs, (run) => run.events);
  const healthy = events > 0 && first.runs.every(({ status }) => status === 'ok');
  const wanted = healthy ? Math.ceil(((ENOUGH_EVENTS - events) * first.runs.length) / events) : 0;
  if (wanted <= 0 || seeds.length === 0) return first;
  const more = await trace({ ...request, seeds: seeds.slice(0, wanted), budgetMs: TOP_UP_MS }, options);
  return {
    ...more,
    runs: [...first.runs, ...more.runs],
    faults: [...first.faults, ...more.faults],
    neverFired: more.neverFired.filter((event) => first.neverFired.includes(event)),
    idleProbes: more.idleProbes.filter((probe) => first.idleProbes.includes(probe)),
    counts: Object.fromEntries(
      Object.entries(first.counts).map(([event, n]) => [event, n + (more.counts[event] ?? 0)]),
    ),
  };
}
