import { sumOf, unique } from '../../base/collections.ts';
import type { Rig } from '../../probe/trace.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import { readKept } from '../../steer/kept.ts';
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

/** Two drives of one rig, as one report. */
export function joined(first: TraceReport, more: TraceReport): TraceReport {
  if (more.status !== 'traced') return { ...more, runs: first.runs };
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

/** Runs the driver under new seeds, and again under those that were withdrawn or kept, and along the kept scripts. */
export async function freshTraces(rig: Rig, request: GateRequest): Promise<TraceReport> {
  const { outFolder } = request;
  const seeds = Array.from({ length: request.traces ?? MOST_TRACES }, (_, index) => request.seed + index);
  const retried = new Set(request.past?.withdrawn.flatMap(({ seed }) => seed ?? []).slice(-RETRIED_SEEDS));
  let tracing = await rig.drive({
    outFolder,
    seeds: unique([...seeds.splice(0, request.traces ?? FIRST_TRACES), ...retried]),
  });
  const events = sumOf(tracing.runs, (run) => run.events);
  const healthy = events > 0 && tracing.runs.every(({ status }) => status === 'ok');
  const wanted = healthy ? Math.ceil(((ENOUGH_EVENTS - events) * tracing.runs.length) / events) : 0;
  if (wanted > 0 && seeds.length > 0) {
    tracing = joined(tracing, await rig.drive({ outFolder, seeds: seeds.slice(0, wanted), budgetMs: TOP_UP_MS }));
  }
  const kept = await readKept(request.specFolder);
  const others = kept.seeds.filter((seed) => !tracing.runs.some((run) => run.seed === seed));
  if (!healthy || others.length + kept.scripts.length === 0) return tracing;
  return joined(tracing, await rig.drive({ outFolder, seeds: others, scripts: kept.scripts }));
}
