import type { SyntaxNode } from 'tree-sitter';
import { uniqueBy } from '../../../base/collections.ts';
import type { Lock, TargetFunction } from '../language.ts';
import { ancestors, codeIn, fieldOf, isAlwaysReached, isBrokenOutOf, walk, withoutSpace } from '../nodes.ts';

const CASES = ['expression_case', 'default_case', 'type_case', 'communication_case'];
const BREAKABLE = ['for_statement', 'expression_switch_statement', 'type_switch_statement', 'select_statement'];
const JUMPS = ['return_statement', 'break_statement', 'continue_statement', 'goto_statement', 'fallthrough_statement'];

function callable(name: string, node: SyntaxNode): TargetFunction {
  const parameters = codeIn(fieldOf(node, 'parameters')).map((parameter) => fieldOf(parameter, 'type')?.text ?? '');
  return { name, parameters, node, body: fieldOf(node, 'body') };
}

/** Closures are numbered as in Go's own stack traces: `run.func1`. */
function withClosures(outer: TargetFunction): TargetFunction[] {
  const closures = [...walk(outer.node, ['func_literal'])].filter((node) => node.type === 'func_literal');
  return [outer, ...closures.flatMap((node, index) => withClosures(callable(`${outer.name}.func${index + 1}`, node)))];
}

export function functions(root: SyntaxNode): TargetFunction[] {
  const declared = root.descendantsOfType(['function_declaration', 'method_declaration']).map((node) => {
    const receiver = fieldOf(node, 'receiver')?.descendantsOfType('type_identifier')[0];
    return callable([receiver?.text, fieldOf(node, 'name')?.text].filter(Boolean).join('.'), node);
  });
  const variables = codeIn(root)
    .flatMap((node) => (node.type === 'var_declaration' ? [...walk(node, ['var_spec'])] : []))
    .filter((node) => node.type === 'var_spec' && node.descendantsOfType('func_literal').length > 0)
    .map((node) => ({ name: fieldOf(node, 'name')?.text ?? '', parameters: [], node }));
  return [...declared.filter((target) => target.body), ...variables].flatMap(withClosures);
}

export function isStatement(node: SyntaxNode): boolean {
  const { parent } = node;
  if (!parent || !/_statement$|_declaration$|^block$/.test(node.type) || node.type === 'empty_statement') return false;
  if (CASES.includes(parent.type)) return fieldOf(parent, 'communication')?.id !== node.id;
  if (parent.type === 'if_statement') return node.type === 'if_statement';
  return parent.type === 'block' || parent.type === 'labeled_statement';
}

const isPanic = (node: SyntaxNode) => node.type === 'expression_statement' && /^panic\s*\(/.test(node.text);

/** The terminating statements of Go's specification, and `break` and `continue`. */
export function isJump(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  const parts = codeIn(node);
  if (['block', 'labeled_statement', ...CASES].includes(node.type)) return isJump(parts.at(-1));
  if (node.type === 'if_statement') return isJump(fieldOf(node, 'consequence')) && isJump(fieldOf(node, 'alternative'));
  if (node.type === 'for_statement') {
    const endless = parts.length === 1 || (parts[0]?.type === 'for_clause' && !fieldOf(parts[0], 'condition'));
    return endless && !isBrokenOutOf(node, BREAKABLE);
  }
  if (BREAKABLE.includes(node.type)) {
    const cases = parts.filter((part) => CASES.includes(part.type));
    const total = node.type === 'select_statement' || cases.some((part) => part.type === 'default_case');
    return total && cases.every(isJump) && !isBrokenOutOf(node, BREAKABLE);
  }
  return JUMPS.includes(node.type) || isPanic(node);
}

export function locks({ body }: TargetFunction): Lock[] {
  if (!body) return [];
  const calls = body.descendantsOfType('call_expression').flatMap((call) => {
    const [, name, verb = ''] = /^(.+)\.(?:Try)?R?(Lock|Unlock)\(\)$/.exec(withoutSpace(call.text)) ?? [];
    if (!name || !call.parent) return [];
    const closures = ancestors(call, body).filter((above) => above.type === 'func_literal');
    const inDeferredClosure = closures.length === 1 && closures[0]?.parent?.parent?.type === 'defer_statement';
    if (closures.length > 0 && !(inDeferredClosure && verb === 'Unlock')) return [];
    return {
      name,
      verb,
      statement: call.parent,
      deferred: inDeferredClosure || call.parent.type === 'defer_statement',
    };
  });
  const taken = calls.filter((call) => call.verb === 'Lock');
  return uniqueBy(taken, ({ name }) => name).flatMap(({ name, statement }) => {
    const unlocks = calls.filter(
      (call) => call.name === name && call.verb === 'Unlock' && call.statement.startIndex > statement.startIndex,
    );
    const deferred = unlocks.filter((call) => call.deferred);
    if (unlocks.length === 0) return [];
    // After a deferred unlock, others only bracket a wait. Before it, they belong to ways out of their own.
    const until = deferred[0]?.statement.startIndex ?? Number.POSITIVE_INFINITY;
    const releases = unlocks.filter((call) => call.deferred || call.statement.startIndex < until);
    const acquire = statement.type === 'expression_statement' ? statement : undefined;
    return {
      name,
      acquire,
      releases: releases.map((call) => call.statement),
      always: isAlwaysReached(acquire, codeIn(body), (node) => node.type === 'return_statement'),
      heldToEnd: releases.length === deferred.length,
    };
  });
}
