import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip, singleSpaced } from '../base/text.ts';
import { loadSetting } from '../conform/binding/setting.ts';
import { modelCheck } from '../search/check.ts';
import { reportOf, reportOn, type SpecRequest, usualModelOf } from '../search/frame.ts';
import type { ConfiguredSpec } from '../spec/calls.ts';
import { explore, type HuntSighting, violationsAmong } from './explore.ts';
import type { HuntReport } from './hunt-schema.ts';
import { tracedModelOf } from './traces.ts';

/** What stands in for the explorer: more behaviours than any time limit allows. */
const SIMULATION = { traces: 1_000_000_000, depth: 200 };
const LEAST_SIMULATION_MS = 5000;
const MAX_REASON_LENGTH = 300;
const MOST_SECONDS = 7 * 24 * 3600;

const settingsSchema = z.object({
  /** How long the walks go on. Shrinking and confirming what they found comes after that. */
  seconds: z.number().positive().max(MOST_SECONDS).default(60),
  seed: z.int32().nonnegative().default(1),
  workers: z.int().positive().max(256).default(availableParallelism),
  /** State predicates that should be reachable, besides those whose names start with `Goal`. */
  goals: z.array(z.string()).default([]),
  /** Ends the hunt at the first violation. */
  first: z.boolean().default(false),
  maxMemoryMebibytes: z.int().positive().optional(),
  /** With these, it also starts from the states on real traces, and keeps to the binding's constants. */
  binding: z.string().optional(),
  traces: z.array(z.string()).default([]),
});
type HuntSettings = z.output<typeof settingsSchema>;
export type HuntRequest = SpecRequest & z.input<typeof settingsSchema>;

/** Looks for behaviours that break a spec's safety properties, in a model that is too large to search whole. */
export async function hunt(request: HuntRequest, options: ToolOptions = {}): Promise<HuntReport> {
  const { data: settings, error } = settingsSchema.safeParse(request);
  if (!settings) throw new InputError(z.prettifyError(error));
  const { binding, traces } = settings;
  if ((binding === undefined) !== (traces.length === 0)) {
    throw new InputError('To start from traces a hunt needs their binding: give --binding and --traces together');
  }
  const report = await (binding
    ? reportOf('simulation', options, () => huntFromTraces(request, binding, settings, options))
    : reportOn(request, 'simulation', options, (configured) => huntIn(configured, settings, options)));
  return { violations: [], ...report, seed: settings.seed };
}

const whyNot = (reason: string) =>
  `the explorer cannot take this spec: ${clip(singleSpaced(reason), MAX_REASON_LENGTH)}`;

async function huntFromTraces(
  { spec, config }: SpecRequest,
  binding: string,
  settings: HuntSettings,
  options: ToolOptions,
) {
  if (typeof config === 'object') throw new InputError('With traces, give the configuration as a path');
  const setting = await loadSetting(binding, config, options);
  if (resolve(setting.binding.spec) !== resolve(spec)) {
    throw new InputError(`${binding} is a binding for ${setting.binding.spec}, not for ${spec}`);
  }
  const { model, footholds } = await tracedModelOf(setting, settings.traces, options);
  const found = await explore(model, { ...settings, footholds, searchMs: settings.seconds * 1000 }, options);
  if (typeof found === 'string') throw new InputError(`With the constants of ${binding}, ${whyNot(found)}`);
  return found.sighting;
}

async function huntIn(configured: ConfiguredSpec, settings: HuntSettings, options: ToolOptions): Promise<HuntSighting> {
  const deadline = performance.now() + settings.seconds * 1000;
  const { specification, init } = configured.config;
  // Without a behaviour there are only assumptions to evaluate.
  if (!specification && !init) return { ...(await modelCheck(configured, {}, options)), violations: [] };
  const model = usualModelOf(configured);
  const found = model
    ? await explore(model, { ...settings, searchMs: settings.seconds * 1000 }, options)
    : 'its behaviour is not of the usual form';
  if (typeof found !== 'string') return found.sighting;

  const liveness = model?.properties.filter(({ kind }) => kind === 'liveness').map(({ name }) => name) ?? [];
  const properties = configured.config.properties.filter((name) => !liveness.includes(name));
  const config = { ...configured.config, properties, checkDeadlock: false, postcondition: undefined };
  const timeoutMs = Math.max(LEAST_SIMULATION_MS, deadline - performance.now());
  const limits = {
    timeoutMs,
    simulate: { ...SIMULATION, seed: settings.seed },
    maxMemoryMebibytes: settings.maxMemoryMebibytes,
  };
  const simulated = await modelCheck({ ...configured, config }, limits, options);
  // An error of the spec stops the explorer too, and TLC has now said what it is.
  const why = `TLC's own simulation ran, since ${whyNot(found)}`;
  const warnings = [...(simulated.verdict === 'error' ? [] : [why]), ...(simulated.warnings ?? [])];
  return { ...simulated, warnings, violations: violationsAmong([simulated]) };
}
