import { basename } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { extentOf, joinedExtents } from './extent.ts';
import type { LongHunt } from './hunt-schema.ts';
import { extentsOf, huntEach, type OutingRequest, violationsOf } from './outings.ts';

/** Those in which another round could find more: TLC has not finished them, and they can be run. */
export function isOpen({ finished, hunts }: LongHunt, path: string): boolean {
  const config = basename(path);
  return !finished.includes(config) && !hunts.some((hunt) => hunt.config === config && hunt.steps === 0);
}

/** Adds a round under a new seed. In the first, TLC may finish a configuration, which is then left out. */
export async function withRound(
  before: LongHunt,
  request: Omit<OutingRequest, 'seed'>,
  options: ToolOptions,
): Promise<LongHunt> {
  const started = performance.now();
  const seed = before.rounds + 1;
  const configs = request.configs.filter((path) => isOpen(before, path));
  const traces = request.traces && isOpen(before, request.traces.binding) ? request.traces : undefined;
  const outings = await huntEach({ ...request, configs, traces, seed, searchFirst: seed === 1 }, options);
  const searches = outings.flatMap(({ config, searched }) => (searched ? { ...searched, config } : []));
  const faulty = searches
    .filter(({ verdict }) => verdict === 'error' || verdict === 'syntax-error')
    .map(({ config, diagnostics }) => extentOf(config, { diagnostics }));
  const violations = violationsOf(outings).map((violation) => ({ ...violation, seed }));
  return {
    ...before,
    seconds: before.seconds + (performance.now() - started) / 1000,
    rounds: seed,
    finished: [...before.finished, ...searches.filter(({ verdict }) => verdict === 'ok').map(({ config }) => config)],
    hunts: joinedExtents([...before.hunts, ...faulty, ...extentsOf(outings)]),
    violations: uniqueBy([...before.violations, ...violations], ({ violated }) => violated),
  };
}
