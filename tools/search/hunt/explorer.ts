import { unique } from '../../base/collections.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import { effective } from '../../spec/calls.ts';
import type { Edit } from '../../spec/edit/edits.ts';
import { definitionNamed, type Model } from '../../spec/model.ts';
import type { Definition } from '../../spec/tree.ts';
import { isTypeOnly } from '../../spec/type-only.ts';
import { accessOf } from '../../spec/variables.ts';
import type { JvmStatus } from '../../tlc/jvm.ts';
import { withJvm } from '../../tlc/pool.ts';
import type { Counts } from '../../tlc/tlc.ts';
import { tupleOf, withNotes } from '../notes.ts';
import { reportingNowAndThen } from '../search.ts';

/** A counterexample may be shrunk for this long after the walks have ended. */
const SHRINK_MS = 30_000;
const SLACK_MS = 15_000;

/** Something that the explorer tries to reach: a state in which `definition`, with the edits, is true or false. */
export interface Waypoint {
  name: string;
  definition: Definition;
  isInvariant: boolean;
  edits?: Edit[];
  isGoal?: boolean;
}

export interface Expedition {
  model: Model;
  waypoints: Waypoint[];
  /** Edits of the next-state relation. */
  edits: Edit[];
  searchMs: number;
  seed: number;
  workers: number;
  /** It ends early once it has broken this many properties. */
  findings: number;
  maxMemoryMebibytes?: number;
}

export interface ExplorerCounts extends Counts {
  depth?: number;
  /** The numbers of the outcomes that a step has taken. */
  branches?: number[];
}

/** A behaviour that breaks the named property, or at whose end that property or an action cannot be evaluated. */
export interface Lead {
  type: 'violation' | 'error';
  name?: string;
  /** As TLC prints them, and the number of each step's action. */
  states: string[];
  actions: number[];
  error?: string;
}

export type ExplorerReply = Lead | { type: 'reached'; name: string; depth: number } | { type: 'unfit'; error: string };

export interface Haul {
  status: JvmStatus;
  replies: ExplorerReply[];
  counts: ExplorerCounts;
}

/** Runs java/explore/Hunt.java. Nothing that it finds counts before TLC has confirmed it. */
export async function runExplorer(expedition: Expedition, options: ToolOptions): Promise<Haul> {
  const { model, waypoints, searchMs, seed, workers, findings, maxMemoryMebibytes } = expedition;
  const { spec, config } = model;
  const edited = withNotes(model);
  let formulas = 0;
  const formulaOf = (name: string, definition: Definition, isInvariant: boolean, text = definition.name) => {
    const operator = `TlafitFormula${++formulas}`;
    const { read, primed } = accessOf([effective(model, definition).body], spec, config.overrides);
    edited.append(`${operator} == ${text}`);
    return { name, operator, isInvariant, reads: unique([...read, ...primed]) };
  };
  const properties = model.properties.map(({ name, definition, section }) => ({
    ...formulaOf(name, definition, section === 'invariants'),
    isProperty: true,
    isType: isTypeOnly(effective(model, definition).body),
  }));
  const others = waypoints.map(({ name, definition, isInvariant, edits = [], isGoal }) => ({
    ...formulaOf(name, definition, isInvariant, `${isGoal ? '~' : ''}${edited.variant(definition, edits)}`),
    isGoal,
  }));
  const constraints = [
    ...config.constraints.map((name) => formulaOf(name, definitionNamed(model, name), true)),
    ...config.actionConstraints.map((name) =>
      formulaOf(name, definitionNamed(model, name), false, `[][${name}]_${tupleOf(model)}`),
    ),
  ];
  const telling = [...properties.filter(({ isType }) => !isType), ...others.filter(({ isGoal }) => isGoal)];
  edited.append(
    `TlafitNext == ${edited.variant(model.relation, expedition.edits)}`,
    'TlafitBoth(tlafitA, tlafitB) == tlafitA /\\ tlafitB',
  );

  const replies: ExplorerReply[] = [];
  const printed: string[] = [];
  const request = {
    job: 'explore.Hunt',
    data: {
      module: spec.name,
      searchMs: Math.ceil(searchMs),
      shrinkMs: SHRINK_MS,
      seed,
      workers,
      findings,
      constraints,
      actions: model.actions.map(({ name }) => name),
      claims: [...properties, ...others],
      guides: telling.length > 0 ? telling : properties,
    },
    files: edited.files({ ...config, invariants: [], properties: [], view: undefined, symmetry: undefined }),
    timeoutMs: searchMs + SHRINK_MS + SLACK_MS,
    onLine: (line: string) => void printed.push(line),
    onReply: (reply: ExplorerReply) => {
      if (reply.type === 'violation') options.progress?.(`Hunt: ${reply.name} is violated`);
      replies.push(reply);
    },
    onProgress: reportingNowAndThen(
      options,
      ({ states = 0, depth }: ExplorerCounts) => `Hunt: ${plural(states, 'step')} so far, to depth ${depth ?? 0}`,
    ),
  };
  const { status, exitCode, progress } = await withJvm({ maxMemoryMebibytes }, options, (jvm) =>
    jvm.ask<ExplorerCounts, ExplorerReply>(request, options),
  );
  if (status === 'exited' && exitCode !== 0) replies.push({ type: 'unfit', error: printed.join('\n') });
  return { status, replies, counts: progress ?? {} };
}
