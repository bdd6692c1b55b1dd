import { dirname, join } from 'node:path';
import type { ToolOptions } from '../../base/options.ts';
import { joinedExtents } from '../../hunt/extent.ts';
import type { Extent } from '../../hunt/hunt-schema.ts';
import { extentsOf, huntEach, violationsOf } from '../../hunt/outings.ts';
import type { Evidence } from './evidence.ts';

/** Adds a hunt against the clock, on every core: in each configuration that no search finished, and from the traces. */
export async function withLastHunt(evidence: Evidence, seconds: number, options: ToolOptions): Promise<Evidence> {
  const { request, binding, grade, conformance } = evidence;
  const configs = grade.configurations.flatMap(({ file, finished }) =>
    finished ? [] : join(dirname(binding.spec), file),
  );
  const traces = { binding: binding.path, paths: conformance?.traces.map(({ path }) => path) ?? [] };
  const outings = await huntEach(
    { spec: binding.spec, configs, traces, seconds, seed: request.seed % 2 ** 31 },
    options,
  );
  return { ...evidence, lastHunt: { seconds, extents: extentsOf(outings), violations: violationsOf(outings) } };
}

/** The hunts of the grade, and the last one. */
export function huntsOf({ grade, lastHunt }: Evidence): Extent[] {
  return joinedExtents([...grade.configurations.flatMap(({ hunt }) => hunt ?? []), ...(lastHunt?.extents ?? [])]);
}
