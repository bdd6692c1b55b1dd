/** JavaScript and TypeScript, whose grammars name their common parts alike. */
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { Syntax } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA } from '../nodes.ts';

export const FUNCTIONS = [
  ...['function_declaration', 'generator_function_declaration', 'method_definition'],
  ...['function_expression', 'generator_function', 'arrow_function'],
];
const CLASSES = ['class_declaration', 'abstract_class_declaration', 'class'];
const HOLDS_STATEMENTS = ['statement_block', 'switch_case', 'switch_default', 'program'];
const FRESH = /^(array|object|number|string|template_string|true|false|null|new_expression)$/;
const MAKES_FRESH =
  /^(structuredClone|Array\.from|Object\.(keys|values|entries|fromEntries))$|\.(slice|map|filter|concat)$/;
const CONVERSION = /^(undefined|length)$/;

export const holdsStatements = (node: SyntaxNode | null) => isA(node, ...HOLDS_STATEMENTS);
/** Such as `'use strict'`, which counts only at the top. */
export const isDirective = (node: SyntaxNode) => isA(node, 'expression_statement') && isA(node.firstChild, 'string');

/** The `b` of `a => b`, which counts as a statement. */
export const isArrowValue = ({ type, parent, id }: SyntaxNode) =>
  type !== 'statement_block' && isA(parent, 'arrow_function') && fieldOf(parent, 'body')?.id === id;

/** Its own name, or that of the variable, the field or the key that it is given to. */
function ownName(node: SyntaxNode): string | undefined {
  const { parent } = node;
  const isGiven = ['value', 'right'].some((part) => fieldOf(parent, part)?.id === node.id);
  const given = isGiven ? ['name', 'property', 'key', 'left'].map((part) => fieldText(parent, part)).find(Boolean) : '';
  const name = (given || fieldText(node, 'name')).replace(/^(this|(module\.)?exports)\.|\.prototype\b|['"]/g, '');
  return /^[\w$#.]+$/.test(name) ? name : undefined;
}

/** A callback counts as a part of the function that holds it. */
const isNamedFunction = (node: SyntaxNode) => isA(node, ...FUNCTIONS) && node.isNamed && ownName(node) !== undefined;

function namesIn(pattern: SyntaxNode | undefined): string[] {
  if (isA(pattern, 'identifier', 'shorthand_property_identifier_pattern')) return [pattern?.text ?? ''];
  const part = ['pattern', 'left'].map((name) => fieldOf(pattern, name)).find(Boolean);
  if (part) return namesIn(part);
  return /_pattern$|^formal_parameters$/.test(pattern?.type ?? '') ? codeIn(pattern).flatMap(namesIn) : [];
}

const parametersOf = (node: SyntaxNode) => namesIn(fieldOf(node, 'parameters') ?? fieldOf(node, 'parameter'));

export const SCRIPT: Omit<Syntax, 'name'> = {
  isUntyped: true,
  aroundExpression: ['(', '\n);\n'],
  leaves: ['return', 'throw'],
  // One thread runs all the code, so no probe has to read under a lock.
  lockUses: () => [],
  changesArgument: /^(Object\.(assign|definePropert(y|ies))|Reflect\.(set|deleteProperty)|Atomics\.(?!load)\w+)$/,
  changesReceiver: /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/,
  isScope: isNamedFunction,

  functions: (root) =>
    root
      .descendantsOfType(FUNCTIONS)
      .filter(isNamedFunction)
      .map((node) => {
        const owners = ancestors(node).filter((above) => isA(above, ...FUNCTIONS, ...CLASSES, 'object'));
        return {
          name: [...owners.reverse(), node].flatMap((one) => ownName(one) ?? []).join('.'),
          // A getter and its setter have one name.
          parameters: parametersOf(node),
          node,
          body: fieldOf(node, 'body'),
          suspends: node.children.some((part) => isA(part, 'async', '*')),
        };
      }),

  isStatement(node) {
    const { type, parent, id } = node;
    if (isArrowValue(node)) return true;
    if (!/_statement$|^(lexical|variable)_declaration$/.test(type) || type === 'empty_statement') return false;
    const isBody = ['body', 'consequence'].some((part) => fieldOf(parent, part)?.id === id);
    return !isDirective(node) && (holdsStatements(parent) || isBody || isA(parent, 'else_clause'));
  },

  ways: (node) => (isA(node, 'statement_block') ? [codeIn(node).at(-1)] : undefined),

  bound(node) {
    if (isA(node, 'formal_parameters')) return namesIn(node).map((name) => ({ name, holds: 'shared' }));
    if (isA(node, 'arrow_function')) return parametersOf(node).map((name) => ({ name, holds: 'shared' }));
    const isAssignment = isA(node, 'assignment_expression');
    if (!isAssignment && !isA(node, 'variable_declarator', 'for_in_statement')) return [];
    const [target, value] = [
      fieldOf(node, 'name') ?? fieldOf(node, 'left'),
      fieldOf(node, isAssignment ? 'right' : 'value'),
    ];
    const isFresh = FRESH.test(value?.type ?? '') || MAKES_FRESH.test(fieldText(value, 'function'));
    const holds = isFresh && isA(target, 'identifier') ? 'fresh' : 'shared';
    return namesIn(target).map((name) => ({ name, holds, assigns: isAssignment }));
  },

  constants: () => (name) => /^_*[A-Z]/.test(name) || CONVERSION.test(name),
};
