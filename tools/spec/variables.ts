import { builtinOf, calleeOf, childrenOf, type Expression, type Operator, operandsOf, type Spec } from './tree.ts';

/** The root module's variables that an expression mentions. */
export interface Access {
  read: Set<string>;
  primed: Set<string>;
}

/** What the declarations of an instantiated module stand for, and the definitions already seen under them. */
interface Instantiation {
  meanings: Map<Operator, { value: Expression; scope: Instantiation }>;
  seen: Map<Operator, Set<string>>;
}

/**
 * Follows calls, overrides and instances. With `flowsOnly` it leaves out UNCHANGED, and `v` on the right of `v' =`,
 * neither of which lets one variable influence anything else.
 */
export function accessOf(
  expressions: Expression[],
  spec: Spec,
  overrides: Record<string, string>,
  flowsOnly = false,
): Access {
  const access: Access = { read: new Set(), primed: new Set() };

  function visit(expression: Expression, scope: Instantiation, primed: boolean, own?: Operator): void {
    if (expression.kind === 'substitution') {
      const meanings = new Map(
        expression.substitutions.map(({ declaration, value }) => [declaration, { value, scope }]),
      );
      visit(expression.body, { meanings, seen: new Map() }, primed, own);
      return;
    }
    const name = builtinOf(expression);
    if (flowsOnly && name === 'UNCHANGED') return;
    if (expression.kind === 'apply' || expression.kind === 'operator')
      visitName(expression.operator, scope, primed, own);
    const children = expression.kind === 'let' ? [expression.body] : childrenOf(expression);
    const assigned = flowsOnly && name === '=' ? primedIn(children[0]) : undefined;
    for (const child of children) visit(child, scope, primed || name === "'", assigned ?? own);
  }

  function visitName(operator: Operator, scope: Instantiation, primed: boolean, own?: Operator): void {
    if (operator === own && !primed) return;
    const meaning = scope.meanings.get(operator);
    const used = spec.definitions.find(({ name }) => name === overrides[operator.name]) ?? operator;
    if (meaning) visit(meaning.value, meaning.scope, primed);
    else if (used.kind === 'variable') access[primed ? 'primed' : 'read'].add(used.name);
    else if (used.kind === 'definition') {
      const ways = scope.seen.get(used) ?? new Set();
      const way = `${primed} ${own?.name}`;
      if (ways.has(way)) return;
      scope.seen.set(used, ways.add(way));
      visit(used.body, scope, primed, own);
    }
  }

  const root: Instantiation = { meanings: new Map(), seen: new Map() };
  for (const expression of expressions) visit(expression, root, false);
  return access;
}

function primedIn(left: Expression | undefined): Operator | undefined {
  const [target] = operandsOf(left, "'");
  return target?.kind === 'apply' && !calleeOf(target) ? target.operator : undefined;
}
