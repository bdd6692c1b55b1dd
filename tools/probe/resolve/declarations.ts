/** The variables, fields and parameters that a node declares. No two grammars give one name different meanings. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { declaratorsOf, signatureOf } from '../languages/c/c-syntax.ts';
import { codeIn, fieldOf, isA, type MaybeNode, nodesIn } from '../languages/nodes.ts';
import { isCall } from '../languages/writes.ts';

export interface Declared {
  name: SyntaxNode;
  /** The whole declaration. */
  node: SyntaxNode;
  type?: SyntaxNode;
  /** The stars and brackets that C puts on the name. */
  pointers?: number;
  /** A C++ reference, which is another name for its value. */
  isReference?: boolean;
  value?: SyntaxNode;
  /** It takes the elements of `value` in turn. */
  isElement?: boolean;
  /** Its place among several names that share one `value`. */
  index?: number;
}

export const CLOSURES = ['lambda_expression', 'closure_expression', 'func_literal'];

/** What a C declarator adds to a type. */
export function shapeOf(declarator: SyntaxNode) {
  const parts = [declarator, ...declaratorsOf(declarator)];
  return {
    pointers: parts.filter(({ type }) => /(pointer|array)_declarator$/.test(type)).length,
    isReference: parts.some(({ type }) => type.endsWith('reference_declarator')),
    last: parts.at(-1) ?? declarator,
  };
}

export function parametersOf(definition: SyntaxNode): SyntaxNode[] {
  const list = fieldOf(signatureOf(definition) ?? definition, 'parameters');
  return isA(list, 'identifier') ? [list as SyntaxNode] : codeIn(list);
}

/** The variables of a Rust pattern. Variants and types begin with a capital. */
function namesInPattern(pattern: MaybeNode): SyntaxNode[] {
  const nodes = pattern ? [pattern, ...nodesIn(pattern, ['scoped_identifier'])] : [];
  return nodes.filter((node) => isA(node, 'identifier', 'shorthand_field_identifier') && /^[a-z_]/.test(node.text));
}

function byDeclarators(node: SyntaxNode, type?: SyntaxNode): Declared[] {
  const range = fieldOf(node, 'right');
  return node.childrenForFieldName('declarator').flatMap((declarator) => {
    const { last, ...shape } = shapeOf(declarator);
    // Inside a function, `Node first(id)` is a variable, though it reads as a prototype.
    const isPrototype = [declarator, ...declaratorsOf(declarator)].some((part) => isA(part, 'function_declarator'));
    if (isPrototype && !isA(node.parent, 'compound_statement')) return [];
    const value = range ?? fieldOf(declarator, 'value');
    const names = isA(last, 'structured_binding_declarator') ? codeIn(last).slice(-1) : [fieldOf(last, 'name') ?? last];
    return names.map((name) => ({ name, node, type, ...shape, value, isElement: range !== undefined }));
  });
}

/** An untyped parameter of a closure that is handed to a method, as in `nodes.forEach(n -> ...)`, takes its elements. */
function byClosure(node: SyntaxNode): Declared[] {
  const call = node.parent?.parent;
  const value =
    call && isCall(call) ? (fieldOf(call, 'object') ?? fieldOf(fieldOf(call, 'function'), 'value')) : undefined;
  const names = parametersOf(node).flatMap((one) => (/parameter/.test(one.type) ? [] : namesInPattern(one)));
  return names.map((name, index) => ({ name, node, ...(index === names.length - 1 && { value, isElement: true }) }));
}

function pairedWith(node: SyntaxNode, names: SyntaxNode[], right: MaybeNode, type?: SyntaxNode): Declared[] {
  const values = isA(right, 'expression_list', 'tuple_expression') ? codeIn(right) : right ? [right] : [];
  const isPaired = values.length === names.length;
  return names.map((name, index) => ({
    name,
    node,
    type,
    ...(isPaired ? { value: values[index] } : { value: values[0], index }),
  }));
}

const DECLARING = [
  ...[
    'declaration',
    'local_variable_declaration',
    'short_var_declaration',
    'let_declaration',
    'var_spec',
    'static_item',
  ],
  ...['parameter', 'formal_parameter', 'spread_parameter', 'parameter_declaration', 'resource', ...CLOSURES],
  ...['optional_parameter_declaration', 'variadic_parameter_declaration'],
  ...['for_range_loop', 'range_clause', 'enhanced_for_statement', 'for_expression'],
  ...['instanceof_expression', 'receive_statement', 'type_switch_statement', 'let_condition', 'match_arm'],
];

export function declaredBy(node: SyntaxNode): Declared[] {
  if (!isA(node, 'field_declaration', ...DECLARING)) return [];
  const [type, value, right] = ['type', 'value', 'right'].map((part) => fieldOf(node, part));
  const names = node.childrenForFieldName('name').filter(({ isNamed }) => isNamed);
  switch (node.type) {
    case 'declaration':
    case 'local_variable_declaration':
    case 'optional_parameter_declaration':
    case 'for_range_loop':
      return byDeclarators(node, type);
    case 'field_declaration':
    case 'parameter_declaration':
      return [...byDeclarators(node, type), ...pairedWith(node, names, undefined, type)];
    case 'var_spec':
    case 'static_item':
    case 'formal_parameter':
    case 'variadic_parameter_declaration':
    case 'resource':
      return pairedWith(node, names, value, type);
    case 'spread_parameter':
      return node.descendantsOfType('variable_declarator').map((name) => ({ name, node, type: codeIn(node).at(-2) }));
    case 'instanceof_expression':
      return pairedWith(node, names, fieldOf(node, 'left'), right);
    case 'short_var_declaration':
    case 'receive_statement':
      return pairedWith(node, codeIn(fieldOf(node, 'left')), right);
    case 'type_switch_statement':
      return pairedWith(node, codeIn(fieldOf(node, 'alias')), undefined);
    case 'range_clause':
      return codeIn(fieldOf(node, 'left')).map((name, index) => ({
        name,
        node,
        ...(index > 0 && { value: right, isElement: true }),
      }));
    case 'enhanced_for_statement':
      return names.map((name) => ({ name, node, type, value, isElement: true }));
    case 'for_expression':
      return namesInPattern(fieldOf(node, 'pattern')).map((name, index, all) => ({
        name,
        node,
        ...(index === all.length - 1 && { value, isElement: true }),
      }));
    case 'let_declaration':
    case 'let_condition':
    case 'parameter':
      return pairedWith(node, namesInPattern(fieldOf(node, 'pattern')), value, type);
    case 'match_arm': {
      const matched = fieldOf(node.parent?.parent, 'value');
      return pairedWith(node, namesInPattern(codeIn(fieldOf(node, 'pattern'))[0]), matched);
    }
    default:
      return isA(node, ...CLOSURES) ? byClosure(node) : [];
  }
}

const SCOPE =
  /^(block|compound_statement|\w+_body|match_arm|func_literal|function_type|catch_clause|\w+_case|for_range_loop|(function|method|constructor)_(declaration|definition|item)|(\w+_)?(for|if|while|switch|resources|lambda|closure)_(statement|expression))$/;

/** The variables and parameters under a node, each with the range of the text that can name it. */
export function variablesIn(top: SyntaxNode) {
  return top
    .descendantsOfType(DECLARING)
    .flatMap(declaredBy)
    .map((declared) => {
      const { name, node, value } = declared;
      let scope = node;
      while (!SCOPE.test(scope.type) && scope.id !== top.id) scope = scope.parent ?? top;
      return {
        ...declared,
        text: name.text,
        scope,
        from: Math.max(name.endIndex, value?.endIndex ?? 0),
        to: scope.endIndex,
      };
    });
}
export type Variable = ReturnType<typeof variablesIn>[number];
