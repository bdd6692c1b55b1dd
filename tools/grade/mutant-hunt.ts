import { memoized } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { type Expedition, runExplorer } from '../hunt/explorer.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import { isolate } from '../spec/edit/edits.ts';
import type { Model } from '../spec/model.ts';
import type { Mutation } from './mutations.ts';

export interface MutantHaul {
  caughtBy: string[];
  /** TLC could not evaluate it. */
  failed: boolean;
  isLate: boolean;
}

/** The relation with one action mutated: the other actions as they are, or else that one. */
function relationsOf({ relation, actions }: Model, mutations: Mutation[], edited: EditedSpec): string[] {
  const routesOf = (keep: (name: string) => boolean) =>
    actions.flatMap(({ name, routes }) => (keep(name) ? routes : []));
  const without = memoized((target: string) => {
    const others = routesOf((name) => name !== target);
    return others.length > 0 ? edited.variant(relation, isolate(others)) : 'FALSE';
  });
  return mutations.map(({ target, edits }) => {
    const own = isolate(routesOf((name) => name === target));
    return `${without(target)} \\/ ${edited.variant(relation, [...own, ...edits])}`;
  });
}

/** Lets the explorer try to break the model's properties in each mutant. Undefined where it cannot take one. */
export async function huntMutants(
  model: Model,
  mutations: Mutation[],
  limits: Pick<Expedition, 'steps' | 'searchMs' | 'timeoutMs' | 'seed'>,
  options: ToolOptions,
): Promise<(MutantHaul | undefined)[]> {
  const fixed = { areMutants: true, workers: 1, waypoints: [], findings: model.properties.length };
  const { replies, relations } = await runExplorer(
    { ...limits, ...fixed, model, relations: (edited) => relationsOf(model, mutations, edited) },
    options,
  );
  return relations.map((relation) => {
    const own = replies.filter((reply) => (reply.in ?? relation) === relation);
    if (own.some(({ type }) => type === 'unfit')) return undefined;
    return {
      caughtBy: own.flatMap((reply) => (reply.type === 'violation' && reply.name) || []),
      failed: own.some(({ type }) => type === 'error'),
      isLate: !own.some((reply) => reply.type === 'ended' && !reply.isLate),
    };
  });
}
