import {
  type Bound,
  builtinOf,
  calleeOf,
  conjunctsOf,
  disjunctsOf,
  type Expression,
  LEVEL,
  operandsOf,
  textOf,
} from './tree.ts';

/** One way from the next-state relation down to an action. */
export interface Route {
  /** The quantifiers on the way, outermost first. */
  bounds: Bound[];
  /** The state predicates on the way, with the conditions of IF and CASE whichever branch is taken. */
  guards: Expression[];
  /** The conjuncts beside the way that assign variables, such as an UNCHANGED. */
  frame: Expression[];
  /** The dispatchers, other than the relation, that hold a part of the frame or lead to one that does. */
  framing: string[];
  /** The branches of each choice on the way, and the one that it takes. */
  choices: { among: Expression[]; taken: Expression }[];
  /** The operators on the way, starting with the next-state relation, and the calls of all but that one. */
  dispatchers: string[];
  calls: Expression[];
  /** The call of the action, or the alternative itself where it is written out in the next-state relation. */
  site: Expression;
}

export type Way = Omit<Route, 'site'>;
export const START: Way = { bounds: [], guards: [], frame: [], framing: [], choices: [], dispatchers: [], calls: [] };

export const acts = (expression: Expression) => expression.level >= LEVEL.action;

/** The operator that a site calls, if it is one that takes a step. */
export const stepCalledAt = (site: Expression) => (acts(site) ? calleeOf(site) : undefined);

export function onlyStutters(expression: Expression): boolean {
  return conjunctsOf(expression).every((part) => !acts(part) || builtinOf(part) === 'UNCHANGED');
}

/** Whether an expression changes nothing: it is made of guards, UNCHANGED, `v' = v`, and names for those. */
export function onlyKeeps(expression: Expression): boolean {
  return conjunctsOf(expression).every((part) => {
    if (onlyStutters(part)) return true;
    if (part.kind === 'let' || part.kind === 'substitution') return onlyKeeps(part.body);
    const callee = calleeOf(part);
    const args = part.kind === 'apply' ? part.args : [];
    if (callee) return !callee.recursive && !args.some(acts) && onlyKeeps(callee.body);
    const [left, right] = operandsOf(part, '=');
    const [primed] = operandsOf(left, "'");
    return primed !== undefined && right !== undefined && textOf(primed) === textOf(right);
  });
}

/** Splits an action at its choices, as far as the calls of other operators. */
export function routesIn(expression: Expression, way = START): Route[] {
  if (!acts(expression)) return [{ ...way, site: expression }];
  if (expression.kind === 'let' || expression.kind === 'substitution') return routesIn(expression.body, way);
  if (conjunctsOf(expression).length > 1) return routesInConjunction(expression, way);
  const branches = branchesOf(expression);
  if (!branches) return [{ ...way, site: expression }];
  const among = branches.map(({ body }) => body);
  return branches.flatMap(({ body, guards = [], bounds = [] }) =>
    routesIn(body, {
      ...way,
      guards: [...way.guards, ...guards],
      bounds: [...way.bounds, ...bounds],
      choices: [...way.choices, { among, taken: body }],
    }),
  );
}

export const callsIn = (expression: Expression) => routesIn(expression).filter(({ site }) => stepCalledAt(site)).length;

/** The way leads through the conjunct that offers a choice of calls, or else through the first that assigns. */
function routesInConjunction(conjunction: Expression, way: Way): Route[] {
  const parts = conjunctsOf(conjunction);
  const steps = parts.filter((part) => !onlyStutters(part));
  const main = steps.find((part) => callsIn(part) > 1) ?? steps.find((part) => !onlyKeeps(part)) ?? steps[0];
  if (!main || callsIn(main) === 0) return [{ ...way, site: conjunction }];
  const frame = parts.filter((part) => acts(part) && part !== main);
  return routesIn(main, {
    ...way,
    guards: [...way.guards, ...parts.filter((part) => !acts(part))],
    frame: [...way.frame, ...frame],
    framing: frame.length > 0 ? way.dispatchers.slice(1) : way.framing,
  });
}

export interface Branch {
  body: Expression;
  guards?: Expression[];
  bounds?: Bound[];
}

/** The branches of a disjunction, a bounded `\E`, an IF or a CASE. */
export function branchesOf(expression: Expression): Branch[] | undefined {
  if (expression.kind !== 'apply') return undefined;
  const { args, bounds } = expression;
  switch (builtinOf(expression)) {
    case '$DisjList':
    case '\\lor':
      return (args.length === 1 ? args : disjunctsOf(expression)).map((body) => ({ body }));
    case '$BoundedExists':
      return args.map((body) => ({ body, bounds }));
    case '$IfThenElse':
      return args.slice(1).map((body) => ({ body, guards: args.slice(0, 1) }));
    case '$Case':
      return args.flatMap((arm) =>
        arm.kind === 'apply' ? arm.args.slice(1).map((body) => ({ body, guards: arm.args.slice(0, 1) })) : [],
      );
    default:
      return builtinOf(expression) === '$ConjList' && args.length === 1 ? args.map((body) => ({ body })) : undefined;
  }
}

/** The expressions that an action is put together from, by conjunction or by choice. */
export function partsOf(expression: Expression): Expression[] {
  if (expression.kind === 'let' || expression.kind === 'substitution') return [expression.body];
  const conjuncts = conjunctsOf(expression);
  return conjuncts.length > 1 ? conjuncts : (branchesOf(expression)?.map(({ body }) => body) ?? []);
}
