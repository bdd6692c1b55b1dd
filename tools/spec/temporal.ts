import { type ConfiguredSpec, effective, prefixOf } from './calls.ts';
import { calleeOf, conjunctsOf, type Definition, type Expression, LEVEL, operandsOf } from './tree.ts';

/** A conjunct of a temporal formula. */
export interface Conjunct {
  node: Expression;
  /** The definitions that lead to it, outermost first, and the instance that they end in, such as `I!`. */
  within: Definition[];
  prefix: string;
}

export type PropertyKind = 'invariant' | 'action' | 'liveness';

/** The conjuncts of a definition, through the temporal definitions that it names. */
export function temporalConjunctsOf(configured: ConfiguredSpec, definition: Definition): Conjunct[] {
  const enter = (named: Definition, outer: Omit<Conjunct, 'node'>) => {
    const used = effective(configured, named);
    const prefix = (used === named ? outer.prefix : '') + prefixOf(used.name);
    return split(used.body, { within: [...outer.within, used], prefix });
  };
  const split = (formula: Expression, place: Omit<Conjunct, 'node'>): Conjunct[] =>
    conjunctsOf(formula).flatMap((node) => {
      if (node.level < LEVEL.temporal) return { node, ...place };
      if (node.kind === 'substitution' || node.kind === 'let') return split(node.body, place);
      const callee = calleeOf(node);
      return callee && !callee.recursive ? enter(callee, place) : { node, ...place };
    });
  return enter(definition, { within: [], prefix: '' });
}

/** The `P` of `[]P`. */
export const alwaysOf = (formula: Expression) => operandsOf(formula, '[]').at(0);

/** The `A` of `[][A]_v`. */
export const boxedActionOf = (formula: Expression) => operandsOf(alwaysOf(formula), '$SquareAct').at(0);

/**
 * How TLC checks a formula: `invariant` for a state predicate or `[]P`, `action` for `[][A]_v`, and `liveness` when
 * any part needs whole behaviours.
 */
export function propertyKindOf(configured: ConfiguredSpec, property: Definition): PropertyKind {
  const parts = temporalConjunctsOf(configured, property).map(({ node }) => node);
  const others = parts.filter((part) => (alwaysOf(part) ?? part).level > LEVEL.state);
  if (others.length === 0) return 'invariant';
  return others.every(boxedActionOf) ? 'action' : 'liveness';
}
