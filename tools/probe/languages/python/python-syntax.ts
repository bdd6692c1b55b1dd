import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { LockUse } from '../flow.ts';
import type { Syntax } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, nodesIn, withoutSpace } from '../nodes.ts';

/** Code in these runs in a call of its own. */
export const OWN_SCOPES = ['function_definition', 'lambda', 'class_definition'];
/** Syntax has no types, so a `with` takes a lock only if its name says so. */
const LOCK_NAME = /^[\w.]*(?<![bBcC])([lL]ock|LOCK|[mM]utex|[cC]ond(ition)?|(^|[._])(cv|mu))_?$/;
const FRESH = /^(list|set|dictionary)(_comprehension)?$|^(tuple|integer|float|string|true|false|none|binary_operator)$/;
const MAKES_FRESH = /^(list|set|dict|sorted|bytearray|(collections\.)?(deque|defaultdict|Counter)|(copy\.)?deepcopy)$/;
const CONVERSION = /^(len|str|int|float|bool|list|set|dict|tuple|frozenset)$/;

export const isDocstring = (node: SyntaxNode) =>
  isA(node, 'expression_statement') &&
  isA(node.firstChild, 'string', 'concatenated_string') &&
  codeIn(node.parent)[0]?.id === node.id;

function lockUses(node: SyntaxNode, body: SyntaxNode): LockUse[] {
  if (ancestors(node, body).some((above) => isA(above, ...OWN_SCOPES))) return [];
  if (isA(node, 'with_statement')) {
    const atEnd = codeIn(body).at(-1)?.id === node.id && 'last';
    const acquire = node.children.find((part) => isA(part, ':'));
    const names = itemsOf(node).map(({ name }) => name);
    return names
      .filter((name) => LOCK_NAME.test(name))
      .map((name) => ({ name, statement: node, takes: true, releases: true, atEnd, acquire }));
  }
  const [, name, verb] = (isA(node, 'call') && /^([\w.]+)\.(acquire|release)\(\)$/.exec(withoutSpace(node.text))) || [];
  const statement = isA(node.parent, 'await') ? node.parent?.parent : node.parent;
  if (!name || !statement || !LOCK_NAME.test(name)) return [];
  const last = isA(statement.parent?.parent, 'finally_clause') && statement.parent?.parent?.parent;
  const atEnd = last && codeIn(body).at(-1)?.id === last.id ? 'last' : false;
  return [{ name, statement, takes: verb === 'acquire', releases: verb === 'release', atEnd }];
}

export function itemsOf(statement: SyntaxNode): { name: string; item: SyntaxNode }[] {
  return codeIn(codeIn(statement)[0]).map((item) => {
    const value = fieldOf(item, 'value');
    return { name: withoutSpace((isA(value, 'as_pattern') ? value?.firstChild : value)?.text), item };
  });
}

/** The plain names in a pattern, such as `a` and `b` in `a, (b, c.d)`. */
function namesIn(pattern: SyntaxNode | undefined): string[] {
  if (isA(pattern, 'identifier')) return [pattern?.text ?? ''];
  if (isA(pattern, 'default_parameter', 'typed_default_parameter')) return [fieldText(pattern, 'name')];
  return /_pattern$|^pattern_list$|parameters?$|_target$/.test(pattern?.type ?? '')
    ? codeIn(pattern).flatMap(namesIn)
    : [];
}

export const PYTHON: Syntax = {
  name: 'python',
  isUntyped: true,
  aroundExpression: ['(', '\n)\n'],
  leaves: ['return', 'raise'],
  neverReturns: /^raise\b/,
  lockUses,
  changesArgument:
    /^((set|del)attr|next|(heapq\.)?heap(push|pop|ify|replace)\w*|(random\.)?shuffle|(bisect\.)?insort\w*)$/,
  changesReceiver:
    /^(append(left)?|extend(left)?|insert|remove|pop(left|item)?|clear|sort|reverse|rotate|add|discard|(\w+_)?update|setdefault|put(_nowait)?|get_nowait|set(_result|_exception)?)$/,
  isScope: (node) => isA(node, 'function_definition'),

  functions: (root) =>
    root.descendantsOfType('function_definition').map((node) => {
      const body = fieldOf(node, 'body');
      const names = [...ancestors(node).reverse(), node].filter((one) => isA(one, ...OWN_SCOPES));
      return {
        name: names.map((one) => fieldText(one, 'name')).join('.'),
        // A property's getter and setter have one name.
        parameters: namesIn(fieldOf(node, 'parameters')),
        node,
        body,
        suspends: node.text.startsWith('async') || nodesIn(body, OWN_SCOPES).some((inner) => isA(inner, 'yield')),
      };
    }),

  isStatement: (node) => isA(node.parent, 'block') && /_statement$|_definition$/.test(node.type) && !isDocstring(node),

  ways: (node) => (isA(node, 'elif_clause') ? [fieldOf(node, 'consequence'), node.nextNamedSibling] : undefined),

  bound(node) {
    if (isA(node, 'parameters', 'lambda_parameters')) return namesIn(node).map((name) => ({ name, holds: 'shared' }));
    if (!isA(node, 'assignment', 'for_statement', 'for_in_clause')) return [];
    const scope = ancestors(node).find((above) => isA(above, 'function_definition'));
    const outer = scope?.descendantsOfType(['global_statement', 'nonlocal_statement']).flatMap(codeIn) ?? [];
    const value = isA(node, 'assignment') ? fieldOf(node, 'right') : undefined;
    const isFresh = FRESH.test(value?.type ?? '') || MAKES_FRESH.test(fieldText(value, 'function'));
    return namesIn(fieldOf(node, 'left'))
      .filter((name) => !outer.some(({ text }) => text === name))
      .map((name) => ({ name, holds: isFresh && isA(fieldOf(node, 'left'), 'identifier') ? 'fresh' : 'shared' }));
  },

  constants: () => (name) => /^_*[A-Z]/.test(name) || CONVERSION.test(name),
};
