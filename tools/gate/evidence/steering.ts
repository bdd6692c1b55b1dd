import { basename, dirname, join } from 'node:path';
import { ifBadInput } from '../../base/errors.ts';
import { writeText } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import { compile } from '../../conform/binding/compile.ts';
import { type Setting, settingOf } from '../../conform/binding/setting.ts';
import { branchCoverageOf, outcomesAlong } from '../../conform/branches.ts';
import { conformTo } from '../../conform/conform.ts';
import { loadLines } from '../../conform/replay/load.ts';
import type { Rig } from '../../probe/trace.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import type { Step } from '../../search/check-schema.ts';
import { readConfig } from '../../spec/sources.ts';
import { scriptPath } from '../../steer/kept.ts';
import { scriptOf } from '../../steer/script.ts';
import { waysTo } from '../../steer/ways.ts';
import { type Crashed, crashesIn } from './crashes.ts';
import { joined, pathsOf } from './fresh-traces.ts';
import { type ConfirmReport, judge } from './judge.ts';

/** A rig whose driver takes scripts, the spec that they are made from, and the folder for them and their traces. */
export interface Helm {
  rig: Rig;
  setting: Setting;
  outFolder: string;
}

/** What came of steering for one branch or condition. Without a `script`, no behaviour was found that takes it. */
export interface Attempt {
  outcome: number;
  script?: string;
  /** What the code did along it. */
  trace?: string;
}

/** Runs the code along a behaviour of the spec for each branch and condition that the traces leave out. */
export async function steerToMissed(
  { rig, setting, outFolder }: Helm,
  tracing: TraceReport,
  options: ToolOptions,
  toConditions = true,
) {
  const nothing = { tracing, attempts: [] as Attempt[] };
  if (setting.binding.windows) return nothing;
  const compiled = await compile(setting, options);
  const taken = await outcomesAlong(compiled, await loadLines(compiled, pathsOf(tracing)), options);
  if (typeof taken === 'string' || taken.some(({ conforms }) => !conforms)) return nothing;
  const { branches, conditions } = branchCoverageOf(compiled, taken);
  const targets = [...branches.missed, ...(toConditions ? conditions.missed : [])].flatMap(({ id, waived }) =>
    waived ? [] : id,
  );
  if (targets.length === 0) return nothing;

  options.progress?.(`Steering towards ${plural(targets.length, 'outcome')} that no trace has`);
  const ways = await waysTo(setting, pathsOf(tracing), targets, options);
  const scripts = new Map<number, string>();
  for (const { outcomes, name, script } of ways) {
    await writeText(scriptPath(outFolder, name), script);
    for (const outcome of outcomes) scripts.set(outcome, scripts.get(outcome) ?? scriptPath(outFolder, name));
  }
  // A kept script that has failed to get there has its trace already.
  const runAlong = (path: string | undefined, { runs }: TraceReport) =>
    runs.find(({ script }) => path && script && basename(script) === basename(path));
  const untried = [...new Set(scripts.values())].filter((path) => !runAlong(path, tracing));
  const all =
    untried.length > 0 ? joined(tracing, await rig.drive({ outFolder, seeds: [], scripts: untried })) : tracing;
  const attempts = targets.map((outcome): Attempt => {
    const script = scripts.get(outcome);
    return { outcome, script, trace: runAlong(script, all)?.path };
  });
  return { tracing: all, attempts };
}

export interface Refutation {
  property: string;
  counterexample: Step[];
  /** The name of the configuration, or of the binding, whose constants it has. */
  config?: string;
}

export interface Steered extends ConfirmReport {
  script: string;
  /** Whether the trace has the constants of the others, so that the script can be kept with them. */
  fitsBinding: boolean;
  /** What the trace was checked against. */
  setting: Setting;
  crashes: Crashed[];
}

/** Runs the code along a counterexample, and judges its trace by the usual rule. */
export async function steerInto(
  { rig, setting, outFolder }: Helm,
  refutation: Refutation,
  options: ToolOptions,
): Promise<Steered> {
  const { property, counterexample, config } = refutation;
  const { binding, spec } = setting;
  const configPath = config?.endsWith('.cfg') ? join(dirname(binding.spec), config) : undefined;
  const constants = configPath
    ? (await readConfig(configPath)).constants
    : { ...setting.config.constants, ...binding.constants };
  const folder = join(outFolder, 'counterexamples');
  const script = scriptPath(folder, property);
  await writeText(script, scriptOf(setting, constants, counterexample[0]?.state ?? {}, counterexample.slice(1)));
  options.progress?.(`Steering the code into breaking ${property}`);
  const tracing = await rig.drive({ outFolder: folder, seeds: [], scripts: [script] });
  const traces = pathsOf(tracing);
  const check = (against: Setting) => conformTo(against, { traces, invariants: true, branches: true }, options);
  const usual = traces.length > 0 ? await check(setting) : undefined;
  // The driver may have built the system that the script's constants describe, such as one of five nodes.
  const own =
    configPath && usual && usual.verdict !== 'conforms'
      ? await settingOf({ ...binding, constants: {} }, spec, configPath)
          .then(async (setting) => ({ setting, conformance: await check(setting) }))
          .catch(ifBadInput(() => undefined))
      : undefined;
  const best = own && usual && own.conformance.matched > usual.matched ? own : { setting, conformance: usual };
  const { conformance } = best;
  const confirmation = judge(property, binding, [tracing], conformance);
  const crashes = await crashesIn({ tracings: [tracing], conformance, followsSpec: true }, setting, options);
  return { property, confirmation, tracing, ...best, crashes, script, fitsBinding: conformance === usual };
}
