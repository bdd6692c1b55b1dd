import { groupBy, unique } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import type { Action } from '../../spec/actions.ts';
import { branchesOf, partsOf } from '../../spec/routes.ts';
import { builtinOf, calleeOf, type Definition, type Expression, isWritten, LEVEL, textOf } from '../../spec/tree.ts';
import type { Compiled } from '../binding/compile.ts';
import { formatKey } from '../binding/expressions.ts';
import type { HarnessCase } from '../binding/harness.ts';
import { decodeStrings } from '../binding/strings.ts';
import type { ConformReport, Coverage } from '../conform-schema.ts';
import { type Match, repliesOf } from '../replay/protocol.ts';
import type { Outcome } from './outcome.ts';
import { oneLine, placeOf } from './places.ts';

/** How the matched lines exercise each action of the next-state relation. */
export function coverageOf(compiled: Compiled, outcomes: Outcome[]): Record<string, Coverage> {
  const lines = outcomes.flatMap((outcome) => [...outcome.matches.values()]);
  const tally = (namesOf: (match: Match) => string[]) => {
    const counts = new Map<string, number>();
    for (const matches of lines) {
      for (const name of new Set(matches.flatMap(namesOf))) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    return (name: string) => counts.get(name) ?? 0;
  };
  const passedOver = compiled.harness.cases.map((one) => passedOverBy(compiled, one));
  const taken = tally((match) => match.taken);
  const changed = tally((match) => match.changed);
  const refusals = tally((match) => match.refused);
  const hollow = tally((match) => passedOver[match.case]?.(match).map(({ name }) => name) ?? []);
  return Object.fromEntries(
    compiled.setting.actions.map((action) => {
      const { name } = action;
      const cases = compiled.harness.cases.filter((one) => compiled.actionsOf(one).includes(action));
      const events = unique(cases.flatMap(({ event }) => event ?? []));
      const silent = cases.some(({ event }) => event === undefined);
      const counts = { taken: taken(name), changed: changed(name), refusals: refusals(name) };
      return [name, { ...counts, hollow: hollow(name) || undefined, events, silent }];
    }),
  );
}

/** The actions for which a line that a case explains is as good as a stutter, though the case has a `refuses`. */
function passedOverBy(compiled: Compiled, one: HarnessCase): (match: Match) => Action[] {
  if (one.refuses.length === 0) return () => [];
  const named = compiled.actionsReachedBy(one.refuses.flatMap((name) => compiled.operator(name).calls));
  const rivals = one.action ? [] : compiled.casesOf(one.event).flatMap((rival) => compiled.actionsOf(rival));
  const unnamed = rivals.some((action) => named.includes(action)) ? [] : rivals;
  return ({ refused, hollow = {} }) => [
    ...(refused.length === 0 && !Object.keys(hollow).length ? named : compiled.actionsReachedBy(Object.keys(hollow))),
    ...unnamed,
  ];
}

/** A refusal holds for no reason when its arguments are in none of Next's sets, as with a message of the wrong shape. */
export function hollowRefusalsOf(compiled: Compiled, outcomes: Outcome[]): string[] {
  const matches = outcomes.flatMap((outcome) => [...outcome.matches.values()].flat());
  return [...groupBy(matches, (match) => match.case)].flatMap(([id, own]) => {
    const { refuses, key } = compiled.caseOf(id);
    const tested = new Set(own.flatMap(({ refused }) => refused));
    const [operator, call] =
      own.flatMap(({ hollow = {} }) => Object.entries(hollow)).find(([name]) => !tested.has(name)) ?? [];
    if (refuses.length === 0 || (tested.size > 0 && !call)) return [];
    const { binding, next } = compiled.setting;
    const why = call
      ? `the arguments lie outside the sets that ${next} draws them from, as in ${decodeStrings(call)}`
      : 'it makes no call';
    return (
      `${formatKey(binding, [...key, 'refuses'])} counts as no refusal${operator ? ` of ${operator}` : ''}: ` +
      `on all its ${plural(own.length, 'line')}, ${why}, so no guard was tried`
    );
  });
}

export function unexercisedGuardsOf(compiled: Compiled, outcomes: Outcome[]): ConformReport['unexercisedGuards'] {
  const exercised = outcomes
    .flatMap(({ replies }) => repliesOf(replies, 'guard'))
    .map(({ leaf, at }) => `${leaf} ${at}`);
  const { binding, actions } = compiled.setting;
  const excused = Object.keys({ ...binding.waive.spontaneous, ...binding.waive.unobservable });
  const refusable = actions.filter(({ name }) => !excused.includes(name));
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
  // An operator of a standard module has no text to show, so its use is the guard.
  if (callee && !isWritten(callee)) return expression.level < LEVEL.action ? [expression] : [];
  const parts = isChoice ? [] : partsOf(expression);
  if (expression.level < LEVEL.action && (parts.length === 0 || builtinOf(expression) === '$BoundedExists'))
    return [expression];
  if (callee) return callers.includes(callee) ? [] : guardsOf(callee.body, [...callers, callee]);
  return parts.flatMap((part) => guardsOf(part, callers));
}
