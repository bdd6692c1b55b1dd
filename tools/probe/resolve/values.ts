/** Works out the value of any expression. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, type MaybeNode } from '../languages/nodes.ts';
import { isCall } from '../languages/writes.ts';
import { callsOf } from './calls.ts';
import type { Program } from './program.ts';
import { partsOf, type Unit } from './sources.ts';
import { holding, pointerTo, typesOf } from './types.ts';
import {
  elementOf,
  homeOf,
  isMember,
  merged,
  NOTHING,
  objectOf,
  type Reader,
  type Scope,
  type Value,
} from './value.ts';
import { variablesOf } from './variables.ts';

const MAX_NESTING = 40;

export type Values = ReturnType<typeof valuesOf>;

export function valuesOf(program: Program) {
  const types = typesOf(program);
  const scopeOf = memoized((unit: Unit): Scope => ({ unit }));
  const cacheOf = memoized((_: Scope) => new Map<number, Value>());
  const reader: Reader = { program, types, scopeOf, valueAt, calleeOf: (call, scope) => calls.calleeOf(call, scope) };
  const variables = variablesOf(reader);
  const { selvesAt, global, variable, field, member } = variables;
  const calls = callsOf(reader, variables);
  let nesting = 0;

  function evaluate(node: SyntaxNode, scope: Scope): Value {
    const [first] = codeIn(node);
    const spelt = () => types.written(fieldOf(node, 'type') ?? fieldOf(node, 'name'), homeOf(scope));
    if (isMember(node)) return member(node, scope);
    if (isCall(node)) return calls.called(node, scope);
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
      case 'match_expression':
        return merged(codeIn(fieldOf(node, 'body')).map((arm) => valueAt(fieldOf(arm, 'value'), scope)));
      case 'if_expression':
        return merged(['consequence', 'alternative'].map((way) => valueAt(fieldOf(node, way), scope)));
      case 'block':
      case 'else_clause':
        return valueAt(codeIn(node).at(-1), scope);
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

  return { ...reader, ...calls };
}
