import { groupBy } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import { actionsReachedBy, branchesOf, partsOf } from '../../spec/actions.ts';
import { builtinOf, calleeOf, type Definition, type Expression, LEVEL, textOf } from '../../spec/tree.ts';
import type { Compiled } from '../binding/compile.ts';
import { formatKey } from '../binding/expressions.ts';
import type { ConformReport, Coverage } from '../conform-schema.ts';
import { repliesOf } from '../replay/protocol.ts';
import { oneLine, placeOf } from './narrator.ts';
import type { Outcome } from './outcome.ts';

/** How the matched lines exercise each action of the next-state relation. */
export function coverageOf(compiled: Compiled, outcomes: Outcome[]): Record<string, Coverage> {
  const { actions } = compiled.setting;
  const coverage = new Map<string, Coverage>();
  for (const action of actions) {
    const cases = compiled.harness.cases.filter((one) => compiled.actionsOf(one).includes(action));
    const events = [...new Set(cases.flatMap(({ event }) => event ?? []))];
    const silent = cases.some(({ event }) => event === undefined);
    coverage.set(action.name, { taken: 0, changed: 0, refusals: 0, events, silent });
  }
  const count = (names: string[], counter: 'taken' | 'changed' | 'refusals') => {
    for (const name of new Set(names)) {
      const entry = coverage.get(name);
      if (entry) entry[counter]++;
    }
  };
  for (const matches of outcomes.flatMap((outcome) => [...outcome.matches.values()])) {
    const refused = matches.flatMap((match) => match.refused).flatMap((name) => actionsReachedBy(actions, name));
    count(
      matches.flatMap(({ taken }) => taken),
      'taken',
    );
    count(
      matches.flatMap(({ changed }) => changed),
      'changed',
    );
    count(
      refused.map(({ name }) => name),
      'refusals',
    );
  }
  return Object.fromEntries(coverage);
}

/** A refusal holds for no reason when its arguments are in none of Next's sets, as with a message of the wrong shape. */
export function hollowRefusalsOf(compiled: Compiled, outcomes: Outcome[]): string[] {
  const matches = outcomes.flatMap((outcome) => [...outcome.matches.values()].flat());
  return [...groupBy(matches, (match) => match.case)].flatMap(([id, own]) => {
    const { refuses, key } = compiled.caseOf(id);
    if (refuses.length === 0 || own.some(({ refused }) => refused.length > 0)) return [];
    const { binding, next } = compiled.setting;
    return (
      `${formatKey(binding, [...key, 'refuses'])} counts as no refusal: on all its ${plural(own.length, 'line')}, ` +
      `the arguments lie outside the sets that ${next} draws them from, so no guard was tried`
    );
  });
}

export function unexercisedGuardsOf(compiled: Compiled, outcomes: Outcome[]): ConformReport['unexercisedGuards'] {
  const exercised = outcomes
    .flatMap(({ replies }) => repliesOf(replies, 'guard'))
    .map(({ leaf, at }) => `${leaf} ${at}`);
  const { binding, actions } = compiled.setting;
  const refusable = actions.filter(
    ({ name }) => !(name in binding.waive.spontaneous || name in binding.waive.unobservable),
  );
  return refusable.flatMap(({ name, bodies, dispatchers }) =>
    [...new Set(bodies.flatMap((body) => guardsOf(body, [])))]
      // Under a dispatcher, a test of the arguments alone is the tag that routes a message.
      .filter((guard) => dispatchers.length === 1 || guard.level > LEVEL.constant)
      .filter((guard) => !exercised.includes(`${name} ${placeOf(guard)}`))
      .map((guard) => ({
        action: name,
        specModule: guard.range.source.module,
        specLine: guard.range.line,
        conjunct: oneLine(textOf(guard)),
      })),
  );
}

/** The conditions that every step of an action must meet. Those inside a choice only pick a branch. */
function guardsOf(expression: Expression, callers: Definition[]): Expression[] {
  const callee = calleeOf(expression);
  const isChoice = branchesOf(expression) && !['$BoundedExists', '$ConjList'].includes(builtinOf(expression) ?? '');
  const parts = isChoice ? [] : partsOf(expression);
  if (expression.level < LEVEL.action && (parts.length === 0 || builtinOf(expression) === '$BoundedExists'))
    return [expression];
  if (callee) return callers.includes(callee) ? [] : guardsOf(callee.body, [...callers, callee]);
  return parts.flatMap((part) => guardsOf(part, callers));
}
