import { InputError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';
import {
  type Bound,
  builtinOf,
  calleeOf,
  childrenOf,
  conjunctsOf,
  type Definition,
  definitionOf,
  disjunctsOf,
  type Expression,
  LEVEL,
  type Spec,
} from './tree.ts';

/** One way from the next-state relation down to an action. */
export interface Route {
  /** The quantifiers on the way, outermost first. */
  bounds: Bound[];
  /** The state predicates on the way, with the conditions of IF and CASE whichever branch is taken. */
  guards: Expression[];
  /** The conjuncts beside the way that assign variables, such as an UNCHANGED. */
  frame: Expression[];
  /** The operators on the way, starting with the next-state relation. */
  dispatchers: string[];
  /** The call of the action, or the alternative itself where it is written out in the next-state relation. */
  site: Expression;
}

export interface Action {
  /** As the root module writes it, so `I!Send` under an instance. */
  name: string;
  definition: Definition;
  /** The definition's body. Alternatives written out in `Next` are together one action, `Next`, with a body each. */
  bodies: Expression[];
  routes: Route[];
  /** Every operator above it, on any route. */
  dispatchers: string[];
  /** The operators below it that assign variables, such as `Send`. */
  helpers: string[];
}

/** A configuration's `Name <- Other` lines. */
type Overrides = Record<string, string>;

type Way = Omit<Route, 'site'>;
type Alternative = Way & { site: Expression };
const START: Way = { bounds: [], guards: [], frame: [], dispatchers: [] };

/**
 * The alternatives of the next-state relation, followed through quantifiers and through dispatchers: operators that
 * assign nothing themselves and choose among other operators or among their arguments.
 */
export function actionsOf(spec: Spec, nextName: string, overrides: Overrides = {}): Action[] {
  const resolve = (definition: Definition) => definitionOf(spec, overrides[definition.name] ?? '') ?? definition;
  const next = nextOf(spec, nextName);
  const actions = new Map<string, Action>();

  function add(name: string, definition: Definition, body: Expression, prefix: string, route: Route): void {
    const action = actions.get(name) ?? { name, definition, bodies: [], routes: [], dispatchers: [], helpers: [] };
    actions.set(name, action);
    action.routes.push(route);
    action.dispatchers = [...new Set([...action.dispatchers, ...route.dispatchers])];
    if (action.bodies.includes(body)) return;
    action.bodies.push(body);
    action.helpers = [...helpersOf(body, prefix, resolve, new Set(action.helpers))];
  }

  function open(definition: Definition, name: string, above: Way, isRoot: boolean): void {
    const way = { ...above, dispatchers: [...above.dispatchers, name] };
    const alternatives = alternativesOf(definition.body, way);
    for (const route of alternatives) {
      const called = calleeOf(route.site);
      if (!called) {
        if (!onlyStutters(route.site)) add(nextName, next, route.site, prefixOf(name), route);
        continue;
      }
      const callee = resolve(called);
      const calleeName = prefixOf(name) + called.name;
      const renamesRoot = isRoot && alternatives.length === 1 && callee.params.length === 0;
      if (renamesRoot ? offersChoice(callee) || dispatches(callee, resolve) : dispatches(callee, resolve)) {
        open(callee, calleeName, route, renamesRoot);
      } else add(calleeName, callee, callee.body, prefixOf(calleeName), route);
    }
  }

  open(resolve(next), nextName, START, true);
  return [...actions.values()];
}

/** The action of this name, or the actions below the dispatcher of this name. */
export function actionsUnder(actions: Action[], operator: string): Action[] {
  return actions.filter(({ name, dispatchers }) => name === operator || dispatchers.includes(operator));
}

/** The actions that a step of the named operator can be a step of. None when `Next` does not reach it. */
export function actionsReachedBy(actions: Action[], operator: string): Action[] {
  const direct = actionsUnder(actions, operator);
  return direct.length > 0 ? direct : actions.filter(({ helpers }) => helpers.includes(operator));
}

function nextOf(spec: Spec, name: string): Definition {
  const next = definitionOf(spec, name);
  if (next) return next;
  const names = spec.definitions.map((definition) => definition.name);
  throw new InputError(`${spec.name} does not define the next-state relation ${name}.${didYouMean(name, names)}`);
}

const prefixOf = (name: string) => name.slice(0, name.lastIndexOf('!') + 1);
const acts = (expression: Expression) => expression.level >= LEVEL.action;

function onlyStutters(expression: Expression): boolean {
  return conjunctsOf(expression).every((part) => !acts(part) || builtinOf(part) === 'UNCHANGED');
}

function offersChoice(definition: Definition): boolean {
  return (
    !definition.recursive && alternativesOf(definition.body, START).filter(({ site }) => calleeOf(site)).length > 1
  );
}

/** A call that only hands on names. One that computes its arguments calls a helper, as in `Become(n, [s EXCEPT ...])`. */
function passesOn({ site }: Alternative): boolean {
  return site.kind === 'apply' && site.args.every((arg) => childrenOf(arg).length === 0);
}

function dispatches(definition: Definition, resolve: (definition: Definition) => Definition): boolean {
  if (definition.recursive) return false;
  const alternatives = alternativesOf(definition.body, START);
  if (alternatives.some(({ site, frame }) => !calleeOf(site) || frame.length > 0)) return false;
  const callees = [...new Set(alternatives.flatMap(({ site }) => calleeOf(site) ?? []))];
  return (
    callees.length > 1 ||
    (alternatives.some(({ bounds }) => bounds.length > 0) && alternatives.every(passesOn)) ||
    callees.some((callee) => resolve(callee) !== definition && dispatches(resolve(callee), resolve))
  );
}

/** Splits an action at its choices, as far as the calls of other operators. */
function alternativesOf(expression: Expression, way: Way): Alternative[] {
  if (!acts(expression)) return [];
  if (expression.kind === 'let' || expression.kind === 'substitution') return alternativesOf(expression.body, way);
  if (conjunctsOf(expression).length > 1) return alternativesOfConjunction(expression, way);
  const branches = branchesOf(expression);
  if (!branches) return [{ ...way, site: expression }];
  return branches.flatMap(({ body, guards = [], bounds = [] }) =>
    alternativesOf(body, { ...way, guards: [...way.guards, ...guards], bounds: [...way.bounds, ...bounds] }),
  );
}

/** The way leads through the conjunct that offers a choice of calls, or else through the first that assigns. */
function alternativesOfConjunction(conjunction: Expression, way: Way): Alternative[] {
  const parts = conjunctsOf(conjunction);
  const calls = (part: Expression) => alternativesOf(part, START).filter(({ site }) => calleeOf(site)).length;
  const steps = parts.filter((part) => !onlyStutters(part));
  const main = steps.find((part) => calls(part) > 1) ?? steps[0];
  if (!main || calls(main) === 0) return [{ ...way, site: conjunction }];
  return alternativesOf(main, {
    ...way,
    guards: [...way.guards, ...parts.filter((part) => !acts(part))],
    frame: [...way.frame, ...parts.filter((part) => acts(part) && part !== main)],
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

function helpersOf(
  expression: Expression,
  prefix: string,
  resolve: (definition: Definition) => Definition,
  found: Set<string>,
): Set<string> {
  if (!acts(expression)) return found;
  const callee = calleeOf(expression);
  if (callee) {
    const name = prefix + callee.name;
    if (callee.level < LEVEL.action || found.has(name)) return found;
    return helpersOf(resolve(callee).body, prefixOf(name), resolve, found.add(name));
  }
  for (const part of partsOf(expression)) helpersOf(part, prefix, resolve, found);
  return found;
}

/** The expressions that an action is put together from, by conjunction or by choice. */
export function partsOf(expression: Expression): Expression[] {
  if (expression.kind === 'let' || expression.kind === 'substitution') return [expression.body];
  const conjuncts = conjunctsOf(expression);
  return conjuncts.length > 1 ? conjuncts : (branchesOf(expression)?.map(({ body }) => body) ?? []);
}
