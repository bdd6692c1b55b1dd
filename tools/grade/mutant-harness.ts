import { bullets, withNotes } from '../search/notes.ts';
import { isolate } from '../spec/edit/edits.ts';
import { unboxingOf } from '../spec/edit/properties.ts';
import { formulaOf, type Model, type Property } from '../spec/model.ts';
import type { Mutation } from './mutations.ts';
import { watching } from './watches.ts';

/** The variable that says which mutant a state belongs to, by its index. */
export const MUTANT = 'tlafitMutant';

/** A mutant's slots: how many of its states were explored, whether that hit the limit, then one for each property. */
export const SLOT = { explored: 0, limited: 1, firstProperty: 2 } as const;

export interface Trial {
  mutates: 'actions' | 'invariants';
  mutations: Mutation[];
  /** The properties that may catch a mutated action. A mutated invariant is its own and only judge. */
  properties: Property[];
  /** The limit for each mutant. Absent in a simulation. */
  states?: number;
  /** A lower limit, for a mutant that one of these properties has caught. */
  onceCaught?: { states: number; by: string[] };
}

export const slotsPerMutant = ({ mutates, properties }: Trial) =>
  SLOT.firstProperty + (mutates === 'actions' ? properties.length : 1);

function select(arms: [number, string][], otherwise: string): string {
  if (arms.length === 0) return otherwise;
  return `(CASE ${arms.map(([index, name]) => `${MUTANT} = ${index} -> ${name}\n        [] `).join('')}OTHER -> ${otherwise})`;
}

/**
 * Many mutants in one TLC run. Each has states of its own, told apart by one more variable, and a violation is noted
 * without ending the search, so every property gets its chance at every mutant.
 */
export function mutantHarness(model: Model, trial: Trial) {
  const { actions, config, relation } = model;
  const { mutates, mutations, properties, states, onceCaught } = trial;
  const edited = withNotes(model);
  const slot = (index: number) => `TlafitSlot(${MUTANT}, ${slotsPerMutant(trial)}, ${index})`;
  const arms = (target: string, variantOf: (mutation: Mutation) => string) =>
    mutations.flatMap((mutation, index): [number, string][] =>
      mutation.target === target ? [[index, variantOf(mutation)]] : [],
    );

  const exploredBelow = (limit?: number) => `TlafitBelow(${slot(SLOT.explored)}, ${limit})`;
  const uncaught = properties.flatMap(({ name }, index) =>
    onceCaught?.by.includes(name) ? `TlafitBelow(${slot(SLOT.firstProperty + index)}, 1)` : [],
  );
  // An IF, since TLC would take a step for each true side of a disjunction.
  const below =
    uncaught.length > 0
      ? `(IF ${uncaught.join(' /\\ ')} THEN ${exploredBelow(states)} ELSE ${exploredBelow(onceCaught?.states)})`
      : exploredBelow(states);
  const steps = actions.map(({ name, routes }) => {
    const isolation = isolate(routes);
    const mutated =
      mutates === 'actions' ? arms(name, ({ edits }) => edited.variant(relation, [...isolation, ...edits])) : [];
    const step = select(mutated, edited.variant(relation, isolation));
    return [...(states ? [below] : []), step, `UNCHANGED ${MUTANT}`].join(' /\\ ');
  });
  const mutatedInvariants = () =>
    properties.flatMap(({ name, definition }) => arms(name, ({ edits }) => edited.variant(definition, edits)));
  const judges =
    mutates === 'actions'
      ? properties.map((each) => ({ ...each, formula: edited.variant(each.definition, unboxingOf(model, each)) }))
      : [{ section: 'invariants' as const, formula: select(mutatedInvariants(), 'TRUE') }];
  const watches = judges.map((judge, index) => ({ ...judge, counter: slot(SLOT.firstProperty + index) }));
  const open = watches.map(({ counter }) => `TlafitBelow(${counter}, 1)`);
  // TLC tries this once in each state that it explores, before the actions.
  const counting = `TlafitCount(${slot(SLOT.explored)}) /\\ TlafitWatch(${slot(SLOT.limited)}, ${below}) /\\ FALSE`;

  edited.append(
    `VARIABLE ${MUTANT}`,
    `TlafitInit == ${formulaOf(model, 'init')} /\\ ${MUTANT} \\in {${[...mutations.keys()].join(', ')}}`,
    `TlafitNext ==${bullets('\\/', states ? [counting, ...steps] : steps)}`,
    `TlafitOpen ==${bullets('\\/', open)}`,
    `TlafitView == <<${config.view ?? 0}, ${MUTANT}>>`,
  );
  const own = {
    ...config,
    specification: undefined,
    postcondition: undefined,
    init: 'TlafitInit',
    next: 'TlafitNext',
    invariants: [],
    properties: [],
    checkDeadlock: false,
    constraints: [...config.constraints, 'TlafitOpen'],
    view: config.view && 'TlafitView',
  };
  return { edited, config: watching(own, edited, watches) };
}
