import type { SyntaxNode } from 'tree-sitter';
import { uniqueBy } from '../../../base/collections.ts';
import { plainName } from '../../../code/parse/outline.ts';
import type { Lock, TargetFunction } from '../language.ts';
import { ancestors, codeIn, fieldOf, isAlwaysReached, walk, withoutSpace } from '../nodes.ts';

const INNER_SCOPES = ['function_item', 'closure_expression', 'async_block'];
const JUMPS = ['return_expression', 'break_expression', 'continue_expression'];
const LOOPS = ['loop_expression', 'while_expression', 'for_expression'];
const NEVER_RETURNS = /^(panic|unreachable|unimplemented|todo|bail)!/;
const LOCK_CALL =
  /^(.+)\.(?:\w*lock|lock_\w+|read|write)\(\)(?:\.await|\?|\.unwrap\(\)|\.(?:expect|unwrap_or_else|map_err)\([^;]*?\))*$/;

/** `impl Drop for Guard` is `Guard.Drop`, when the trait is needed to tell two functions apart. */
function scopeNames(scope: SyntaxNode, withTrait: boolean): string[] {
  const names =
    scope.type === 'impl_item'
      ? [fieldOf(scope, 'type'), withTrait ? fieldOf(scope, 'trait') : undefined]
      : [/^(mod|trait|function)_item$/.test(scope.type) ? fieldOf(scope, 'name') : undefined];
  return names.flatMap((name) => (name && plainName(name.text).split('.').at(-1)) || []);
}

export function functions(root: SyntaxNode): TargetFunction[] {
  const nodes = root.descendantsOfType('function_item');
  const nameOf = (node: SyntaxNode, withTrait: boolean) =>
    [...ancestors(node).reverse(), node].flatMap((scope) => scopeNames(scope, withTrait)).join('.');
  const plain = nodes.map((node) => nameOf(node, false));
  return nodes.map((node, index) => ({
    name: nameOf(node, plain.filter((name) => name === plain[index]).length > 1),
    parameters: codeIn(fieldOf(node, 'parameters')).flatMap((parameter) => fieldOf(parameter, 'type')?.text ?? []),
    node,
    body: fieldOf(node, 'body'),
    suspends: node.children.some(({ type, text }) => type === 'function_modifiers' && text.includes('async')),
  }));
}

/** Statements, the expression that ends a block, and the value of a match arm. */
export function isStatement(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (parent?.type === 'match_arm') return fieldOf(parent, 'value')?.id === node.id && type !== 'block';
  return (
    parent?.type === 'block' && node.isNamed && !/_item$|comment$|^(label|empty_statement|use_declaration)$/.test(type)
  );
}

/** Whether the statement gives its block or arm a value. */
export function isValue(statement: SyntaxNode): boolean {
  return (
    statement.parent?.type === 'match_arm' ||
    (!statement.text.endsWith(';') && codeIn(statement.parent).at(-1)?.id === statement.id)
  );
}

export function isJump(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  if (['expression_statement', 'block', 'else_clause'].includes(node.type)) return isJump(codeIn(node).at(-1));
  if (node.type === 'if_expression')
    return isJump(fieldOf(node, 'consequence')) && isJump(fieldOf(node, 'alternative'));
  if (node.type === 'match_expression')
    return codeIn(fieldOf(node, 'body')).every((arm) => isJump(fieldOf(arm, 'value')));
  if (node.type === 'loop_expression') {
    const isLabelled = node.firstChild?.type === 'label';
    return ![...walk(node, isLabelled ? [] : LOOPS)].some(({ type }) => type === 'break_expression');
  }
  return JUMPS.includes(node.type) || (node.type === 'macro_invocation' && NEVER_RETURNS.test(node.text));
}

/** The variable that a `let` binds, if it binds just one. */
export function variableOf(statement: SyntaxNode | undefined): string | undefined {
  const pattern = statement?.type === 'let_declaration' ? fieldOf(statement, 'pattern') : undefined;
  return pattern?.type === 'identifier' ? pattern.text : undefined;
}

/** Guards that a `let` holds. One that is only a temporary is gone before any probe could run. */
export function locks({ body }: TargetFunction): Lock[] {
  const leaves = ({ type, text }: SyntaxNode) =>
    ['return_expression', 'try_expression'].includes(type) ||
    (type === 'macro_invocation' && /^(bail|ensure)!/.test(text));
  const found = [...(body ? walk(body, INNER_SCOPES) : [])].flatMap((acquire) => {
    const name = variableOf(acquire) && LOCK_CALL.exec(withoutSpace(fieldOf(acquire, 'value')?.text ?? ''))?.[1];
    if (!name || !acquire.parent) return [];
    // The guard is released where its block ends, at the latest.
    return {
      name,
      acquire,
      releases: [acquire.parent],
      always: isAlwaysReached(acquire, codeIn(body), leaves),
      heldToEnd: false,
    };
  });
  return uniqueBy(found, ({ name }) => name);
}
