import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clip, singleSpaced } from '../../base/text.ts';
import type { ConfiguredSpec } from '../../spec/calls.ts';
import type { Model } from '../../spec/model.ts';
import { modelCheck } from '../check.ts';
import { coverageOf } from '../coverage.ts';
import { reportOn, type Sighting, type SpecRequest, usualModelOf } from '../frame.ts';
import { type Lead, runExplorer } from './explorer.ts';
import { followLead } from './follow.ts';
import type { HuntReport, HuntViolation, Reach } from './hunt-schema.ts';
import { reachFor } from './reach.ts';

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
});
type HuntSettings = z.output<typeof settingsSchema>;
export type HuntRequest = SpecRequest & z.input<typeof settingsSchema>;

type HuntSighting = Sighting & { violations: HuntViolation[]; reach?: Reach };

/** Looks for behaviours that break a spec's safety properties, in a model that is too large to search whole. */
export async function hunt(request: HuntRequest, options: ToolOptions = {}): Promise<HuntReport> {
  const { data: settings, error } = settingsSchema.safeParse(request);
  if (!settings) throw new InputError(z.prettifyError(error));
  const report = await reportOn(request, 'simulation', options, (configured) => huntIn(configured, settings, options));
  return { violations: [], ...report, seed: settings.seed };
}

async function huntIn(configured: ConfiguredSpec, settings: HuntSettings, options: ToolOptions): Promise<HuntSighting> {
  const deadline = performance.now() + settings.seconds * 1000;
  const { specification, init } = configured.config;
  // Without a behaviour there are only assumptions to evaluate.
  if (!specification && !init) return { ...(await modelCheck(configured, {}, options)), violations: [] };
  const model = usualModelOf(configured);
  const found =
    model?.formulas.init && model.formulas.next
      ? await explore(model, settings, options)
      : 'its behaviour has no Init and Next that can be named';
  if (typeof found !== 'string') return found;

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
  const why = `TLC's own simulation ran, since the explorer cannot take this spec: ${clip(singleSpaced(found), MAX_REASON_LENGTH)}`;
  const warnings = [...(simulated.verdict === 'error' ? [] : [why]), ...(simulated.warnings ?? [])];
  return { ...simulated, warnings, violations: violationsAmong([simulated]) };
}

function violationsAmong(sightings: Sighting[]): HuntViolation[] {
  return sightings.flatMap(({ violated, violatedKind, counterexample = [] }) =>
    violated ? { violated, violatedKind, counterexample } : [],
  );
}

/** A text in place of a result says why the explorer is of no use here. */
async function explore(model: Model, settings: HuntSettings, options: ToolOptions): Promise<HuntSighting | string> {
  const { waypoints, edits, read } = reachFor(model, settings.goals);
  const safety = model.properties.filter(({ kind }) => kind !== 'liveness').map(({ name }) => name);
  const findings = settings.first ? 1 : model.properties.length;
  const haul = await runExplorer(
    { ...settings, model, waypoints, edits, searchMs: settings.seconds * 1000, findings },
    options,
  );
  const { replies, counts, status } = haul;
  const leads = replies.filter((reply): reply is Lead => reply.type === 'violation' || reply.type === 'error');
  const broken = leads.flatMap(({ type, name }) => (type === 'violation' ? name : []));
  const confirmed: Sighting[] = [];
  const warnings = model.properties.flatMap(({ name, kind }) =>
    kind === 'liveness' ? `${name} needs whole behaviours, so only \`check\` can show that it holds.` : [],
  );
  for (const lead of leads.filter(({ type, name }) => type === 'violation' || !name || !broken.includes(name))) {
    options.progress?.(`Checking a behaviour of ${lead.states.length} states with TLC`);
    const sighting = await followLead(lead, model, options);
    if (sighting.verdict !== 'ok') confirmed.push(sighting);
    else if (lead.type === 'error') return lead.error ?? '';
    else warnings.push(`The explorer broke ${lead.name}, but TLC could not repeat that. Does the spec draw at random?`);
  }
  const unfit = replies.find((reply) => reply.type === 'unfit');
  if (unfit && confirmed.length === 0) return unfit.error;

  const bounded: Sighting = { verdict: 'bounded', limit: status === 'out-of-memory' ? 'memory' : 'time' };
  return {
    ...(confirmed.find(({ verdict }) => verdict === 'violation') ?? confirmed[0] ?? bounded),
    violations: violationsAmong(confirmed),
    diagnostics: confirmed.flatMap(({ diagnostics = [] }) => diagnostics),
    generatedStates: counts.states ?? 0,
    traces: counts.traces,
    depth: counts.depth,
    actions: coverageOf(model, counts),
    checked: safety,
    warnings,
    reach: read(haul),
  };
}
