/** Puts a finding into words and steps that need no knowledge of TLA+. It changes no verdict. */
import { dirname, join } from 'node:path';
import { ifBadInput } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { singleSpaced } from '../base/text.ts';
import { compile, harnessModelOf } from '../conform/binding/compile.ts';
import type { Setting } from '../conform/binding/setting.ts';
import type { Blame } from '../conform/conform-schema.ts';
import { blameAtEnd, retell } from '../conform/retell.ts';
import type { Step, StoryStep } from '../search/check-schema.ts';
import { laneOf, plainValue, storyOf } from '../search/story.ts';
import { effective } from '../spec/calls.ts';
import { inEnglish } from '../spec/english.ts';
import { commentAbove } from '../spec/lexical.ts';
import { modelOf } from '../spec/model.ts';
import { readConfig } from '../spec/sources.ts';
import { definitionOf } from '../spec/tree.ts';
import { parseValue } from '../spec/values.ts';
import { isObject, type Json, parseSteps, valueAt } from '../trace/json.ts';
import { readTrace } from '../trace/read.ts';
import type { Evidence } from './evidence/evidence.ts';
import { stepOfEvent } from './findings.ts';
import type { ActionRow, Finding } from './gate-schema.ts';

/** Code that starts a thread for each call would get a lane for each step. */
const MOST_LANES = 8;

/** Under a dispatcher every step has the same probe, and the code that the spec cites for the action says more. */
function citedFor(actions: ActionRow[], action: string) {
  const row = actions.find(({ name, under }) => name === action && under);
  const cited = row?.code.find(({ symbol }) => symbol === '');
  return cited && { code: { file: cited.file, line: cited.line } };
}

function brokenBy(blame: Blame | undefined): Finding['brokenBy'] {
  const values = Object.entries(blame?.values ?? {}).map(([name, text]) => [name, plainValue(parseValue(text))]);
  return blame?.conjunct ? { conjunct: blame.conjunct, values: Object.fromEntries(values) } : undefined;
}

function wordsFor({ invariant }: Finding, { spec, grade, setting }: Evidence): Partial<Finding> {
  const named = spec && definitionOf(spec, invariant);
  if (!named) return {};
  const definition = setting ? effective(setting, named) : named;
  const comment = singleSpaced(commentAbove(definition).replace(/\\\*+|\(\*+|\*+\)/g, ' '));
  const isInvariant = grade.invariants[invariant]?.kind === 'invariant';
  return { inWords: inEnglish(definition.body, isInvariant), comment: comment || undefined };
}

/** Who wrote each event, where the trace says that better than the state does. */
function writersOf(events: (Json | undefined)[], story: StoryStep[], { binding }: Setting): (string | undefined)[] {
  const idsAt = (field: string) =>
    events.map((event) => {
      const id = valueAt(event ?? null, parseSteps(field) ?? []);
      return typeof id === 'string' || typeof id === 'number' ? id : undefined;
    });
  if (binding.node && !/^e\.(thread|process)$/.test(binding.node)) return idsAt(binding.node).map(laneOf);
  if (story.some(({ messages }) => messages.length > 0)) return [];
  const stamp = ['process', 'thread'].find((name) => {
    const { size } = new Set(idsAt(`e.${name}`).flatMap((id) => id ?? []));
    return size > 1 && size <= MOST_LANES;
  });
  return stamp ? idsAt(`e.${stamp}`).map((id) => (id === undefined ? id : `${stamp} ${id}`)) : [];
}

async function alongTrace(
  { invariant, crash }: Finding,
  { trace, line }: NonNullable<Finding['witness']>,
  evidence: Evidence,
  actions: ActionRow[],
  options: ToolOptions,
): Promise<Partial<Finding>> {
  const steered = evidence.steerings?.find(({ tracing }) => tracing.runs.some(({ path }) => path === trace));
  const setting = steered?.setting ?? evidence.setting;
  if (!setting || setting.binding.windows || line === 0) return {};
  const { events } = await readTrace(trace);
  const index = events.findLastIndex((event) => event.line <= line);
  const property = crash ? undefined : invariant;
  const told = await retell(await compile(setting, options), { trace, index, property }, options);
  if (!told) return {};
  const story = storyOf(told.behaviour);
  const values = told.events.map((at) => (at === undefined ? at : events[at]?.value));
  const tracings = [evidence.tracing ?? [], evidence.reproductions, steered?.tracing ?? []].flat();
  const file = tracings.flatMap(({ runs }) => runs).find(({ path }) => path === trace)?.threadsFile;
  const threads = file ? (await readText(file)).split('\n') : [];
  const stamped = values.map((value, at) =>
    isObject(value) ? { thread: threads[told.events[at] ?? -1] ?? null, ...value } : value,
  );
  const writers = writersOf(stamped, story, setting);
  const steps = story.map((step, at) => {
    const [value, action] = [values[at], told.behaviour[at + 1]?.action ?? ''];
    const event = value === undefined ? { name: action } : stepOfEvent(evidence, value);
    return { ...event, ...citedFor(actions, action), ...step, actor: writers[at] ?? step.actor };
  });
  return { brokenBy: brokenBy(told.blame), ...(steps.length > 0 && { steps, earlierSteps: told.earlier }) };
}

async function alongCounterexample(
  { invariant, config, steps }: Finding,
  counterexample: Step[],
  { spec, binding, setting }: Evidence,
  actions: ActionRow[],
  options: ToolOptions,
): Promise<Partial<Finding>> {
  const story = storyOf(counterexample);
  const model =
    spec && config?.endsWith('.cfg')
      ? modelOf({ spec, config: await readConfig(join(dirname(binding.spec), config)) })
      : setting && harnessModelOf(await compile(setting, options));
  return {
    steps: steps.map((step, at) => ({ ...step, ...citedFor(actions, step.name), ...story[at - 1] })),
    brokenBy: brokenBy(model && (await blameAtEnd(model, invariant, counterexample, options))),
  };
}

export async function told(
  finding: Finding,
  evidence: Evidence,
  actions: ActionRow[],
  options: ToolOptions,
): Promise<Finding> {
  const { invariant, witness, counterexample, crash } = finding;
  const breach = evidence.conformance?.violations?.find(({ property }) => property === invariant);
  const inTrace = witness ?? (counterexample ? undefined : breach);
  const story = inTrace
    ? alongTrace(finding, inTrace, evidence, actions, options)
    : counterexample && alongCounterexample(finding, counterexample, evidence, actions, options);
  return { ...finding, ...(!crash && wordsFor(finding, evidence)), ...(await story?.catch(ifBadInput(() => ({})))) };
}
