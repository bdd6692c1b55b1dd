import { InputError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';
import { choicesOf, notingOf, placeOf } from '../spec/edit/outcomes.ts';
import { type Implication, implicationsOf, outermostOf } from '../spec/edit/properties.ts';
import { quotationOf } from '../spec/lexical.ts';
import type { Model } from '../spec/model.ts';
import { type Definition, definitionOf, isWritten, LEVEL } from '../spec/tree.ts';
import type { Haul, Waypoint } from './explorer.ts';
import type { Reach } from './hunt-schema.ts';

/** A state predicate whose name starts so is a goal without being asked for. */
const GOAL_PREFIX = /^Goal(?![a-z])/;

const isPredicate = ({ params, level }: Definition) => params.length === 0 && level === LEVEL.state;

function goalsOf({ spec }: Model, named: string[]): Definition[] {
  const predicates = spec.definitions.filter((definition) => isWritten(definition) && isPredicate(definition));
  const wrong = named.find((name) => !predicates.some((predicate) => predicate.name === name));
  if (wrong === undefined) return predicates.filter(({ name }) => GOAL_PREFIX.test(name) || named.includes(name));
  if (definitionOf(spec, wrong))
    throw new InputError(`The goal ${wrong} must be a state predicate without parameters.`);
  const names = predicates.map(({ name }) => name);
  throw new InputError(`${spec.name} does not define the goal ${wrong}.${didYouMean(wrong, names)}`);
}

/** What a hunt watches besides the properties, and how to read off what it reached. */
export function reachFor(model: Model, namedGoals: string[]) {
  const outcomes = choicesOf(model);
  const goals = goalsOf(model, namedGoals);
  const premises = model.properties
    .flatMap((property) => (property.kind === 'liveness' ? [] : implicationsOf(model, property)))
    .map((implication, index) => ({ ...implication, name: `premise ${index}` }));
  const waypoints: Waypoint[] = [
    ...goals.map((definition) => ({ name: definition.name, definition, isInvariant: true, isGoal: true })),
    ...premises.map(({ name, property: { definition, section }, edit }) => {
      return { name, definition, isInvariant: section === 'invariants', edits: [edit] };
    }),
  ];

  function read({ replies, counts }: Haul): { reach: Reach; exercised: Implication[] } {
    const depths = new Map(replies.flatMap((reply) => (reply.type === 'reached' ? [[reply.name, reply.depth]] : [])));
    const branches = [...outcomes.entries()].filter(([, { kind }]) => kind);
    const missed = branches.flatMap(([number, outcome]) =>
      counts.branches?.includes(number) ? [] : placeOf(model, outcome),
    );
    const idle = premises.filter(({ name }) => !depths.has(name));
    const reach = {
      branches: {
        taken: branches.length - missed.length,
        total: branches.length,
        missed: missed.sort((a, b) => a.module.localeCompare(b.module) || a.line - b.line),
      },
      idlePremises: outermostOf(idle).map(({ property, left }) => ({ property: property.name, ...quotationOf(left) })),
      goals: Object.fromEntries(
        goals.map(({ name }) => [name, { reached: depths.has(name), depth: depths.get(name) }]),
      ),
    };
    return { reach, exercised: premises.filter(({ name }) => depths.has(name)) };
  }
  return { waypoints, edits: notingOf(outcomes), read };
}
