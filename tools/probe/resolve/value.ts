/** What an expression stands for: its type, and the fields through which its storage is reached. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, fieldText, isA, type MaybeNode } from '../languages/nodes.ts';
import { isCall } from '../languages/writes.ts';
import type { Program } from './program.ts';
import { type Definition, partsOf, type Unit } from './sources.ts';
import { coreOf, FOREIGN, pointee, type Shape, type Type, type Types } from './types.ts';

/** Fields that lead from any object of a type, or from a global variable. The elements of a field count as the field. */
export interface Route {
  /** A type's name where its declaration cannot be read, and nothing where not even that is known. */
  root?: Shape | Definition | string;
  fields: string[];
  /** It is known to start at what a probed function acts on, or at a global. */
  isState?: boolean;
}

/** Where a name is declared. */
export interface Naming {
  name: SyntaxNode;
  unit: Unit;
  /** It names a function or a type. */
  isDefinition?: boolean;
}

export interface Value {
  /** The variable or field that it was last read from. */
  naming?: Naming;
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

/** Variables, calls and other expressions hold each other, so each part reads the others through this. */
export interface Reader {
  program: Program;
  types: Types;
  scopeOf(unit: Unit): Scope;
  valueAt(node: MaybeNode, scope: Scope): Value;
  /** The function of the target or the driver that a call runs, and the scope in which its body then stands. */
  calleeOf(call: SyntaxNode, scope: Scope): { definition: Definition; enter(): Scope } | undefined;
}

export const NOTHING: Value = { routes: [] };
export const CALLS = ['call_expression', 'method_invocation'];
export const KEYED = ['keyed_element', 'field_initializer', 'initializer_pair'];
const MAX_ROUTES = 32;

export const homeOf = (scope: Scope): Unit => (scope.outer ? homeOf(scope.outer.scope) : scope.unit);
export const hasBareMembers = ({ unit }: Scope) => /^(java|cpp)$/.test(unit.syntax.name);
export const isMember = (node: MaybeNode) => isA(node, 'selector_expression', 'field_access', 'field_expression');
export const objectOf = (node: MaybeNode) =>
  ['operand', 'object', 'argument', 'value', 'array'].map((part) => fieldOf(node, part)).find(Boolean);
export const argumentsOf = (call: SyntaxNode) => codeIn(fieldOf(call, 'arguments'));

/** The object that a call is made on, if any, and the name that it calls in its parts. Likewise for a function's mere name. */
export function callParts(call: SyntaxNode): { object?: SyntaxNode; parts: string[] } {
  if (isA(call, 'method_reference')) return { object: codeIn(call)[0], parts: [call.lastChild?.text ?? ''] };
  const whole = isCall(call) ? fieldOf(call, 'function') : call;
  const callee = isA(whole, 'generic_function') ? fieldOf(whole, 'function') : whole;
  if (!callee) return { object: fieldOf(call, 'object'), parts: [fieldText(call, 'name')] };
  if (isMember(callee)) return { object: objectOf(callee), parts: partsOf(fieldText(callee, 'field')) };
  return { parts: /identifier$|^template_function$|^index_expression$/.test(callee.type) ? partsOf(callee.text) : [] };
}

export function merged(values: Value[]): Value {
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

export function elementOf(value: Value): Value {
  const { type } = value;
  const holder = pointee(type);
  const inner = holder?.inner ?? (holder?.shape && { ...holder, pointers: Math.max(0, (type?.pointers ?? 0) - 1) });
  return {
    ...value,
    type: inner ?? (type && !type.shape && type.name === '' ? FOREIGN : undefined),
    isCopy: staysCopy(value),
  };
}
