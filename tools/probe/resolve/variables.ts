/** The values of variables, parameters, fields and globals. */
import { groupBy, memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, fieldText, isA, type MaybeNode } from '../languages/nodes.ts';
import { CLOSURES, type Declared, declaredBy, parametersOf, type Variable, variablesIn } from './declarations.ts';
import { FUNCTIONS, nameOf, partsOf, type Unit } from './sources.ts';
import { coreOf, FOREIGN, pointerTo } from './types.ts';
import {
  argumentsOf,
  CALLS,
  callParts,
  elementOf,
  hasBareMembers,
  homeOf,
  KEYED,
  merged,
  objectOf,
  type Reader,
  type Scope,
  staysCopy,
  type Value,
} from './value.ts';

const ASSIGNMENTS = ['assignment_statement', 'assignment_expression'];

const further = ({ routes }: Value, name: string) =>
  routes.map((route) => ({ ...route, fields: [...route.fields, name] }));

/** The places and values of a plain assignment, or of a named field in a literal. */
function assignedIn(node: SyntaxNode) {
  const isKeyed = isA(node, ...KEYED);
  if (!isKeyed && !node.children.some(({ type }) => type === '=')) return [];
  const sides = isKeyed ? [codeIn(node)[0], codeIn(node).at(-1)] : [fieldOf(node, 'left'), fieldOf(node, 'right')];
  const [left = [], right = []] = sides.map((side) => (isA(side, 'expression_list') ? codeIn(side) : [side]));
  return left.flatMap((place, index) => {
    const value = right[index];
    return place && value ? { node, place, value } : [];
  });
}

export type Variables = ReturnType<typeof variablesOf>;

export function variablesOf({ program, types, scopeOf, valueAt, calleeOf }: Reader) {
  /** The functions of a file, outer ones first. Each is read when a name in it is first looked up. */
  const functionsIn = memoized((unit: Unit) =>
    unit.root
      .descendantsOfType([...FUNCTIONS, ...CLOSURES])
      .map((top) => ({ top, start: top.startIndex, end: top.endIndex })),
  );
  const localsOf = memoized((top: SyntaxNode) => ({
    variables: groupBy(variablesIn(top), ({ text }) => text),
    assignments: groupBy(top.descendantsOfType(ASSIGNMENTS).flatMap(assignedIn), ({ place }) => place.text),
  }));
  const inDrivers = memoized((kind: 'calls' | 'stores') => {
    const found = program.drivers.flatMap((driver) =>
      driver.root.descendantsOfType(kind === 'calls' ? CALLS : [...ASSIGNMENTS, ...KEYED]).flatMap((node) => {
        const scope = scopeOf(driver);
        if (kind === 'calls') return { name: callParts(node).parts.at(-1), node, scope };
        return assignedIn(node).map(({ place, value }) => ({
          name: place.text.split(/\.|->/).at(-1),
          node: value,
          scope,
        }));
      }),
    );
    return groupBy(found, ({ name }) => name);
  });

  function initial(declared: Declared, scope: Scope): Value {
    const whole = valueAt(declared.value, scope);
    const { index, isElement } = declared;
    const part = index === undefined ? whole : { ...whole, type: whole.type?.parts?.[index] ?? whole.type };
    return isElement ? elementOf(part) : part;
  }

  function stored(declared: Declared, unit: Unit, values: Value[]): Value {
    const value = merged(values);
    const type = types.declared(declared, unit);
    // An interface says less than what was put into it.
    const isVague = !type || (coreOf(value.type)?.shape?.fields.length && !coreOf(type)?.shape?.fields.length);
    const guessed = declared.pointers && !value.type?.pointers ? pointerTo(value.type) : value.type;
    const isCopy = declared.isReference ? value.isCopy : true;
    return { ...value, naming: { name: declared.name, unit }, type: isVague ? guessed : type, isCopy };
  }

  /** What the driver passes for a parameter of one of its own functions. */
  function passedFor({ name, scope: holder }: Variable, unit: Unit): Value[] {
    if (!unit.isDriver || !isA(holder, ...FUNCTIONS)) return [];
    const index = parametersOf(holder)
      .flatMap(declaredBy)
      .findIndex((one) => one.name.id === name.id);
    const calls = index < 0 ? [] : (inDrivers('calls').get(nameOf(holder)) ?? []);
    return calls
      .filter(({ node, scope }) => calleeOf(node, scope)?.definition.node.id === holder.id)
      .map(({ node, scope }) => valueAt(argumentsOf(node)[index], scope));
  }

  /** A field or a global. One of the driver's holds whatever the driver stores under its name. */
  function contentOf(declared: Declared, unit: Unit): Value {
    const stores = unit.isDriver ? (inDrivers('stores').get(declared.name.text) ?? []) : [];
    const later = stores.map(({ node, scope }) => valueAt(node, scope));
    const needsFirst = unit.isDriver || !declared.type;
    return stored(declared, unit, [...(needsFirst ? [initial(declared, scopeOf(unit))] : []), ...later]);
  }

  const topAt = (here: number, { unit }: Scope) =>
    functionsIn(unit).find(({ start, end }) => start <= here && here < end)?.top;

  /** Whether a node names a local variable, or declares one. */
  function isLocal({ text, startIndex: here, id }: SyntaxNode, scope: Scope): boolean {
    const top = topAt(here, scope);
    const namesakes = (top && localsOf(top).variables.get(text)) ?? [];
    return namesakes.some(({ name, from, to }) => name.id === id || (from <= here && here < to));
  }

  function local(name: string, at: SyntaxNode, scope: Scope): Value | undefined {
    const here = at.startIndex;
    const top = topAt(here, scope);
    const variable =
      top &&
      localsOf(top)
        .variables.get(name)
        ?.findLast(({ from, to }) => from <= here && here < to);
    if (!variable) return undefined;
    const isOwnParameter = variable.scope.id === top.id;
    const isReceiver = variable.node.parent?.id === fieldOf(top, 'receiver')?.id;
    const given = isReceiver ? scope.self : isOwnParameter ? scope.given?.get(name) : undefined;
    let values = given ? [given] : [initial(variable, scope), ...passedFor(variable, scope.unit)];
    for (const { node, value } of variable.isReference ? [] : (localsOf(top).assignments.get(name) ?? [])) {
      if (node.startIndex < variable.from || node.endIndex > here) continue;
      const block = isA(node.parent, 'expression_statement') ? node.parent?.parent : node.parent;
      // An assignment in a block that has ended may not have run.
      const isSure = isA(block, 'block', 'compound_statement') && (block?.endIndex ?? 0) > here;
      values = [...(isSure ? [] : values), valueAt(value, scope)];
    }
    return stored(variable, scope.unit, values);
  }

  /** The objects whose members a bare name can mean. */
  function selvesAt(at: SyntaxNode, scope: Scope): Value[] {
    if (scope.outer) return selvesAt(scope.outer.at, scope.outer.scope);
    const { routes = [], isSubject } = scope.self ?? {};
    return types
      .enclosing(at, scope.unit)
      .map((type, depth) => ({ type: pointerTo(type), routes: depth === 0 ? routes : [], isSubject }));
  }

  function global(parts: string[], { unit }: Scope): Value | undefined {
    const [found] = program.find('variable', parts, unit);
    if (!found?.declared) return undefined;
    const content = contentOf(found.declared, found.unit);
    return found.unit.isDriver
      ? content
      : { naming: content.naming, type: content.type, routes: [{ root: found, fields: [], isState: true }] };
  }

  function variable(name: string, at: SyntaxNode, scope: Scope): Value | undefined {
    const { outer } = scope;
    const found = local(name, at, scope);
    if (found || outer) return found ?? (outer && variable(name, outer.at, outer.scope));
    const members = hasBareMembers(scope) ? selvesAt(at, scope).map((self) => field(self, name)) : [];
    return members.find(Boolean) ?? global([name], scope);
  }

  function field(object: Value, name: string): Value | undefined {
    const shape = coreOf(object.type)?.shape;
    const lineage = shape ? types.lineageOf(shape) : [];
    const isCopy = staysCopy(object);
    for (const [depth, owner] of lineage.entries()) {
      // Go's embedded fields can be named or left out, so no route names them.
      const base = owner.bases.find(({ text }) => owner.unit.syntax.name === 'go' && partsOf(text).at(-1) === name);
      if (base) return { ...object, type: types.written(base, owner.unit), isCopy };
      const declared = owner.fields.find((one) => one.name.text === name);
      if (!declared) continue;
      const content = contentOf(declared, owner.unit);
      if (owner.unit.isDriver) return content;
      const isStatic = /\bstatic\b/.test(
        declared.node.text.slice(0, declared.name.startIndex - declared.node.startIndex),
      );
      const own = lineage
        .slice(0, depth + 1)
        .map((root) => ({ root, fields: [name], isState: object.isSubject || isStatic }));
      return {
        naming: content.naming,
        type: content.type,
        routes: [...own, ...further(object, name)],
        isCopy: isCopy && object.routes.length > 0,
      };
    }
    return undefined;
  }

  /** What a name that is no variable may be: a class, or a Go package. */
  function qualifierOf(node: MaybeNode, scope: Scope): string | undefined {
    return node && isA(node, 'identifier') && !variable(node.text, node, scope) ? node.text : undefined;
  }

  function objectAt(node: MaybeNode, scope: Scope): Value {
    const qualifier = qualifierOf(node, scope);
    const type = qualifier && /^[A-Z]/.test(qualifier) && types.named([qualifier], homeOf(scope));
    return type ? { type, routes: [] } : valueAt(node, scope);
  }

  function member(node: SyntaxNode, scope: Scope): Value {
    const [name, qualifier] = [fieldText(node, 'field'), qualifierOf(objectOf(node), scope)];
    if (qualifier && scope.unit.syntax.name === 'go')
      return global([qualifier, name], scopeOf(homeOf(scope))) ?? { type: FOREIGN, routes: [] };
    const object = objectAt(objectOf(node), scope);
    if (name === 'this') return { ...object, isSubject: selvesAt(node, scope)[0]?.isSubject };
    const found = field(object, name);
    if (found) return found;
    const part = object.type?.parts?.[Number(name)];
    if (part || /^(\d+|first|second)$/.test(name)) return { ...object, type: part ?? object.type };
    const core = coreOf(object.type);
    const longer = further(object, name);
    if (!core || (core.name === '[]' && !core.inner)) return { routes: [...longer, { fields: [name] }] };
    // Macros can hide a C declaration from the grammar.
    const isHidden = !core.shape && /^c/.test(scope.unit.syntax.name);
    const own = isHidden ? [{ root: core.name, fields: [name], isState: object.isSubject }] : [];
    return { type: FOREIGN, routes: [...longer, ...own], isCopy: staysCopy(object) && longer.length > 0 };
  }

  return { stored, isLocal, selvesAt, global, variable, field, qualifierOf, objectAt, member };
}
