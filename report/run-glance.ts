/** A run's first screen: what was modelled, what was not, and how far the checks went. */
import type { Element } from 'hast';
import { h } from 'hastscript';
import { sumOf, unique } from '../tools/base/collections.ts';
import { listed, plural } from '../tools/base/text.ts';
import { type Loosening, noticedInWords } from '../tools/gate/gate-schema.ts';
import { table } from './document.ts';
import type { RunResult } from './run-schema.ts';
import { sizeInWords } from './sizes.ts';
import { sentences } from './words.ts';

const MOST_NAMES = 6;

const ofKind = ({ loosenings }: RunResult, ...kinds: Loosening['kind'][]) =>
  loosenings.filter(({ kind }) => kinds.includes(kind));
const names = (all: string[]) => listed(unique(all), MOST_NAMES);

function modelled({ actions, properties }: RunResult): string {
  const files = actions.flatMap(({ code }) => code.map(({ file }) => file)).filter((file) => !file.endsWith('.md'));
  return sentences(
    `${plural(actions.length, 'action')}${files.length > 0 ? ` of ${names(files)}` : ''}: ${names(actions.map(({ name }) => name))}.`,
    properties.length > 0 &&
      `${plural(properties.length, 'property', 'properties')}: ${names(properties.map(({ name }) => name))}.`,
  );
}

function leftOut(result: RunResult): string {
  const subjects = (kind: Loosening['kind']) => ofKind(result, kind).map(({ subject }) => subject);
  const parts: [string, string[]][] = [
    ['Excluded', result.task.exclude],
    ['Declared out of scope', subjects('outside')],
    ['Functions that change state unwatched', subjects('unprobed')],
    ['Never seen in the code', subjects('unobservable')],
    ['Not compared with the code', subjects('hidden')],
  ];
  const some = parts.flatMap(([what, all]) => (all.length > 0 ? `${what}: ${names(all)}.` : []));
  return sentences(...some, 'All code that no probed function calls.');
}

function searched(result: RunResult): string {
  const { hunts } = result;
  const huntedIn = (config: string) => {
    const own = hunts.filter((hunt) => hunt.config === config && hunt.steps > 0);
    const [steps, depth] = [sumOf(own, (hunt) => hunt.steps), Math.max(...own.map((hunt) => hunt.depth))];
    return own.length > 0 && `a hunt of ${plural(steps, 'step')} to depth ${depth}`;
  };
  const models = ofKind(result, 'size', 'bounded').map(({ subject, reason }) => {
    const [extent = '', ...constants] = reason.split(/, (?=\w+ = )/);
    const how = [extent, huntedIn(subject)].filter(Boolean).join(', and ');
    return `${sizeInWords(constants) || subject}: ${how}.`;
  });
  const fromTraces = unique(hunts.filter(({ tracedStates }) => tracedStates).map(({ config }) => config)).map(huntedIn);
  const limits = unique(ofKind(result, 'constraint').map(({ subject }) => subject));
  return [
    ...models,
    ...fromTraces.flatMap((hunt) => (hunt ? `From the states on the traces: ${hunt}.` : [])),
    ...(limits.length > 0 ? [`Searches stop where the spec's ${names(limits)} says.`] : []),
  ].join('\n');
}

function traced(result: RunResult): string {
  const { figures, branches, codeMutants } = result;
  const unrun = ofKind(result, 'unrun').length;
  return sentences(
    `${plural(figures.events, 'event')} in ${plural(figures.traces, 'run')} of the code.`,
    branches?.total && `They take ${branches.taken} of the spec's ${plural(branches.total, 'branch', 'branches')}.`,
    unrun && `${plural(unrun, 'branch', 'branches')} of the modelled code never ran.`,
    codeMutants && `The spec ${noticedInWords(codeMutants)}.`,
  );
}

/** Nothing, unless the gate compared the spec with the code. */
export function glanceBlocks(result: RunResult): Element[] {
  if (result.actions.length === 0) return [];
  const rows = [
    ['Modelled', modelled(result)],
    ['Left out', leftOut(result)],
    ['Searched', searched(result) || 'Nothing.'],
    ['Traced', traced(result)],
  ];
  return [h('.glance', table([['At a glance', ''], ...rows]))];
}
