import { type ConfiguredSpec, effective, prefixOf } from './calls.ts';
import { builtinOf, calleeOf, conjunctsOf, type Definition, type Expression, LEVEL } from './tree.ts';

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
export function alwaysOf(formula: Expression): Expression | undefined {
  return formula.kind === 'apply' && builtinOf(formula) === '[]' ? formula.args[0] : undefined;
}

/** The `A` of `[][A]_v`. */
export function boxedActionOf(formula: Expression): Expression | undefined {
  const boxed = alwaysOf(formula);
  return boxed?.kind === 'apply' && builtinOf(boxed) === '$SquareAct' ? boxed.args[0] : undefined;
}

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
