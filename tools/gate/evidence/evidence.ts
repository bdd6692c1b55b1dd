import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { ifBadInput } from '../../base/errors.ts';
import { hashOfFile, withTempFolder } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { type Binding, loadBinding } from '../../conform/binding/binding.ts';
import { type Setting, settingOf } from '../../conform/binding/setting.ts';
import { conformTo } from '../../conform/conform.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import { withConformance } from '../../grade/conformance.ts';
import type { GradeReport } from '../../grade/grade-schema.ts';
import type { Extent, HuntViolation } from '../../hunt/hunt-schema.ts';
import { loadProbes, PROBES_FILE } from '../../probe/probes-schema.ts';
import { type Rig, rigOf } from '../../probe/trace.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import { parseSpec } from '../../spec/sany.ts';
import type { Spec } from '../../spec/tree.ts';
import { readKept } from '../../steer/kept.ts';
import { BINDING_FILE, type GateRequest } from '../request.ts';
import { type MutantEvidence, tryCodeMutants } from './code-mutants.ts';
import { reproduce } from './confirm.ts';
import { type Crashed, crashesIn } from './crashes.ts';
import { freshTraces, pathsOf } from './fresh-traces.ts';
import { cachedGrade } from './grade-cache.ts';
import { type PastFailures, pastFailures } from './past-failures.ts';
import { alteredDefinitions } from './required.ts';
import { type Attempt, type Helm, type Steered, steerToMissed } from './steering.ts';

/** All that the gate measures. The rows only read it. */
export interface Evidence extends Fit, PastFailures {
  request: GateRequest;
  binding: Binding;
  grade: GradeReport;
  /** Whether it comes from an earlier search of the same spec. */
  isReused: boolean;
  /** Absent when SANY rejects the spec. */
  spec?: Spec;
  /** The definition in which the spec departs from a property that the user gave in TLA+, by that property. */
  altered?: Map<string, string>;
  codeMutants?: MutantEvidence;
  /** Runs of the code along counterexamples. */
  steerings?: Steered[];
  lastHunt?: { seconds: number; extents: Extent[]; violations: (HuntViolation & { config: string })[] };
}

interface Fit {
  /** Absent when the user's logs stand in for probes. */
  tracing?: TraceReport;
  rig?: Rig;
  /** Present when the driver takes scripts. */
  helm?: Helm;
  attempts?: Attempt[];
  /** Runs of the `reproduce` commands. */
  reproductions: TraceReport[];
  /** How many of the new traces differ from each other and from all that the author has seen. */
  unseen: number;
  /** The model that the traces were checked against, and the result. */
  setting?: Setting;
  conformance?: ConformReport;
  crashes?: Crashed[];
  /** Why the traces could not be checked. */
  badBinding?: string;
}

export async function gather(request: GateRequest, options: ToolOptions): Promise<Evidence> {
  const binding = await loadBinding(join(request.specFolder, BINDING_FILE));
  const parsed = await parseSpec(binding.spec, options);
  const spec = parsed.ok ? parsed.spec : undefined;
  const fit: Fit = spec ? await gatherFit(request, binding, spec, options) : { reproductions: [], unseen: 0 };
  // A driver mostly waits, and a search keeps to one core.
  const grading = cachedGrade({ path: binding.spec, parsed, mayReuse: request.reuseSearch }, options);
  const both = [grading, codeMutantsOf(fit, request, options)] as const;
  await Promise.allSettled(both);
  const [{ report, isReused }, codeMutants] = await Promise.all(both);
  const altered = spec && (await alteredDefinitions(request.properties ?? [], spec, report));
  const past = await pastFailures(request.past?.failures ?? [], { binding, spec, grade: report, ...fit }, options);
  const grade = withConformance(report, fit.conformance);
  const searched = { spec, altered, grade, isReused };
  return { request, binding: fit.setting?.binding ?? binding, ...searched, codeMutants, ...fit, ...past };
}

async function codeMutantsOf({ rig, setting, tracing, conformance }: Fit, request: GateRequest, options: ToolOptions) {
  const { codeMutants: count, mutantSeed: seed, traces } = request;
  // Until the traces conform, what a change does to them says nothing.
  const fits = conformance?.verdict === 'conforms' && tracing?.faults.length === 0;
  if (!fits || !rig || !setting || !tracing.changes?.length || count === 0) return undefined;
  const broken = conformance.violations?.map(({ property }) => property) ?? [];
  const furtherSeed = request.past?.failedSamples;
  const { seeds: kept } = await readKept(request.specFolder);
  return withTempFolder((outFolder) =>
    tryCodeMutants({ rig, setting, tracing, kept, broken, outFolder, count, seed, furtherSeed, traces }, options),
  );
}

async function gatherFit(request: GateRequest, binding: Binding, spec: Spec, options: ToolOptions): Promise<Fit> {
  const { logs, past, harnessFolder, outFolder } = request;
  const rig = logs ? undefined : (request.rig ?? (await rigOf({ ...request, switches: true }, options)));
  const fit: Fit = { rig, tracing: rig && (await freshTraces(rig, request)), reproductions: [], unseen: 0 };
  const fresh = fit.tracing ? pathsOf(fit.tracing) : (logs ?? []);
  if (fresh.length === 0) return fit;
  const probes = rig && (await loadProbes(join(request.specFolder, PROBES_FILE)));
  for (const property of Object.keys(probes?.reproduce ?? {})) {
    if (rig) fit.reproductions.push(await reproduce(rig, request, property));
  }
  const seeded = fresh.filter((path) => !fit.tracing?.runs.some((run) => run.path === path && run.script));
  const hashes = new Set(await Promise.all(seeded.map(hashOfFile)));
  fit.unseen = [...hashes].filter((hash) => !past?.seen.includes(hash)).length;

  async function check(): Promise<Fit> {
    const setting = await settingOf(binding, spec);
    const helm = rig && probes?.steer ? { rig, setting, outFolder } : undefined;
    const { tracing, attempts } =
      helm && fit.tracing
        ? await steerToMissed(helm, fit.tracing, options, !request.branchesOnly)
        : { ...fit, attempts: [] };
    const own = [...(tracing ? pathsOf(tracing) : fresh), ...fit.reproductions.flatMap(pathsOf)];
    const traces = unique([...own, ...(past?.failing ?? [])]);
    const job = { traces, strictness: true, invariants: true, branches: true, pastMismatches: !past, harnessFolder };
    const conformance = await conformTo(setting, job, options);
    const crashes = await crashesIn(
      { tracings: [tracing ?? [], fit.reproductions].flat(), conformance },
      setting,
      options,
    );
    return { ...fit, tracing, helm, attempts, setting, conformance, crashes };
  }
  return check().catch(ifBadInput(({ message }) => ({ ...fit, badBinding: message })));
}
