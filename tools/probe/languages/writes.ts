/** Finds writes from syntax alone, so it sees through neither calls nor values stored inside a fresh one. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, nodesIn, partOf, textBefore } from './nodes.ts';

/** An assignment, or a call that is known to change its receiver or an argument. */
export interface Write {
  node: SyntaxNode;
  /** What is assigned, or with `inPlace` what the call changes. */
  target: SyntaxNode;
  inPlace: boolean;
  /** The last name in what is written: `votes` for `r.votes[id] = x`. */
  field: string;
  /** What comes before that name: `r`, or nothing for a plain variable. */
  owner: string;
  /** It changes only a variable of the enclosing function, or a value that the function made itself. */
  local: boolean;
}

/**
 * How far a write through a variable can reach. Nothing that a `fresh` value holds is anyone else's. A `copy` is
 * shallow: its own fields are the function's, and what they point to is not.
 */
export type Holding = 'fresh' | 'copy' | 'shared';

export interface WriteRules {
  /** Matches the functions that change their first argument, and the methods that change their receiver. */
  changesArgument: RegExp;
  changesReceiver: RegExp;
  /** Matches the receivers that such a method may change. */
  ownReceiver?: RegExp;
  /** Whether this function's variables are its own, and not those of a function around it. */
  isScope?(node: SyntaxNode): boolean;
  /** The variables that this node declares, or only assigns, and what they then hold. */
  bound(node: SyntaxNode): { name: string; holds: Holding; assigns?: boolean }[];
}

const FUNCTION =
  /^(function|method|\w*constructor)_(declaration|definition|item)$|^(func_literal|lambda|arrow_function)$|^(lambda|closure|function)_expression$/;
const ASSIGNMENT =
  /^(compound_|augmented_)?assignment(_expr|_expression|_statement)?$|^update_expression$|^(inc|dec|delete)_statement$/;

export const isCall = (node: SyntaxNode) => isA(node, 'call_expression', 'method_invocation', 'call');
/** What is called, as the call spells it. */
export const calleeText = (call: SyntaxNode) => textBefore(call, fieldOf(call, 'arguments')).trim();

/** One step from a place towards the variable that it starts at. `state.lock().unwrap()` still leads to `state`. */
function inward(place: SyntaxNode): SyntaxNode | undefined {
  if (/^(parenthesized|index|unary|try|as|non_null)_expression$/.test(place.type)) return codeIn(place)[0];
  const named = ['operand', 'argument', 'object', 'array', 'value'].map((part) => fieldOf(place, part));
  return named.find(Boolean) ?? fieldOf(fieldOf(place, 'function'), 'value');
}

function changedInPlace(node: SyntaxNode, rules: WriteRules): SyntaxNode | undefined {
  const isReceipt = node.type === 'unary_expression' && node.firstChild?.type === '<-';
  if (isReceipt || node.type === 'send_statement') return codeIn(node)[0];
  if (!isCall(node)) return undefined;
  if (rules.changesArgument.test(calleeText(node))) return codeIn(fieldOf(node, 'arguments'))[0];
  const callee = fieldOf(node, 'function');
  const method = callee ? (partOf(callee, 'field')?.text ?? '') : fieldText(node, 'name');
  const receiver = rules.changesReceiver.test(method) ? inward(callee ?? node) : undefined;
  return receiver && rules.ownReceiver?.test(receiver.text) ? undefined : receiver;
}

function assignedBy(node: SyntaxNode): SyntaxNode[] {
  const isDeletion = node.type === 'unary_expression' && node.firstChild?.type === 'delete';
  const left = isDeletion || ASSIGNMENT.test(node.type) ? codeIn(node).slice(0, 1) : [];
  return isA(left[0], 'expression_list', 'pattern_list', 'tuple_pattern', 'array_pattern')
    ? codeIn(left[0]).filter(({ text }) => text !== '_')
    : left;
}

function variablesOf(scope: SyntaxNode, rules: WriteRules): Map<string, Holding> {
  const variables = new Map<string, Holding>();
  for (const { name, holds, assigns } of nodesIn(scope).flatMap(rules.bound)) {
    const earlier = variables.get(name);
    if (earlier ? earlier !== 'shared' && holds !== 'fresh' : !assigns) variables.set(name, holds);
  }
  return variables;
}

export function writesIn(top: SyntaxNode, rules: WriteRules): Write[] {
  const scopes = new Map<number, Map<string, Holding>>();
  const writeOf = (node: SyntaxNode, target: SyntaxNode, inPlace: boolean): Write => {
    const path = [target];
    for (let next = inward(target); next; next = inward(next)) path.push(next);
    const variable = path.at(-1) ?? target;
    const named = path.find((place) => partOf(place, 'field'));
    const above = ancestors(variable);
    const scope = above.find((one) => rules.isScope?.(one)) ?? above.findLast(({ type }) => FUNCTION.test(type));
    if (scope && !scopes.has(scope.id)) scopes.set(scope.id, variablesOf(scope, rules));
    const holds = scope && scopes.get(scope.id)?.get(variable.text);
    const ownField = holds === 'copy' && path.length === 2 && named !== undefined;
    const local = holds === 'fresh' || (holds !== undefined && !inPlace && (path.length === 1 || ownField));
    return {
      node,
      target,
      inPlace,
      field: partOf(named, 'field')?.text || variable.text,
      owner: (named && inward(named)?.text) ?? '',
      local,
    };
  };
  return [top, ...nodesIn(top)].flatMap((node) => {
    const changed = changedInPlace(node, rules);
    return changed ? writeOf(node, changed, true) : assignedBy(node).map((target) => writeOf(node, target, false));
  });
}
