/** Works out what an expression stands for: its type, and the fields through which its storage is reached. */
import { groupBy, memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, fieldText, INNER_SCOPES, isA, type MaybeNode, nodesIn } from '../languages/nodes.ts';
import { isCall, writesIn } from '../languages/writes.ts';
import {
  CLOSURES,
  type Declared,
  declaredBy,
  parametersOf,
  shapeOf,
  type Variable,
  variablesIn,
} from './declarations.ts';
import { type Definition, FUNCTIONS, nameOf, type Program, partsOf, type Unit } from './program.ts';
import { coreOf, FOREIGN, holding, pointee, pointerTo, type Shape, type Type, typesOf } from './types.ts';

/** Fields that lead from any object of a type, or from a global variable. The elements of a field count as the field. */
export interface Route {
  /** A type's name where its declaration cannot be read, and nothing where not even that is known. */
  root?: Shape | Definition | string;
  fields: string[];
  /** It is known to start at what a probed function acts on, or at a global. */
  isState?: boolean;
}

export interface Value {
  type?: Type;
  routes: Route[];
  /** It was copied from there, so only what it points to is shared. */
  isCopy?: boolean;
  /** It is what a probed function acts on. */
  isSubject?: boolean;
}

/** Where an expression is read. */
export interface Scope {
  unit: Unit;
  /** What a call gave for the parameters, by their names. */
  given?: Map<string, Value>;
  self?: Value;
  /** For code from probes.yaml, the place whose names it sees. */
  outer?: { at: SyntaxNode; scope: Scope };
}

const NOTHING: Value = { routes: [] };
const MAX_ROUTES = 32;
const MAX_NESTING = 40;
/** Methods of libraries that give an element or the content of their receiver, and those that give a view of it. */
const GIVES_CONTENT =
  /^(get(_mut|First|Last|Value|OrDefault|_unchecked_mut)?|at|front|back|top|data|value|(first|last)(_mut)?|peek\w*|next|element|orElse\w*|computeIfAbsent|or_(insert\w*|default)|(try_)?lock|read|write|borrow(_mut)?|Load)$/;
const GIVES_VIEW =
  /^(values(_mut)?|keySet|entrySet|(sub|head|tail)(List|Map|Set)|(list)?[iI]terator|iter(_mut)?|stream|filter|find\w*|begin|enumerate|skip|rev|entry|as_\w+|deref(_mut)?|unwrap\w*|expect)$/;
const WRAPS = /^(Some|Ok|new|pin|clone|of|asList|move|ref|requireNonNull|append)$/;
const MEMBERS = ['selector_expression', 'field_access', 'field_expression'];
const CALLS = ['call_expression', 'method_invocation'];
const KEYED = ['keyed_element', 'field_initializer', 'initializer_pair'];
const ASSIGNMENTS = ['assignment_statement', 'assignment_expression'];

export const isMember = (node: MaybeNode) => isA(node, ...MEMBERS);
export const objectOf = (node: MaybeNode) =>
  ['operand', 'object', 'argument', 'value', 'array'].map((part) => fieldOf(node, part)).find(Boolean);
export const argumentsOf = (call: SyntaxNode) => codeIn(fieldOf(call, 'arguments'));

/** The object that a call is made on, if any, and the name that it calls in its parts. */
export function callParts(call: SyntaxNode): { object?: SyntaxNode; parts: string[] } {
  const whole = fieldOf(call, 'function');
  const callee = isA(whole, 'generic_function') ? fieldOf(whole, 'function') : whole;
  if (!callee) return { object: fieldOf(call, 'object'), parts: [fieldText(call, 'name')] };
  if (isMember(callee)) return { object: objectOf(callee), parts: partsOf(fieldText(callee, 'field')) };
  return { parts: /identifier$|^template_function$|^index_expression$/.test(callee.type) ? partsOf(callee.text) : [] };
}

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

function merged(values: Value[]): Value {
  const shared = values.filter(({ routes }) => routes.length > 0);
  return {
    type: (values.find(({ type }) => coreOf(type)?.shape) ?? values.find(({ type }) => type))?.type,
    routes: shared.flatMap(({ routes }) => routes).slice(0, MAX_ROUTES),
    isCopy: shared.every(({ isCopy }) => isCopy),
    isSubject: values.some(({ isSubject }) => isSubject),
  };
}

/** Whether what lies inside a value is still part of a copy. */
export const staysCopy = ({ isCopy, type }: Value) => Boolean(isCopy && type?.pointers === 0);

function elementOf(value: Value): Value {
  const { type } = value;
  const holder = pointee(type);
  const inner = holder?.inner ?? (holder?.shape && { ...holder, pointers: Math.max(0, (type?.pointers ?? 0) - 1) });
  return {
    ...value,
    type: inner ?? (type && !type.shape && type.name === '' ? FOREIGN : undefined),
    isCopy: staysCopy(value),
  };
}

export type Values = ReturnType<typeof valuesOf>;

export function valuesOf(program: Program) {
  const types = typesOf(program);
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
  const scopeOf = memoized((unit: Unit): Scope => ({ unit }));
  const cacheOf = memoized((_: Scope) => new Map<number, Value>());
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
  let nesting = 0;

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
    return { ...value, type: isVague ? guessed : type, isCopy: declared.isReference ? value.isCopy : true };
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

  function local(name: string, at: SyntaxNode, scope: Scope): Value | undefined {
    const here = at.startIndex;
    const top = functionsIn(scope.unit).find(({ start, end }) => start <= here && here < end)?.top;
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
  const hasBareMembers = ({ unit }: Scope) => /^(java|cpp)$/.test(unit.syntax.name);

  function global(parts: string[], { unit }: Scope): Value | undefined {
    const [found] = program.find('variable', parts, unit);
    if (!found?.declared) return undefined;
    const content = contentOf(found.declared, found.unit);
    return found.unit.isDriver ? content : { type: content.type, routes: [{ root: found, fields: [], isState: true }] };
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
  const homeOf = (scope: Scope): Unit => (scope.outer ? homeOf(scope.outer.scope) : scope.unit);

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

  /** The function of the target or the driver that a call runs, and the scope in which its body then stands. */
  function calleeOf(call: SyntaxNode, scope: Scope): { definition: Definition; enter(): Scope } | undefined {
    const { object, parts } = callParts(call);
    const [name = '', home, given] = [parts.at(-1), homeOf(scope), argumentsOf(call)];
    const qualifier = scope.unit.syntax.name === 'go' ? qualifierOf(object, scope) : undefined;
    const scoped = parts.at(-2);
    const owner =
      scoped === 'Self' ? selvesAt(call, scope)[0]?.type : scoped ? types.named(parts.slice(0, -1), home) : undefined;
    const bare = !object && !scoped && hasBareMembers(scope) ? selvesAt(call, scope) : [];
    const selves = object && !qualifier ? [objectAt(object, scope)] : owner ? [{ type: owner, routes: [] }] : bare;
    const methods = selves.flatMap((self) => {
      const shape = pointee(self.type)?.shape;
      return (shape ? types.lineageOf(shape) : [])
        .flatMap((one) => program.methods(one, name))
        .map((definition) => ({ definition, self }));
    });
    const isFree = qualifier ?? (!object && !owner?.shape);
    const free = isFree ? program.find('function', qualifier ? [qualifier, name] : parts, home) : [];
    const all = [...methods, ...free.map((definition) => ({ definition, self: undefined }))];
    const parameters = ({ node }: Definition) => parametersOf(node).flatMap(declaredBy);
    const chosen = all.find(({ definition }) => parameters(definition).length === given.length) ?? all[0];
    if (!chosen) return undefined;
    const { definition, self } = chosen;
    const isHelper = definition.unit !== home && definition.unit.path === home.path;
    const enter = () => ({
      unit: definition.unit,
      given: new Map(parameters(definition).map((one, index) => [one.name.text, valueAt(given[index], scope)])),
      self,
      outer: isHelper ? scope.outer : undefined,
    });
    return { definition, enter };
  }

  /** Only a function that changes nothing lends what it returns. One that does may have handed it over. */
  const lentBy = memoized(({ node, unit }: Definition): SyntaxNode[] => {
    const body = fieldOf(node, 'body');
    if (!body || (!unit.isDriver && writesIn(body, unit.syntax).some((write) => !write.local))) return [];
    const returns = nodesIn(body, INNER_SCOPES).filter((one) => isA(one, 'return_statement', 'return_expression'));
    const tail = unit.syntax.name === 'rust' ? codeIn(body).slice(-1) : [];
    return [...returns.flatMap((one) => codeIn(one).slice(0, 1)), ...tail];
  });
  const running = new Set<Definition>();

  function resultOf(definition: Definition, enter: () => Scope): Value {
    const { node, unit } = definition;
    const declarator = fieldOf(node, 'declarator');
    const type = ['result', 'return_type', 'type'].map((part) => fieldOf(node, part)).find(Boolean);
    const declared = { name: node, node, type, ...(declarator && shapeOf(declarator)) };
    const inner = !running.has(definition) && lentBy(definition).length > 0 && enter();
    if (!inner) return stored(declared, unit, []);
    running.add(definition);
    const lent = lentBy(definition).map((one) => valueAt(one, inner));
    running.delete(definition);
    return stored(declared, unit, lent);
  }

  function called(call: SyntaxNode, scope: Scope): Value {
    const callee = calleeOf(call, scope);
    if (callee) return resultOf(callee.definition, callee.enter);
    const { object, parts } = callParts(call);
    const [name = '', home, [first]] = [parts.at(-1), homeOf(scope), argumentsOf(call)];
    const qualifier = qualifierOf(object, scope);
    const [spelt] = codeIn(fieldOf(call, 'function')?.descendantsOfType(['template_argument_list'])[0]);
    if (object && !qualifier) {
      const receiver = valueAt(object, scope);
      if (GIVES_CONTENT.test(name)) {
        const content = pointee(receiver.type)?.shape
          ? { ...receiver, isCopy: staysCopy(receiver) }
          : elementOf(receiver);
        return scope.unit.syntax.name === 'cpp' ? content : { ...content, type: pointerTo(content.type) };
      }
      if (GIVES_VIEW.test(name)) {
        const isOpened = /^(unwrap|expect)/.test(name) && /^(Option|Result)$/.test(receiver.type?.name ?? '');
        return {
          ...receiver,
          type: pointerTo(isOpened ? receiver.type?.inner : receiver.type),
          isCopy: staysCopy(receiver),
        };
      }
      return { type: receiver.type?.inner || name === 'clone' ? receiver.type : receiver.type && FOREIGN, routes: [] };
    }
    if (spelt)
      return {
        ...(name.endsWith('_cast') ? valueAt(first, scope) : NOTHING),
        type: pointerTo(types.written(spelt, home), Number(name.startsWith('make_'))),
      };
    if (scope.unit.syntax.name === 'go' && /^(new|make)$/.test(name))
      return { type: pointerTo(types.written(first, home)), routes: [] };
    const made = [[...(qualifier ? [qualifier] : []), ...parts], parts.slice(0, -1)]
      .map((one) => (one.length > 0 ? types.named(one, home) : undefined))
      .find((type) => type?.shape);
    if (made) return { type: made, routes: [] };
    if (!WRAPS.test(name) || !first)
      return { type: parts.length > 0 && !variable(name, call, scope) ? FOREIGN : undefined, routes: [] };
    const { type, routes } = valueAt(first, scope);
    return { type: pointerTo(type), routes: /^(Some|Ok|ref|requireNonNull)$/.test(name) ? routes : [] };
  }

  function evaluate(node: SyntaxNode, scope: Scope): Value {
    const [first] = codeIn(node);
    const spelt = () => types.written(fieldOf(node, 'type') ?? fieldOf(node, 'name'), homeOf(scope));
    if (isMember(node)) return member(node, scope);
    if (isCall(node)) return called(node, scope);
    switch (node.type) {
      case 'identifier':
        return variable(node.text, node, scope) ?? NOTHING;
      case 'this':
      case 'self':
      case 'super':
        return selvesAt(node, scope)[0] ?? NOTHING;
      case 'qualified_identifier':
      case 'scoped_identifier': {
        const parts = partsOf(node.text);
        const owner = { type: types.named(parts.slice(0, -1), homeOf(scope)), routes: [] };
        return field(owner, parts.at(-1) ?? '') ?? global(parts, scopeOf(homeOf(scope))) ?? NOTHING;
      }
      case 'parenthesized_expression':
      case 'expression_list':
      case 'literal_element':
      case 'slice_expression':
      case 'try_expression':
      case 'await_expression':
        return valueAt(first, scope);
      case 'index_expression':
      case 'array_access':
      case 'subscript_expression':
        return elementOf(valueAt(first, scope));
      case 'unary_expression':
      case 'pointer_expression':
      case 'reference_expression': {
        const [sign, inner] = [node.firstChild?.text, valueAt(codeIn(node).at(-1), scope)];
        if (sign === '<-') return { type: inner.type?.inner, routes: [] };
        // The address of a copy leads to the original only through the pointers in it.
        if (sign === '&')
          return {
            ...inner,
            type: pointerTo(inner.type),
            routes: inner.isCopy && !inner.type?.pointers ? [] : inner.routes,
            isCopy: false,
          };
        const type = inner.type && { ...inner.type, pointers: Math.max(0, inner.type.pointers - 1) };
        return sign === '*' ? { ...inner, type, isCopy: false } : NOTHING;
      }
      case 'cast_expression':
      case 'type_cast_expression':
      case 'type_assertion_expression':
        return { ...valueAt(objectOf(node), scope), type: spelt() };
      case 'ternary_expression':
      case 'conditional_expression':
        return merged(
          codeIn(node)
            .slice(1)
            .map((way) => valueAt(way, scope)),
        );
      case 'composite_literal':
      case 'compound_literal_expression':
      case 'struct_expression':
      case 'type_conversion_expression':
        return { type: spelt(), routes: [] };
      case 'object_creation_expression':
      case 'array_creation_expression':
      case 'new_expression':
        return { type: pointerTo(spelt()), routes: [] };
      case 'array_expression':
        return { type: holding('[]', valueAt(first, scope).type), routes: [] };
      default:
        return NOTHING;
    }
  }

  function valueAt(node: MaybeNode, scope: Scope): Value {
    if (!node || nesting > MAX_NESTING) return NOTHING;
    const cache = cacheOf(scope);
    const known = cache.get(node.id);
    if (known) return known;
    // A value that depends on itself adds nothing to itself.
    cache.set(node.id, NOTHING);
    nesting++;
    const value = evaluate(node, scope);
    nesting--;
    cache.set(node.id, value);
    return value;
  }

  return { types, valueAt, calleeOf, scopeOf };
}
