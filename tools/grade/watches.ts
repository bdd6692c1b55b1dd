import { bullets, tupleOf } from '../search/notes.ts';
import type { SearchResult } from '../search/search.ts';
import type { Config } from '../spec/config.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import type { Property } from '../spec/model.ts';
import { CODE } from '../tlc/messages.ts';

/** A simulation runs on for a moment after these, so what it has counted by then differs from run to run. */
const OVERRUN_CODES: number[] = [
  ...[CODE.invariantViolated, CODE.invariantError, CODE.actionPropertyViolated, CODE.actionPropertyError],
  ...[CODE.incompleteNextState, CODE.deadlock],
];

/** A formula about a state or a step. Its counter goes to 1 when it is first false, and the search goes on. */
export interface Watch {
  section: Property['section'];
  counter: string | number;
  formula: string;
}

/** Adds the watches to a configuration's properties. */
export function watching(config: Config, edited: EditedSpec, watches: Watch[]): Config {
  const [onStates = [], onSteps = []] = (['invariants', 'properties'] as const).map((section) =>
    watches.flatMap((watch) => (watch.section === section ? `TlafitWatch(${watch.counter}, ${watch.formula})` : [])),
  );
  edited.append(
    `TlafitOnStates ==${bullets('/\\', onStates)}`,
    `TlafitOnSteps == [][${bullets('/\\', onSteps)}]_${tupleOf(edited.configured)}`,
  );
  return {
    ...config,
    invariants: [...config.invariants, ...(onStates.length > 0 ? ['TlafitOnStates'] : [])],
    properties: [...config.properties, ...(onSteps.length > 0 ? ['TlafitOnSteps'] : [])],
  };
}

/** Whether a counter of a run has moved, as far as a second run would say the same. */
export function hasCounted({ counts, failure }: SearchResult, counter: number): boolean {
  const isOverrun = counts.traces !== undefined && OVERRUN_CODES.includes(failure?.code ?? 0);
  return !isOverrun && (counts.counters?.[counter] ?? 0) > 0;
}
