import { join } from 'node:path';
import { ifBadInput } from '../../base/errors.ts';
import { hashOfFile } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { type Binding, loadBinding } from '../../conform/binding/binding.ts';
import { type Setting, settingOf } from '../../conform/binding/setting.ts';
import { conformTo } from '../../conform/conform.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import { withConformance } from '../../grade/conformance.ts';
import type { GradeReport } from '../../grade/grade-schema.ts';
import type { Extent, HuntViolation } from '../../hunt/hunt-schema.ts';
import { loadProbes, PROBES_FILE } from '../../probe/probes-schema.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import { parseSpec } from '../../spec/sany.ts';
import type { Spec } from '../../spec/tree.ts';
import { BINDING_FILE, type GateRequest } from '../request.ts';
import { steer } from './confirm.ts';
import { freshTraces, pathsOf } from './fresh-traces.ts';
import { gradeForGate } from './grading.ts';
import { type PastFailures, pastFailures } from './past-failures.ts';
import { alteredDefinitions } from './required.ts';

/** All that the gate measures. The rows only read it. */
export interface Evidence extends Fit, PastFailures {
  request: GateRequest;
  binding: Binding;
  grade: GradeReport;
  /** Absent when SANY rejects the spec. */
  spec?: Spec;
  /** The definition in which the spec departs from a property that the user gave in TLA+, by that property. */
  altered?: Map<string, string>;
  lastHunt?: { seconds: number; extents: Extent[]; violations: (HuntViolation & { config: string })[] };
}

interface Fit {
  /** Absent when the user's logs stand in for probes. */
  tracing?: TraceReport;
  /** Runs of the drivers that steer towards a counterexample. */
  steered: TraceReport[];
  /** How many of the new traces differ from each other and from all that the author has seen. */
  unseen: number;
  /** The model that the traces were checked against, and the result. */
  setting?: Setting;
  conformance?: ConformReport;
  /** Why the traces could not be checked. */
  badBinding?: string;
}

export async function gather(request: GateRequest, options: ToolOptions): Promise<Evidence> {
  const binding = await loadBinding(join(request.specFolder, BINDING_FILE));
  const parsed = await parseSpec(binding.spec, options);
  const spec = parsed.ok ? parsed.spec : undefined;
  const fit: Fit = spec ? await gatherFit(request, binding, spec, options) : { steered: [], unseen: 0 };
  const { report } = await gradeForGate(binding.spec, options, parsed);
  const altered = spec && (await alteredDefinitions(request.properties ?? [], spec, report));
  const past = await pastFailures(request.past?.failures ?? [], { binding, spec, grade: report, ...fit }, options);
  const grade = withConformance(report, fit.conformance);
  return { request, binding: fit.setting?.binding ?? binding, spec, altered, grade, ...fit, ...past };
}

async function gatherFit(request: GateRequest, binding: Binding, spec: Spec, options: ToolOptions): Promise<Fit> {
  const { logs, past, harnessFolder } = request;
  const tracing = logs ? undefined : await freshTraces(request, options);
  const fresh = tracing ? pathsOf(tracing) : (logs ?? []);
  const steered: TraceReport[] = [];
  if (fresh.length === 0) return { tracing, steered, unseen: 0 };
  if (tracing) {
    const { reproduce } = await loadProbes(join(request.specFolder, PROBES_FILE));
    for (const property of Object.keys(reproduce)) steered.push(await steer(request, property, options));
  }
  const hashes = new Set(await Promise.all(fresh.map(hashOfFile)));
  const fit = { tracing, steered, unseen: [...hashes].filter((hash) => !past?.seen.includes(hash)).length };
  const traces = [...new Set([...fresh, ...steered.flatMap(pathsOf), ...(past?.failing ?? [])])];
  const job = { traces, strictness: true, invariants: true, harnessFolder };
  return settingOf(binding, spec)
    .then(async (setting) => ({ ...fit, setting, conformance: await conformTo(setting, job, options) }))
    .catch(ifBadInput(({ message }) => ({ ...fit, badBinding: message })));
}
