/** The state that probes record, and the places where a driver writes it. Both go by declared types, not by names. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import { codeIn, fieldOf, isA } from '../languages/nodes.ts';
import { parseSnippet } from '../languages/snippet.ts';
import { isCall, type Write, writesIn } from '../languages/writes.ts';
import { leavesOf } from '../probes-schema.ts';
import { CLOSURES, type Declared, declaredBy, parametersOf } from '../resolve/declarations.ts';
import type { Definition, Unit } from '../resolve/sources.ts';
import { coreOf, pointee } from '../resolve/types.ts';
import { argumentsOf, callParts, isMember, objectOf, type Route, type Scope, staysCopy } from '../resolve/value.ts';
import type { Values } from '../resolve/values.ts';
import { isConstructor } from '../switches/quiet.ts';
import type { Placed } from './place.ts';

const MAX_CALL_DEPTH = 4;
const PLACE = /^(identifier|this|self|(qualified|scoped)_identifier|(index|subscript)_expression|array_access)$/;

/** A probe with the file that it is in. */
export type PlacedIn = Placed & { unit: Unit };

/** The node whose names a probe's expressions see. */
export function placeOfCode({ target, statement }: Placed): SyntaxNode {
  if (statement?.side === 'before') return statement.at;
  return statement?.at.nextSibling ?? target.body?.lastChild ?? target.node;
}

const overlap = (a: Route, b: Route) => a.fields.every((name, index) => (b.fields[index] ?? name) === name);

export type RecordedState = ReturnType<typeof recordedState>;

export function recordedState(all: PlacedIn[], { types, valueAt, calleeOf, scopeOf }: Values) {
  const read: Route[] = [];
  /** The types whose objects probes watch. Any other object is state only as a part of one of these. */
  const subjects = new Set<Route['root']>();

  const isObject = (node: SyntaxNode, scope: Scope) => Boolean(coreOf(valueAt(node, scope).type)?.shape);

  /** An object that is handed on is recorded only as far as the function that gets it reads it. */
  function partsOfCall(call: SyntaxNode, scope: Scope, calls: Definition[]): SyntaxNode[] {
    const [callee, { object }, given] = [calleeOf(call, scope), callParts(call), argumentsOf(call)];
    const body = fieldOf(callee?.definition.node, 'body');
    if (callee && body) {
      const { definition, enter } = callee;
      if (calls.length < MAX_CALL_DEPTH && !calls.includes(definition)) record(body, enter(), [...calls, definition]);
      return given.filter((one) => !isObject(one, scope));
    }
    // A call for its effect alone, to a lock or a logger, reads nothing of its receiver.
    const isForEffect = calls.length > 0 && isA(call.parent, 'expression_statement', 'defer_statement');
    const isRead = !isForEffect || given.some((one) => isA(one, ...CLOSURES));
    return object && isRead ? [object, ...given] : given;
  }

  /** Likewise an object that a variable takes. */
  function partsOfOther(node: SyntaxNode, scope: Scope): SyntaxNode[] {
    const declared = declaredBy(node);
    const values = declared.flatMap(({ value }) => value ?? []);
    const aliased = values.filter((value) => !isCall(value) && isObject(value, scope));
    const skipped = [...declared.map(({ name }) => name), ...aliased];
    const parts =
      declared.length > 0 && !fieldOf(node, 'body') && !/switch|arm/.test(node.type) ? values : codeIn(node);
    return parts.filter((part) => !skipped.some(({ id }) => id === part.id));
  }

  function partsOfPlace(place: SyntaxNode, scope: Scope, isOutermost: boolean): SyntaxNode[] {
    const { routes, type, isSubject } = valueAt(place, scope);
    const whole = isSubject && isOutermost && coreOf(type)?.shape;
    read.push(...routes, ...(whole ? [{ root: whole, fields: [], isState: true }] : []));
    // A field of a value that a call has put together, as in `status().term`.
    let start = place;
    while (isMember(start)) start = objectOf(start) ?? place.tree.rootNode;
    return isCall(start) && valueAt(start, scope).routes.length === 0 ? [start] : [];
  }

  function record(node: SyntaxNode, scope: Scope, calls: Definition[]): void {
    const isPlace = isMember(node) || PLACE.test(node.type);
    const parts = isCall(node)
      ? partsOfCall(node, scope, calls)
      : isPlace
        ? partsOfPlace(node, scope, calls.length === 0)
        : partsOfOther(node, scope);
    for (const part of parts) record(part, scope, calls);
  }

  /** The types that a file changes in place, through a parameter or the like. */
  const changedIn = new Map<Unit, Set<Route['root']>>();
  for (const { unit } of all) {
    if (changedIn.has(unit)) continue;
    const needed = all.some((one) => one.unit === unit && types.enclosing(one.target.node, unit).length === 0);
    const writes = needed ? writesIn(unit.root, unit.syntax).filter(({ local }) => !local) : [];
    changedIn.set(
      unit,
      new Set(writes.flatMap(({ target }) => valueAt(target, scopeOf(unit)).routes.map(({ root }) => root))),
    );
  }

  /**
   * A method acts on its receiver, and its parameters are input. A plain function acts on the first parameter of a type
   * that its file changes, or else on its first, unless that file keeps its state in globals. A constructor acts on none.
   */
  function scopeAt({ probe, target, unit }: PlacedIn): Scope {
    const self = { routes: [], isSubject: true };
    if (types.enclosing(target.node, unit).length > 0 || probe.kind === 'collect') return { unit, self };
    if (isConstructor(lastName(target.name))) return { unit, given: new Map() };
    const changed = changedIn.get(unit) ?? new Set();
    const parameters = parametersOf(target.node).flatMap(declaredBy);
    const hasGlobals = [...changed].some((root) => typeof root === 'object' && 'kind' in root);
    const rootOf = (parameter?: Declared) => {
      const core = parameter && coreOf(types.declared(parameter, unit));
      return core?.shape ?? core?.name;
    };
    const [first] = parameters;
    // A handle that hides its type, such as `void *`, gets one from a cast.
    const casts = target.node.descendantsOfType('cast_expression').map((cast) => objectOf(cast)?.text);
    const isHandle = !rootOf(first) && first && casts.includes(first.name.text);
    const written = parameters.find((one) => rootOf(one) && changed.has(rootOf(one)));
    const subject = isHandle ? first : (written ?? (hasGlobals ? undefined : first));
    return { unit, given: new Map(subject ? [[subject.name.text, self]] : []) };
  }

  for (const one of all) {
    const { probe, unit } = one;
    const outer = { at: placeOfCode(one), scope: scopeAt(one) };
    for (const { code } of leavesOf({ ...probe.entry, ...probe.fields })) {
      const { root, tokens } = parseSnippet(unit.syntax, code, unit.syntax.aroundExpression);
      const whole = root.namedDescendantForIndex(tokens[0]?.startIndex ?? 0, tokens.at(-1)?.endIndex ?? 0);
      record(whole, { unit: { ...unit, root }, outer }, []);
    }
  }
  for (const { root, isState } of read) if (isState && root) subjects.add(root);
  const state = read.filter(({ root }) => subjects.has(root));

  const fieldsOf = memoized(({ root }: Unit): (string | undefined)[] =>
    root
      .descendantsOfType('field_declaration')
      .flatMap(declaredBy)
      .map(({ name }) => name.text),
  );

  function isRecorded(route: Route, unit: Unit): boolean {
    if (route.root !== undefined) return state.some((other) => other.root === route.root && overlap(route, other));
    // With no type to go by, a name counts if only a watched type is known to have it.
    const [name] = route.fields;
    const isOwn = fieldsOf(unit).includes(name);
    const rivals = read.filter(({ root, fields }) => !subjects.has(root) && fields[0] === name);
    return !isOwn && rivals.length === 0 && state.some((other) => other.fields[0] === name && overlap(route, other));
  }

  return {
    isWrittenBy({ node, target, inPlace }: Write, unit: Unit): boolean {
      const value = valueAt(target, scopeOf(unit));
      if (inPlace ? staysCopy(value) : value.isCopy) return false;
      const callee = inPlace && isCall(node) && calleeOf(node, scopeOf(unit));
      const shape = pointee(value.type)?.shape;
      // The methods of a watched object are its interface, whatever they are called, and the driver's are read anyway.
      if (callee && (callee.definition.unit.isDriver || (shape && subjects.has(shape)))) return false;
      return value.routes.some((route) => isRecorded(route, unit));
    },
  };
}
