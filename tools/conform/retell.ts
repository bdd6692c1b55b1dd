/** Asks java/replay/StoryJob.java what a trace did in the spec's terms, and what makes a property false. */
import type { ToolOptions } from '../base/options.ts';
import type { Step } from '../search/check-schema.ts';
import { statesInTla } from '../search/counterexample.ts';
import { tupleOf } from '../search/notes.ts';
import { SHOWN_STEPS } from '../search/story.ts';
import { effective } from '../spec/calls.ts';
import { emptyConfig } from '../spec/config.ts';
import { definitionNamed, type Model } from '../spec/model.ts';
import { filesOf } from '../spec/sources.ts';
import { parseState, parseValue } from '../spec/values.ts';
import { withJvm } from '../tlc/pool.ts';
import { type Compiled, harnessModelOf } from './binding/compile.ts';
import { decodeStrings } from './binding/strings.ts';
import type { Blame } from './conform-schema.ts';
import { SpecPlaces } from './explain/places.ts';
import { isShortJob, REPLAY_TIMEOUT_MS, traceFilesOf } from './replay/engine.ts';
import { loadLines } from './replay/load.ts';
import type { RawBlame } from './replay/protocol.ts';

interface Told {
  blame?: RawBlame;
  earlier?: number;
  start?: string;
  steps?: { line?: number; action: string; arguments: string[]; state: string }[];
}

export interface Retelling {
  /** The state before the steps, and then the last steps that changed something. */
  behaviour: Step[];
  /** For each of those steps, the index of its event. A silent step has none. */
  events: (number | undefined)[];
  /** How many such steps came before them. */
  earlier: number;
  blame?: Blame;
}

/** Nothing, if TLC cannot get that far. */
async function ask(data: object, files: Record<string, string>, warm: boolean, options: ToolOptions) {
  const replies: Told[] = [];
  const onReply = (reply: Told) => void replies.push(reply);
  const printed: string[] = [];
  const onLine = (line: string) => void printed.push(line);
  const request = { job: 'replay.StoryJob', data, files, timeoutMs: REPLAY_TIMEOUT_MS, onLine, onReply };
  await withJvm({ warm }, options, (jvm) => jvm.ask(request, options));
  if (replies.length === 0) options.progress?.(`TLC could not explain a finding. ${printed[0] ?? ''}`);
  return replies[0];
}

function formulaFor(model: Model, name: string) {
  const { name: operator } = effective(model, definitionNamed(model, name));
  return { name, operator, isInvariant: model.config.invariants.includes(name), reads: [] };
}

/** A trace up to the event with this index, where `property`, if one is named, is false. */
export async function retell(
  compiled: Compiled,
  { trace, index, property }: { trace: string; index: number; property?: string },
  options: ToolOptions,
): Promise<Retelling | undefined> {
  const { source, config, plan } = compiled.harness;
  const lines = await loadLines(compiled, [trace]);
  const traceFiles = traceFilesOf(lines);
  const data = {
    module: plan.module,
    plan,
    file: Object.keys(traceFiles)[0],
    line: index,
    property: property && formulaFor(harnessModelOf(compiled), property),
    ...SHOWN_STEPS,
  };
  const files = { ...filesOf([source, ...compiled.setting.spec.sources], config), ...traceFiles };
  const told = await ask(data, files, isShortJob(lines), options);
  if (!told) return undefined;
  const { start, steps = [], earlier = 0, blame } = told;
  const behaviour = [...(start ? [{ action: 'Init', arguments: [], state: start }] : []), ...steps].map((step) => ({
    action: step.action,
    arguments: step.arguments.map((text) => parseValue(decodeStrings(text))),
    state: parseState(decodeStrings(step.state)),
    changed: [],
  }));
  const events = steps.map(({ line }) => line);
  return { behaviour, events, earlier, blame: blame && new SpecPlaces(compiled.tree).blameOf(blame) };
}

const moduleOf = (module: string, units: string[]) => ({
  module,
  text: [`---- MODULE ${module} ----`, ...units, '===='].join('\n'),
});

/** What makes a safety property false at the end of a counterexample. */
export async function blameAtEnd(model: Model, property: string, counterexample: Step[], options: ToolOptions) {
  const { spec, config } = model;
  const states = counterexample.slice(-2).map(({ state }) => state);
  const { definitions, modelValues } = statesInTla(states, model);
  const all = tupleOf(model);
  // The spec is extended and not edited, so that TLC's places are those of its tree.
  const modules = [
    moduleOf('TlafitBlame', [
      `EXTENDS ${spec.name}, TlafitStates`,
      `TlafitInit == FALSE /\\ ${all} = ${all}`,
      `TlafitNever == FALSE /\\ UNCHANGED ${all}`,
    ]),
    moduleOf('TlafitStates', ['LOCAL INSTANCE Integers', 'LOCAL INSTANCE TLC', ...definitions]),
  ] as const;
  const files = filesOf([...modules, ...spec.sources], {
    ...emptyConfig(),
    init: 'TlafitInit',
    next: 'TlafitNever',
    constants: { ...config.constants, ...modelValues },
    overrides: config.overrides,
  });
  const variables = spec.variables.map(({ name }) => name);
  const data = { module: 'TlafitBlame', states: 'TlafitStates', variables, property: formulaFor(model, property) };
  const blame = (await ask(data, files, true, options))?.blame;
  return blame && new SpecPlaces(spec).blameOf(blame);
}
