import { unique } from '../base/collections.ts';
import { type ConfiguredSpec, effective, prefixOf, usedBy } from './calls.ts';
import {
  acts,
  callsIn,
  onlyKeeps,
  onlyStutters,
  partsOf,
  type Route,
  routesIn,
  START,
  stepCalledAt,
  type Way,
} from './routes.ts';
import { calleeOf, childrenOf, conjunctsOf, type Definition, type Expression, LEVEL, walk } from './tree.ts';

export interface Action {
  /** As the root module writes it, so `I!Send` under an instance. */
  name: string;
  definition: Definition;
  /** The definition's body. Alternatives written out in `Next` are together one action, `Next`, with a body each. */
  bodies: Expression[];
  routes: Route[];
  /** Every operator above it, on any route. */
  dispatchers: string[];
  /** The operators below it that assign variables, such as `Send`, and the actions that it is passed. */
  helpers: string[];
}

export interface Alternatives {
  actions: Action[];
  /** The routes to what is no action, such as the stuttering that lets a finished algorithm rest. */
  idle: Route[];
}

/**
 * The alternatives of the next-state relation, followed through quantifiers and through dispatchers: operators that
 * change nothing themselves and choose among other operators or among their arguments.
 */
export function alternativesOf(configured: ConfiguredSpec, relation: Definition): Alternatives {
  const actions = new Map<string, Action>();
  const idle: Route[] = [];

  function add(name: string, definition: Definition, body: Expression, prefix: string, route: Route): void {
    const action = actions.get(name) ?? { name, definition, bodies: [], routes: [], dispatchers: [], helpers: [] };
    actions.set(name, action);
    action.routes.push(route);
    action.dispatchers = unique([...action.dispatchers, ...route.dispatchers]);
    const helpers = new Set(action.helpers);
    const above = prefixOf(route.dispatchers.at(-1) ?? '');
    for (const passed of actionsPassedBy(route.site)) helpersOf(configured, passed, above, helpers);
    if (!action.bodies.includes(body)) helpersOf(configured, body, prefix, helpers);
    action.bodies = unique([...action.bodies, body]);
    action.helpers = [...helpers];
  }

  function open(definition: Definition, name: string, above: Way, isRoot: boolean): void {
    const routes = routesIn(definition.body, { ...above, dispatchers: [...above.dispatchers, name] });
    const isOnlyStep = routes.filter(({ site }) => acts(site)).length === 1;
    for (const route of routes) {
      const called = stepCalledAt(route.site);
      if (!called) {
        if (onlyStutters(route.site)) idle.push(route);
        else add(relation.name, relation, route.site, prefixOf(name), route);
        continue;
      }
      const callee = effective(configured, called);
      const calleeName = prefixOf(name) + called.name;
      const renamesRoot = isRoot && isOnlyStep && callee.params.length === 0;
      // Inside an operator that is given actions, their calls do not look like steps.
      const opens = actionsPassedBy(route.site).length === 0 && dispatches(configured, callee);
      if ((renamesRoot && !callee.recursive && callsIn(callee.body) > 1) || opens) {
        open(callee, calleeName, { ...route, calls: [...route.calls, route.site] }, renamesRoot);
      } else add(calleeName, callee, callee.body, prefixOf(calleeName), route);
    }
  }

  open(effective(configured, relation), relation.name, START, true);
  return { actions: [...actions.values()], idle };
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

/** A call that only hands on names. One that computes its arguments calls a helper, as in `Become(n, [s EXCEPT ...])`. */
function passesOn({ site }: Route): boolean {
  return site.kind === 'apply' && site.args.every((arg) => childrenOf(arg).length === 0);
}

/** Whether a route leads to a part of a step, such as `Send(m)`: an operator that some action calls beside a change. */
function leadsToHelper({ spec }: ConfiguredSpec, route: Route): boolean {
  const callee = calleeOf(route.site);
  if (!callee?.params.length) return false;
  const isBesideChange = (node: Expression) => {
    const changes = conjunctsOf(node).filter((part) => !onlyKeeps(part));
    return changes.length > 1 && changes.some((part) => calleeOf(part) === callee);
  };
  const bodies = spec.modules.flatMap(({ definitions }) => definitions.map(({ body }) => body)).filter(acts);
  return bodies.some((body) => [...walk(body)].some(isBesideChange));
}

function dispatches(configured: ConfiguredSpec, definition: Definition): boolean {
  // No copy can be made of an infix operator, so its alternatives could not be told apart.
  if (definition.recursive || !/^[\w!]+$/.test(definition.name)) return false;
  const routes = routesIn(definition.body).filter(({ site }) => acts(site));
  if (routes.some(({ site, frame }) => !calleeOf(site) || !frame.every(onlyKeeps))) return false;
  const calleesOf = (some: Route[]) => unique(some.flatMap(({ site }) => calleeOf(site) ?? []));
  const below = calleesOf(routes).map((callee) => effective(configured, callee));
  if (below.some((callee) => callee !== definition && dispatches(configured, callee))) return true;
  // `Send(m) /\ UNCHANGED x` is a whole step of its own, where `Up /\ UNCHANGED x` only frames one.
  if (routes.some(({ frame }) => frame.length > 0)) {
    return calleesOf(routes.filter((route) => !leadsToHelper(configured, route))).length > 1;
  }
  return below.length > 1 || (routes.some(({ bounds }) => bounds.length > 0) && routes.every(passesOn));
}

/** The arguments of a call that are actions, as in `Guarded(Add, k)` or `When(ready, Add(k))`. */
export function actionsPassedBy(call: Expression): Expression[] {
  const args = call.kind === 'apply' && calleeOf(call) ? call.args : [];
  return args.filter((arg) => [...walk(arg)].some((node) => (usedBy(node)?.level ?? 0) >= LEVEL.action));
}

function helpersOf(configured: ConfiguredSpec, node: Expression, prefix: string, found: Set<string>): Set<string> {
  if (!acts(node) && node.kind !== 'operator') return found;
  const passed = actionsPassedBy(node);
  for (const part of [...partsOf(node), ...passed]) helpersOf(configured, part, prefix, found);
  const used = usedBy(node);
  if (used?.name === 'LAMBDA') return helpersOf(configured, used.body, prefix, found);
  if (!used || found.has(prefix + used.name) || (used.level < LEVEL.action && passed.length === 0)) return found;
  const name = prefix + used.name;
  return helpersOf(configured, effective(configured, used).body, prefixOf(name), found.add(name));
}
