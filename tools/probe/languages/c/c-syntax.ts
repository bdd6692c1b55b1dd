/** What C and C++ share. Their grammars use the same names for it. */

import type { SyntaxNode } from 'tree-sitter';
import { uniqueBy } from '../../../base/collections.ts';
import { plainName } from '../../../code/parse/outline.ts';
import type { Lock, TargetFunction } from '../language.ts';
import { ancestors, codeIn, fieldOf, isAlwaysReached, walk, withoutSpace } from '../nodes.ts';

export const CLASSES = ['class_specifier', 'struct_specifier', 'union_specifier'];
export const INNER_SCOPES = ['lambda_expression', ...CLASSES];
const JUMPS = ['return_statement', 'break_statement', 'continue_statement', 'goto_statement', 'throw_statement'];
const BREAKABLE = ['for_statement', 'for_range_loop', 'while_statement', 'do_statement', 'switch_statement'];
const NEVER_RETURNS = /^(std::)?(abort|exit|_Exit|longjmp|pthread_exit)\s*\(/;

const LOCK_CALL = /^(.*?)(?:(?:rd|wr|try|timed)?lock|(unlock))(?:_shared)?$/i;
const GUARD_TYPE = /(_lock|lock_guard|Lock|Guard)(<.*)?$/s;

/** Whether more statements may stand beside this node's children without braces. */
export function holdsStatements(node: SyntaxNode | null): boolean {
  if (node?.type === 'labeled_statement' || node?.type.startsWith('preproc_')) return holdsStatements(node.parent);
  return node?.type === 'compound_statement' || node?.type === 'case_statement';
}

/** The declarators from the outermost to the name: `*f(int)`, `f(int)`, `f`. */
export function declaratorsOf(node: SyntaxNode): SyntaxNode[] {
  const isUnnamed = ['reference_declarator', 'parenthesized_declarator'].includes(node.type);
  const inner = isUnnamed ? codeIn(node).at(-1) : fieldOf(node, 'declarator');
  return inner ? [inner, ...declaratorsOf(inner)] : [];
}

export function signatureOf(definition: SyntaxNode): SyntaxNode | undefined {
  return declaratorsOf(definition).findLast(({ type }) => type === 'function_declarator');
}

export function parametersOf(definition: SyntaxNode): SyntaxNode[] {
  return codeIn(fieldOf(signatureOf(definition), 'parameters')).filter(({ text }) => text !== 'void');
}

function typeOf(parameter: SyntaxNode): string {
  const name = declaratorsOf(parameter).find(({ type }) => type === 'identifier');
  return parameter.text.slice(0, name && name.startIndex - parameter.startIndex).trim();
}

export function functions(root: SyntaxNode): TargetFunction[] {
  return root.descendantsOfType('function_definition').flatMap((node) => {
    const [name, body] = [fieldOf(signatureOf(node), 'declarator'), fieldOf(node, 'body')];
    if (!name || body?.type !== 'compound_statement') return [];
    const scopes = ancestors(node).filter(({ type }) => CLASSES.includes(type) || type === 'namespace_definition');
    const names = [...scopes.reverse().flatMap((scope) => fieldOf(scope, 'name') ?? []), name];
    return {
      name: names.map(({ text }) => plainName(text)).join('.'),
      parameters: parametersOf(node).map(typeOf),
      node,
      body,
      suspends: [...walk(body, INNER_SCOPES)].some(({ type }) => type.startsWith('co_')),
    };
  });
}

export function isStatement(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (type === 'declaration') return holdsStatements(parent);
  if (type === 'compound_statement') return parent?.type === 'compound_statement';
  return (
    type === 'for_range_loop' || (type.endsWith('_statement') && !['case_statement', 'init_statement'].includes(type))
  );
}

export function isJump(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  if (['compound_statement', 'labeled_statement', 'else_clause'].includes(node.type))
    return isJump(codeIn(node).at(-1));
  if (node.type === 'if_statement') return isJump(fieldOf(node, 'consequence')) && isJump(fieldOf(node, 'alternative'));
  if (/^(for\s*\(\s*;\s*;\s*\)|while\s*\(\s*(1|true)\s*\))/.test(node.text)) {
    return ![...walk(node, BREAKABLE)].some(({ type }) => type === 'break_statement');
  }
  return JUMPS.includes(node.type) || NEVER_RETURNS.test(node.text);
}

/** The name of the variable, for a declaration such as `std::lock_guard<std::mutex> guard(mu)`. */
export function guardOf(node: SyntaxNode | undefined): string | undefined {
  if (node?.type !== 'declaration' || !GUARD_TYPE.test(fieldOf(node, 'type')?.text ?? '')) return undefined;
  return /^(\w+)\s*[({]/.exec(fieldOf(node, 'declarator')?.text ?? '')?.[1];
}

interface LockUse {
  name: string;
  releases: boolean;
  statement: SyntaxNode;
  guard?: string;
}

/** `pthread_mutex_lock(&s->mu)`, `mu.unlock()` and a guard's declaration. */
function lockUse(node: SyntaxNode): LockUse | undefined {
  const guard = guardOf(node);
  const subject = (text = '') => withoutSpace(text).replace(/^&|(\.|->)$/g, '');
  if (guard) {
    const name = /[({]([^,)}]*)/.exec(fieldOf(node, 'declarator')?.text ?? '')?.[1];
    return { name: subject(name), releases: false, statement: node, guard };
  }
  if (node.type !== 'call_expression') return undefined;
  const [whole, prefix = '', unlock] = LOCK_CALL.exec(fieldOf(node, 'function')?.text ?? '') ?? [];
  const statement = ancestors(node).find(isStatement);
  if (!whole || !statement) return undefined;
  const name = /(\.|->)$/.test(prefix) ? prefix : (codeIn(fieldOf(node, 'arguments'))[0]?.text ?? `${prefix}lock`);
  return { name: subject(name), releases: unlock !== undefined, statement };
}

export function locks({ body }: TargetFunction): Lock[] {
  if (!body) return [];
  const uses = [...walk(body, INNER_SCOPES)].flatMap((node) => lockUse(node) ?? []);
  const taken = uses.filter(({ releases }) => !releases);
  return uniqueBy(taken, ({ name }) => name).flatMap(({ name, statement, guard }) => {
    const unlocks = uses.filter(
      (use) => use.releases && use.name === (guard ?? name) && use.statement.startIndex > statement.startIndex,
    );
    if (!guard && unlocks.length === 0) return [];
    const acquire = ['expression_statement', 'declaration'].includes(statement.type) ? statement : undefined;
    return {
      name,
      acquire,
      // A guard is released where its block ends.
      releases: [...(guard && statement.parent ? [statement.parent] : []), ...unlocks.map((use) => use.statement)],
      always: isAlwaysReached(acquire, codeIn(body), ({ type }) =>
        ['return_statement', 'goto_statement'].includes(type),
      ),
      heldToEnd: false,
    };
  });
}
