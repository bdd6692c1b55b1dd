import { plainName } from '../../../code/parse/outline.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { Syntax } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, type MaybeNode, withoutSpace } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { cfgsOf, conditionsOf } from './cfg.ts';

const LOCK_CALL =
  /^(.+)\.(?:\w*lock|lock_\w+|read|write)\(\)(?:\.await|\?|\.unwrap\(\)|\.(?:expect|unwrap_or_else|map_err)\([^;]*?\))*$/;
/** What ends in one of these, or begins as a literal or a constructor does, is the function's own. */
const FRESH =
  /\.(clone|to_vec|to_owned|to_string|collect(::<.*>)?)\(\)$|^(vec!|\[|\d|(\w+::)*[A-Z]\w*(::<.*>)?(::(new|default|with_capacity)\(|\s*\{))/s;
const BASIC_NAME = /^([ui](8|16|32|64|128|size)|bool|vec|format|to_string|into|new)$/;

export const hasModifier = (item: SyntaxNode, word: string) =>
  item.children.some(({ type, text }) => type === 'function_modifiers' && text.includes(word));

/** The variable that a `let` binds, if it binds just one. */
export function variableOf(statement: MaybeNode): string | undefined {
  const pattern = isA(statement, 'let_declaration', 'parameter') ? fieldOf(statement, 'pattern') : undefined;
  return pattern?.type === 'identifier' ? pattern.text : undefined;
}

/** `impl Drop for Guard` is `Guard.Drop`, when the trait is needed to tell two functions apart. */
function nameOf(node: SyntaxNode, withTrait: boolean): string {
  const scopes = [...ancestors(node).reverse(), node].filter(({ type }) =>
    /^(mod|trait|function|impl)_item$/.test(type),
  );
  const parts = withTrait ? ['name', 'type', 'trait'] : ['name', 'type'];
  return scopes
    .flatMap((scope) => parts.flatMap((part) => plainName(fieldText(scope, part)).split('.').at(-1) || []))
    .join('.');
}

/** What makes added code come and go with a statement. */
export const cfgFor = (statement: SyntaxNode) =>
  cfgsOf(statement)
    .map(({ text }) => `${oneLine(RUST, text)} `)
    .join('');

export const RUST: Syntax = {
  name: 'rust',
  aroundExpression: ['fn f() { (', '\n); }\n'],
  leaves: ['return', '?', 'bail', 'ensure'],
  neverReturns: /^(panic|unreachable|unimplemented|todo|bail)!/,
  changesArgument: /\b(mem::(swap|replace|take)|ptr::write\w*)$/,
  changesReceiver:
    /^(store|swap|set|fetch_\w+|compare_exchange\w*|insert|remove|(push|pop|extend|sort)(_\w+)?|clear|retain|truncate|drain|send)$/,

  conditionsOf,
  isOptional: (statement) => cfgsOf(statement).length > 0,

  functions(root) {
    const nodes = root.descendantsOfType('function_item');
    const plain = nodes.map((node) => nameOf(node, false));
    return nodes.map((node, index) => ({
      name: nameOf(node, plain.filter((name) => name === plain[index]).length > 1),
      parameters: codeIn(fieldOf(node, 'parameters')).flatMap((parameter) => fieldText(parameter, 'type') || []),
      node,
      body: fieldOf(node, 'body'),
      suspends: hasModifier(node, 'async'),
    }));
  },

  /** Statements, the expression that ends a block, and the value of a match arm. */
  isStatement({ id, type, parent, isNamed }) {
    if (isA(parent, 'match_arm')) return fieldOf(parent, 'value')?.id === id && type !== 'block';
    return isA(parent, 'block') && isNamed && !/_item$|comment$|^(label|empty_statement|use_declaration)$/.test(type);
  },

  ways(node) {
    return isA(node, 'match_expression')
      ? codeIn(fieldOf(node, 'body')).map((arm) => fieldOf(arm, 'value'))
      : undefined;
  },

  /** Guards that a `let` holds. One that is only a temporary is gone before any probe could run. */
  lockUses(statement) {
    const guard = variableOf(statement);
    const name = guard && LOCK_CALL.exec(withoutSpace(fieldText(statement, 'value')))?.[1];
    return name ? [{ name, statement, takes: true, guard }] : [];
  },

  bound(node) {
    const name = variableOf(node);
    if (!name) return [];
    if (isA(node, 'parameter'))
      return [{ name, holds: isA(fieldOf(node, 'type'), 'reference_type') ? 'shared' : 'copy' }];
    return [{ name, holds: FRESH.test(fieldText(node, 'value') || '0') ? 'fresh' : 'shared' }];
  },

  /** Types, variants and constants begin with a capital. So do statics, which may vary. */
  constants({ root }) {
    const fixed = new Set(root.descendantsOfType('const_item').map((item) => fieldText(item, 'name')));
    return (name) => fixed.has(name) || /^[A-Z]\w*[a-z]/.test(name) || BASIC_NAME.test(name);
  },
};
