import { unique } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { plural } from '../base/text.ts';
import { tupleOf, withNotes } from '../search/notes.ts';
import { reportingNowAndThen } from '../search/search.ts';
import { effective } from '../spec/calls.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import type { Edit } from '../spec/edit/edits.ts';
import { definitionNamed, formulaOf, type Model } from '../spec/model.ts';
import type { Definition } from '../spec/tree.ts';
import { isTypeOnly } from '../spec/type-only.ts';
import { accessOf } from '../spec/variables.ts';
import { sprintFlags } from '../tlc/jdk.ts';
import type { JvmStatus } from '../tlc/jvm.ts';
import { withJvm } from '../tlc/pool.ts';
import type { Counts } from '../tlc/tlc.ts';
import type { Footholds } from './traces.ts';

/** A counterexample may be shrunk for this long after the walks have ended. */
const SHRINK_MS = 30_000;
const SLACK_MS = 15_000;
const REPLAY_MS = 120_000;
/** A shorter hunt ends before a JVM with the optimising compiler would repay its start. */
const WARM_MS = 5000;
const WARM_STEPS = 100_000;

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
  /** Writes the next-state relations to hunt in, one after another. */
  relations(edited: EditedSpec): string[];
  /** Leads then have no states, and nothing is shrunk. */
  areMutants?: boolean;
  footholds?: Footholds;
  /** Numbers of outcomes to find ways to. The properties then only guide it. */
  targets?: number[];
  /** The limits of each relation. With one worker, `steps` makes a hunt repeat itself exactly. */
  searchMs: number;
  steps?: number;
  /** For all of them, where that is less. */
  timeoutMs?: number;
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
  tracedStates?: number;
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

/** `in` names the relation. A job that fails as a whole is `unfit` in none. */
export type ExplorerReply = { in?: string } & (
  | Lead
  | { type: 'reached'; name: string; depth: number }
  | { type: 'way'; outcomes: number[]; start: string; actions: number[]; arguments: string[][] }
  | { type: 'ended'; isLate: boolean }
  | { type: 'unfit'; error: string }
);

export interface Haul {
  status: JvmStatus;
  /** The names of the relations. */
  relations: string[];
  replies: ExplorerReply[];
  counts: ExplorerCounts;
}

/** Runs java/explore/HuntJob.java. Nothing that it finds counts before TLC has confirmed it. */
export async function runExplorer(expedition: Expedition, options: ToolOptions): Promise<Haul> {
  const { model, waypoints, footholds, searchMs, steps, seed, workers, findings, areMutants, maxMemoryMebibytes } =
    expedition;
  const { spec, config } = model;
  const edited = withNotes(model);
  let formulas = 0;
  const claimOf = (name: string, definition: Definition, isInvariant: boolean, text = definition.name) => {
    const operator = `TlafitFormula${++formulas}`;
    const { read, primed } = accessOf([effective(model, definition).body], spec, config.overrides);
    edited.append(`${operator} == ${text}`);
    return { name, operator, isInvariant, reads: unique([...read, ...primed]) };
  };
  const properties = model.properties.map(({ name, definition, section }) => ({
    ...claimOf(name, definition, section === 'invariants'),
    isProperty: true,
    isType: isTypeOnly(effective(model, definition).body),
  }));
  const others = waypoints.map(({ name, definition, isInvariant, edits = [], isGoal }) => ({
    ...claimOf(name, definition, isInvariant, `${isGoal ? '~' : ''}${edited.variant(definition, edits)}`),
    isGoal,
  }));
  const constraints = [
    ...config.constraints.map((name) => claimOf(name, definitionNamed(model, name), true)),
    ...config.actionConstraints.map((name) =>
      claimOf(name, definitionNamed(model, name), false, `[][${name}]_${tupleOf(model)}`),
    ),
  ];
  const telling = [...properties.filter(({ isType }) => !isType), ...others.filter(({ isGoal }) => isGoal)];
  const relations = expedition.relations(edited).map((text, index) => {
    edited.append(`TlafitNext${index} == ${text}`);
    return `TlafitNext${index}`;
  });
  // Given the spec's own Next, TLC would begin by listing its actions for every member of a constant set.
  const behaviour = { specification: undefined, init: 'TlafitInit', next: 'TlafitNever' };
  edited.append(
    `TlafitInit == ${formulaOf(model, 'init')}`,
    `TlafitNever == FALSE /\\ UNCHANGED ${tupleOf(model)}`,
    'TlafitBoth(tlafitA, tlafitB) == tlafitA /\\ tlafitB',
  );

  const replies: ExplorerReply[] = [];
  const printed: string[] = [];
  const request = {
    job: 'explore.HuntJob',
    data: {
      module: spec.name,
      searchMs: Math.ceil(searchMs),
      shrinkMs: SHRINK_MS,
      steps,
      relations,
      areMutants,
      traces: footholds && { plan: footholds.plan, files: Object.keys(footholds.files) },
      seed,
      workers,
      findings,
      constraints,
      actions: model.actions.map(({ name }) => name),
      targets: expedition.targets,
      claims: expedition.targets ? [] : [...properties, ...others],
      guides: telling.length > 0 ? telling : properties,
    },
    files: {
      ...edited.files({
        ...config,
        ...behaviour,
        invariants: [],
        properties: [],
        view: undefined,
        symmetry: undefined,
      }),
      ...footholds?.files,
    },
    timeoutMs: expedition.timeoutMs ?? searchMs + SHRINK_MS + (footholds ? REPLAY_MS : SLACK_MS),
    onLine: (line: string) => void printed.push(line),
    onReply: (reply: ExplorerReply) => {
      if (reply.type === 'violation' && !areMutants) options.progress?.(`Hunt: ${reply.name} is violated`);
      replies.push(reply);
    },
    onProgress: reportingNowAndThen(
      options,
      ({ states = 0, depth }: ExplorerCounts) => `Hunt: ${plural(states, 'step')} so far, to depth ${depth ?? 0}`,
    ),
  };
  const warm = searchMs * relations.length <= WARM_MS || (steps ?? Infinity) * relations.length <= WARM_STEPS;
  const { status, exitCode, progress } = await withJvm(
    { warm, flags: sprintFlags(maxMemoryMebibytes), maxMemoryMebibytes },
    options,
    (jvm) => jvm.ask<ExplorerCounts, ExplorerReply>(request, options),
  );
  if (status === 'exited' && exitCode !== 0) replies.push({ type: 'unfit', error: printed.join('\n') });
  return { status, relations, replies, counts: progress ?? {} };
}
