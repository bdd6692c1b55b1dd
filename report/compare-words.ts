/** What a comparison shows, in words. */
import { basename } from 'node:path';
import { sumOf, unique } from '../tools/base/collections.ts';
import { listed, percent, plural } from '../tools/base/text.ts';
import {
  type Attempt,
  type Comparison,
  type Cost,
  type Measure,
  type MethodName,
  measureOf,
  SCORES,
} from './comparison-schema.ts';
import { dollars, sentences } from './words.ts';

const MOST_NAMES = 8;

export const modelName = (model: string) =>
  model.startsWith('replay/') ? `recorded${model.includes('{') ? '' : ` (${basename(model)})`}` : model;
export const tokens = (cost: Cost) => `${cost.estimated ? '~' : ''}${cost.tokens.toLocaleString('en-US')}`;

/** The heading of each measure's column, and what it means. */
export const MEANINGS: Record<Measure, [heading: string, meaning: string]> = {
  syntax: ['syntax', 'its definitions that parse'],
  runtime: ['runtime', 'its actions that TLC takes without an error'],
  conformance: ['conformance', 'its actions that explain all their events in the scoring traces'],
  invariants: ['invariants', "the task's properties that hold, or the spec's own if the task has none"],
  events: ['events', 'the scoring events that it explains'],
  strictness: ['strictness', 'the corrupted traces that it rejects'],
  mutation: ['mutation', 'the small changes to the spec that its properties catch'],
  codeMutants: ['code mutants', 'the small changes to the code that it notices. Every spec is tried on the same ones'],
  plantedBugs: [
    'planted bugs',
    'those changes that break one of its own properties, so that it calls them bugs. Many break no promise, so 100% is out of reach',
  ],
  slack: ['slack', 'the events at which it also allows another outcome than the real one. Less is better'],
  branches: ['branches', 'its branches that the scoring traces take. The others rest on reading alone'],
};

export const METHODS_IN_WORDS: Record<MethodName, string> = {
  bare: 'one call with no tools. Another model then binds its spec to the traces, and cannot change it',
  repair: 'the same, with reports from SANY and TLC to mend the spec by',
  'best-of-n': 'several bare calls, of which the one with the best tier is kept',
  agent: 'the whole loop: it can read the repository, take its own traces, and ask the gate',
};

export function givenInWords({
  name,
  given,
  scoringEvents,
  changes,
  probingCost,
}: Comparison['tasks'][number]): string {
  const parts = given && [
    given.files.length > 0 ? `the task and ${listed(given.files, MOST_NAMES)}` : 'the task in words',
    given.traces === 'probes' && 'the probes, the driver and the start of a trace',
    given.traces === 'logs' && 'half of the logs, or the start of one',
    given.actions.length > 0 && plural(given.actions.length, 'required action'),
    given.properties.length > 0 && plural(given.properties.length, 'required property', 'required properties'),
  ];
  return sentences(
    `${name}:`,
    parts && `every method was given ${parts.filter(Boolean).join('; ')}.`,
    probingCost &&
      `The probes were made once, for ${tokens(probingCost)} tokens (${dollars(probingCost.dollars)}), which no method is charged.`,
    scoringEvents > 0 &&
      `Specs were scored on ${plural(scoringEvents, 'event')} that no method saw${changes ? `, and on ${plural(changes, 'change')} to the code` : ''}.`,
  );
}

/** One method with one model. */
export interface Entrant {
  name: string;
  runs: Attempt[];
}

export function entrantsOf({ models }: Comparison): Entrant[] {
  const isSeveral = Object.keys(models).length > 1;
  return Object.entries(models)
    .flatMap(([model, methods]) =>
      Object.entries(methods).map(([method, { runs }]) => ({
        name: isSeveral ? `${method} with ${modelName(model)}` : method,
        runs,
      })),
    )
    .filter(({ runs }) => runs.length > 0);
}

const meanOf = (values: number[]) => sumOf(values, (value) => value) / values.length;

const MOST_NAMED = 3;

/** A way to tell tries apart. A try that did not get as far as a measure that others reached counts as 0. */
interface Yardstick {
  name: string;
  of(run: Attempt): number;
}

/** In the order in which they decide. Those that no try reached are left out. */
function yardsticksOf(comparison: Comparison): Yardstick[] {
  const runs = entrantsOf(comparison).flatMap((entrant) => entrant.runs);
  const isReached = (name: Measure) => runs.some((run) => measureOf(run, name) !== null);
  const scores = SCORES.filter(isReached);
  /** A property of its own that fails in a spec that fits may be a bug that it has found, so it does not count against it. */
  const isExcused = ({ task, violated }: Attempt, name: Measure) =>
    name === 'invariants' &&
    violated?.length &&
    comparison.tasks.find((one) => one.name === task)?.given?.properties.length === 0;
  const scoreOf = (run: Attempt) => meanOf(scores.map((name) => (isExcused(run, name) ? 1 : (run.scores[name] ?? 0))));
  const finer: [Measure, Yardstick][] = [
    ['codeMutants', { name: 'changes to the code noticed', of: (run) => run.codeMutants ?? 0 }],
    ['plantedBugs', { name: 'planted bugs exposed', of: (run) => run.plantedBugs ?? 0 }],
    ['slack', { name: 'events without slack', of: (run) => 1 - (run.slack ?? 1) }],
  ];
  return [
    ...(scores.length > 0 ? [{ name: 'the mean of the scores', of: scoreOf }] : []),
    ...finer.flatMap(([name, yardstick]) => (isReached(name) ? yardstick : [])),
  ];
}

function costInWords(first: Entrant, second: Entrant): string {
  const timesOf = (tokensOf: (run: Attempt) => number) =>
    meanOf(first.runs.map(tokensOf)) / meanOf(second.runs.map(tokensOf));
  const alone = timesOf(({ cost }) => cost.tokens);
  const mapped = timesOf(({ cost, mappingCost }) => cost.tokens + (mappingCost?.tokens ?? 0));
  if (!Number.isFinite(alone)) return `${second.name} used no tokens`;
  const withMapping = mapped === alone ? '' : ` (${mapped.toPrecision(2)} times with the mapping)`;
  return `${first.name} used ${alone.toPrecision(2)} times the tokens of ${second.name}${withMapping}`;
}

const meanBy = ({ of }: Yardstick, { runs }: Entrant) => meanOf(runs.map(of));

/** The two best entrants, and the first yardstick on which they differ. */
export function standingOf(comparison: Comparison) {
  const yardsticks = yardsticksOf(comparison);
  const deciding = (a: Entrant, b: Entrant) =>
    yardsticks.find((one) => percent(meanBy(one, a)) !== percent(meanBy(one, b)));
  const lead = (a: Entrant, b: Entrant, by = deciding(a, b)) => (by ? meanBy(by, a) - meanBy(by, b) : 0);
  const [first, second] = entrantsOf(comparison).toSorted((a, b) => lead(b, a));
  return { first, second, yardsticks, by: first && second && deciding(first, second) };
}

export function conclusionOf(comparison: Comparison): string {
  const violations = entrantsOf(comparison).flatMap(({ name, runs }) => {
    const violated = unique(runs.flatMap((run) => run.violated ?? []));
    return violated.length > 0
      ? `A spec by ${name} fits the code and breaks ${listed(violated, MOST_NAMED)}, which may be a bug that it has found.`
      : [];
  });
  return sentences(leadInWords(comparison), ...violations);
}

function leadInWords(comparison: Comparison): string {
  const { first, second, by } = standingOf(comparison);
  if (!first) return 'No try has finished.';
  if (!second)
    return `${first.name} passed ${first.runs.filter(({ passed }) => passed).length} of ${plural(first.runs.length, 'try', 'tries')}, and had nothing to be compared with.`;
  if (!by) return `${first.name} and ${second.name} tie on every measure, and ${costInWords(first, second)}.`;
  const tasks = unique(first.runs.map(({ task }) => task));
  const valuesIn = ({ runs }: Entrant, name: string) => runs.filter(({ task }) => task === name).map(by.of);
  const isRepeated = tasks.every((name) => valuesIn(first, name).length > 1);
  const isApart = tasks.every((name) => Math.min(...valuesIn(first, name)) > Math.max(...valuesIn(second, name)));
  return sentences(
    `${first.name} leads ${second.name} on ${by.name}, ${percent(meanBy(by, first))} against ${percent(meanBy(by, second))}, and ${costInWords(first, second)}.`,
    !isRepeated
      ? 'With one try at a task, that may be chance.'
      : isApart
        ? 'Each of its tries beat each of the other.'
        : 'Their tries overlap, so that may be chance.',
  );
}
