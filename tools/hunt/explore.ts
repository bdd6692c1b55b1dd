import type { ToolOptions } from '../base/options.ts';
import { coverageOf } from '../search/coverage.ts';
import type { Sighting } from '../search/frame.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import type { Implication } from '../spec/edit/properties.ts';
import type { Model } from '../spec/model.ts';
import { type Expedition, type Lead, runExplorer } from './explorer.ts';
import { followLead } from './follow.ts';
import type { HuntReport, HuntViolation } from './hunt-schema.ts';
import { reachFor } from './reach.ts';

export type HuntSighting = Sighting & Pick<HuntReport, 'violations' | 'reach' | 'tracedStates'>;

export interface Explored {
  sighting: HuntSighting;
  /** The implications whose left side was true at least once. */
  exercised: Implication[];
  /** Whether time or memory ran out before the steps did. */
  isLate: boolean;
}

type ExploreSettings = Omit<Expedition, 'model' | 'waypoints' | 'relations' | 'findings'> & {
  goals?: string[];
  first?: boolean;
};

export function violationsAmong(sightings: Sighting[]): HuntViolation[] {
  return sightings.flatMap(({ violated, violatedKind, counterexample = [] }) =>
    violated ? { violated, violatedKind, counterexample } : [],
  );
}

/** Runs the explorer, and has TLC check what it finds. A text in place of a result says why it is of no use here. */
export async function explore(
  model: Model,
  settings: ExploreSettings,
  options: ToolOptions,
): Promise<Explored | string> {
  const { footholds, goals = [], first } = settings;
  if (!model.formulas.init || !model.formulas.next) return 'its behaviour has no Init and Next that can be named';
  const { waypoints, edits, read } = reachFor(model, goals);
  const safety = model.properties.filter(({ kind }) => kind !== 'liveness').map(({ name }) => name);
  const findings = first ? 1 : model.properties.length;
  const relations = (edited: EditedSpec) => [
    edited.variant(model.relation, [...(footholds?.narrow(edited) ?? []), ...edits]),
  ];
  const haul = await runExplorer({ ...settings, model, waypoints, relations, findings }, options);
  const { replies, counts, status } = haul;
  const leads = replies.filter((reply): reply is Lead => reply.type === 'violation' || reply.type === 'error');
  const broken = leads.flatMap(({ type, name }) => (type === 'violation' ? name : []));
  const confirmed: Sighting[] = [];
  const warnings = model.properties.flatMap(({ name, kind }) =>
    kind === 'liveness' ? `${name} needs whole behaviours, so only \`check\` can show that it holds.` : [],
  );
  for (const lead of leads.filter(({ type, name }) => type === 'violation' || !name || !broken.includes(name))) {
    options.progress?.(`Checking a behaviour of ${lead.states.length} states with TLC`);
    const sighting = await followLead(lead, model, options, footholds);
    if (sighting.verdict !== 'ok') confirmed.push(sighting);
    else if (lead.type === 'error' && confirmed.length + broken.length === 0) return lead.error ?? '';
    else if (lead.type === 'violation')
      warnings.push(`The explorer broke ${lead.name}, but TLC could not repeat that. Does the spec draw at random?`);
  }
  const unfit = replies.find((reply) => reply.type === 'unfit');
  if (unfit && confirmed.length === 0) return unfit.error;
  if (footholds && !counts.tracedStates)
    warnings.push('No trace begins with a step from an initial state, so the hunt started from Init alone.');

  const { reach, exercised } = read(haul);
  const bounded: Sighting = { verdict: 'bounded', limit: status === 'out-of-memory' ? 'memory' : 'time' };
  const sighting = {
    ...(confirmed.find(({ verdict }) => verdict === 'violation') ?? confirmed[0] ?? bounded),
    violations: violationsAmong(confirmed),
    diagnostics: confirmed.flatMap(({ diagnostics = [] }) => diagnostics),
    generatedStates: counts.states ?? 0,
    traces: counts.traces,
    depth: counts.depth,
    tracedStates: footholds && (counts.tracedStates ?? 0),
    actions: coverageOf(model, counts),
    checked: safety,
    warnings,
    reach,
  };
  return { sighting, exercised, isLate: !replies.some((reply) => reply.type === 'ended' && !reply.isLate) };
}
