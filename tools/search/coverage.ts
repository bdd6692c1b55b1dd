import type { Config } from '../spec/config.ts';
import { fileOf } from '../spec/diagnostic-schema.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import { isolate } from '../spec/edit/edits.ts';
import { formulaOf, type Model } from '../spec/model.ts';
import type { Counts } from '../tlc/tlc.ts';
import type { CheckReport } from './check-schema.ts';
import { conjoin, LAST_MARK, marksOf } from './marks.ts';
import { bullets, tupleOf } from './notes.ts';

/** Counts a complete step for the action that it marked, unless it leaves the constraints. */
function counter({ config }: Model): string {
  const within = [...config.constraints.map((name) => `${name}'`), ...config.actionConstraints, 'TRUE'].join(' /\\ ');
  return `TlafitTaken(tlafitA) == IF ${within} THEN TlafitCount(${LAST_MARK}[1]) ELSE TRUE`;
}

/** The configuration under which the model counts the steps of each action. Its counters start at 1. */
export function counting(model: Model, edited: EditedSpec): Config {
  const { config, relation, specification } = model;
  const marks = marksOf(model);
  if (!specification) {
    edited.append(counter(model), `TlafitNext == ${edited.variant(relation, marks)} /\\ TlafitTaken(0)`);
    return { ...config, next: 'TlafitNext' };
  }
  // Only the relation in the box counts, so that the ENABLED of a fairness condition counts nothing.
  const counted = edited.variant(specification.definition, [conjoin(specification.step, 'TlafitStep(0)'), ...marks]);
  edited.append(counter(model), `TlafitSpec == ${counted}`);
  return { ...config, specification: 'TlafitSpec', overrides: { ...config.overrides, TlafitStep: 'TlafitTaken' } };
}

/**
 * The same count, with one TLC action for each of the model's: a simulation then picks evenly among them, and `tried`
 * says which one met an error. An action in `cutOff` is not tried from that depth on. There is no fairness.
 */
export function countingApart(model: Model, edited: EditedSpec, cutOff: Map<string, number>): Config {
  const { config, relation, actions, idle } = model;
  // The mark reads every variable, so one that is left unassigned fails before the next action is tried.
  const steps = actions.map(({ name, routes }, index) => [
    ...(cutOff.has(name) ? [`TlafitAbove(${cutOff.get(name)})`] : []),
    `TlafitTry(${index + 1})`,
    edited.variant(relation, isolate(routes)),
    `TlafitMark(<<${index + 1}, ${tupleOf(model)}'>>)`,
    'TlafitTaken(0)',
  ]);
  if (idle.length > 0 && config.checkDeadlock !== false) {
    steps.push(['TlafitTry(0)', edited.variant(relation, isolate(idle))]);
  }
  const next = steps.map((conjuncts) => conjuncts.join(' /\\ '));
  edited.append(counter(model), `TlafitInit == ${formulaOf(model, 'init')}`, `TlafitNext ==${bullets('\\/', next)}`);
  return { ...config, specification: undefined, init: 'TlafitInit', next: 'TlafitNext' };
}

export function coverageOf({ actions }: Model, { counters = {} }: Counts): CheckReport['actions'] {
  return Object.fromEntries(
    actions.map(({ name, definition: { range } }, index) => [
      name,
      { taken: counters[index + 1] ?? 0, file: fileOf(range.source), line: range.line },
    ]),
  );
}
