/** Finds the declaration of each name in a piece of code. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { signatureOf } from '../languages/c/c-syntax.ts';
import { ancestors, codeIn, fieldOf, isA } from '../languages/nodes.ts';
import { isCall } from '../languages/writes.ts';
import { declaredBy } from './declarations.ts';
import { type Definition, FUNCTIONS, partsOf } from './sources.ts';
import { coreOf } from './types.ts';
import { callParts, homeOf, isMember, KEYED, type Naming, objectOf, type Scope } from './value.ts';
import type { Values } from './values.ts';

export const NAME_TYPES = [
  'identifier',
  'field_identifier',
  'type_identifier',
  'namespace_identifier',
  'package_identifier',
  'property_identifier',
  'private_property_identifier',
];
const QUALIFIED = ['scoped_identifier', 'qualified_identifier', 'qualified_type', 'scoped_type_identifier'];
const LITERALS = ['composite_literal', 'struct_expression', 'compound_literal_expression'];

function namingOf({ node, unit, name }: Definition): Naming | undefined {
  const head = fieldOf(signatureOf(node) ?? node, 'declarator') ?? fieldOf(node, 'name');
  const token = head?.descendantsOfType(NAME_TYPES).findLast(({ text }) => text === name);
  return token && { name: token, unit, isDefinition: true };
}

export function declarationOf(token: SyntaxNode, scope: Scope, values: Values): Naming | undefined {
  if (scope.unit.syntax.isUntyped) return undefined;
  const { program, types, valueAt, meantBy } = values;
  const { text, parent, endIndex } = token;
  const above = ancestors(token);
  const declaring = above
    .slice(0, 4)
    .flatMap(declaredBy)
    .some(({ name }) => name.id === token.id);
  if (declaring || (isA(parent, ...FUNCTIONS) && fieldOf(parent, 'name')?.id === token.id))
    return { name: token, unit: scope.unit };

  const pair = above.slice(0, 2).find((node) => isA(node, ...KEYED) && codeIn(node)[0]?.endIndex === endIndex);
  const literal = pair && above.find((node) => isA(node, ...LITERALS));
  const made = coreOf(valueAt(literal, scope).type)?.shape;
  const keyed = made?.fields.find(({ name }) => name.text === text);
  if (made && keyed) return { name: keyed.name, unit: made.unit };

  const isLast = parent?.endIndex === endIndex && (isMember(parent) || isA(parent, ...QUALIFIED, 'method_reference'));
  const whole = parent && isLast ? parent : token;
  const isCalled =
    whole.parent &&
    isCall(whole.parent) &&
    ['function', 'name'].some((part) => fieldOf(whole.parent, part)?.id === whole.id);
  const use = whole.parent && isCalled ? whole.parent : whole;
  const { naming } = isCalled && scope.unit.syntax.name === 'java' ? { naming: undefined } : valueAt(whole, scope);
  if (naming?.name.text === text) return naming;
  const [callee] = callParts(use).parts.at(-1) === text ? meantBy(use, scope).definitions : [];
  if (callee) return namingOf(callee);

  const qualifier = isMember(whole) ? objectOf(whole) : undefined;
  const holder = qualifier && types.named(partsOf(qualifier.text), homeOf(scope))?.shape;
  const constants = isA(holder?.node, 'enum_declaration') ? holder?.node.descendantsOfType('enum_constant') : [];
  const constant = constants?.map((one) => fieldOf(one, 'name')).find((name) => name?.text === text);
  if (holder && constant) return { name: constant, unit: holder.unit };
  const [type] =
    qualifier && valueAt(qualifier, scope).naming ? [] : program.find('type', partsOf(whole.text), homeOf(scope));
  return type && namingOf(type);
}
