import type { SyntaxNode } from 'tree-sitter';
import type { Lock, TargetFunction } from '../language.ts';
import { ancestors, codeIn, fieldOf, isAlwaysReached, isBrokenOutOf, walk, withoutSpace } from '../nodes.ts';

export const METHODS = ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'];
/** Code in these runs in a call of its own. */
export const INNER_SCOPES = ['lambda_expression', 'class_body'];
export const STATEMENT_LISTS = ['block', 'constructor_body', 'switch_block_statement_group'];
const LOOPS = ['while_statement', 'do_statement', 'for_statement', 'enhanced_for_statement'];
const BREAKABLE = [...LOOPS, 'switch_expression'];
const JUMPS = ['return_statement', 'throw_statement', 'break_statement', 'continue_statement', 'yield_statement'];

function parameterType(parameter: SyntaxNode): string {
  const type = codeIn(parameter).find((part) => part.type !== 'modifiers')?.text ?? '';
  return parameter.type === 'spread_parameter' ? `${type}...` : type + (fieldOf(parameter, 'dimensions')?.text ?? '');
}

/** A method of an anonymous class is named under the method or field that holds the class. */
export function functions(root: SyntaxNode): TargetFunction[] {
  const [clause] = root.descendantsOfType('package_declaration');
  const isOwner = (node: SyntaxNode) =>
    /_declaration$|^enum_constant$/.test(node.type) || node.parent?.type === 'field_declaration';
  return root.descendantsOfType(METHODS).flatMap((node) => {
    const body = fieldOf(node, 'body');
    const owners = [node, ...ancestors(node)].filter(isOwner).reverse();
    const names = [codeIn(clause).at(-1), ...owners.map((owner) => fieldOf(owner, 'name'))];
    const name = names.flatMap((part) => part?.text ?? []).join('.');
    return body ? { name, parameters: codeIn(fieldOf(node, 'parameters')).map(parameterType), node, body } : [];
  });
}

export function isStatement(node: SyntaxNode): boolean {
  const { parent, type } = node;
  if (!parent || !node.isNamed) return false;
  const listed = STATEMENT_LISTS.includes(parent.type);
  if (type === 'block' || type === 'local_variable_declaration') return listed;
  if (type === 'switch_expression') {
    return listed || [...LOOPS, 'if_statement', 'labeled_statement'].includes(parent.type);
  }
  return type.endsWith('_statement');
}

/** The statements that cannot complete normally, after which javac takes code to be unreachable. */
export function isJump(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  const parts = codeIn(node);
  if (['block', 'synchronized_statement', 'catch_clause', 'finally_clause'].includes(node.type)) {
    return isJump(parts.at(-1));
  }
  if (node.type === 'labeled_statement') return LOOPS.includes(parts.at(-1)?.type ?? '') && isJump(parts.at(-1));
  if (node.type === 'if_statement') return isJump(fieldOf(node, 'consequence')) && isJump(fieldOf(node, 'alternative'));
  if (node.type.startsWith('try_')) {
    const ways = [fieldOf(node, 'body'), ...parts.filter((part) => part.type === 'catch_clause')];
    return ways.every(isJump) || isJump(parts.find((part) => part.type === 'finally_clause'));
  }
  if (node.type === 'switch_expression') {
    const cases = codeIn(fieldOf(node, 'body'));
    const total = cases.flatMap(codeIn).some((part) => part.type === 'switch_label' && part.text === 'default');
    // Groups fall through to the last one, and rules do not.
    const ends = cases[0]?.type === 'switch_rule' ? cases : cases.slice(-1);
    return total && ends.every((end) => isJump(codeIn(end).at(-1))) && !isBrokenOutOf(node, BREAKABLE);
  }
  if (LOOPS.includes(node.type) && node.type !== 'enhanced_for_statement') {
    return (
      /^\(?true\)?$/.test(withoutSpace(fieldOf(node, 'condition')?.text ?? 'true')) && !isBrokenOutOf(node, BREAKABLE)
    );
  }
  return JUMPS.includes(node.type);
}

/** Whether the method runs nothing after this statement. */
function isLast(statement: SyntaxNode, body: SyntaxNode): boolean {
  return [statement, ...ancestors(statement, body)].every(
    (node) =>
      !BREAKABLE.includes(node.type) &&
      (node.parent?.type === 'if_statement' || codeIn(node.parent).at(-1)?.id === node.id),
  );
}

function lockingOf(node: SyntaxNode): { name: string; takes?: SyntaxNode; releases?: SyntaxNode } | undefined {
  if (node.type === 'synchronized_statement') {
    return { name: withoutSpace(codeIn(codeIn(node)[0])[0]?.text ?? ''), takes: node, releases: node };
  }
  const object = node.type === 'method_invocation' ? fieldOf(node, 'object') : undefined;
  if (!object || !node.parent) return undefined;
  const name = withoutSpace(object.text);
  const verb = fieldOf(node, 'name')?.text ?? '';
  if (/^(lock|lockInterruptibly|tryLock)$/.test(verb)) return { name, takes: node.parent };
  return verb === 'unlock' && isStatement(node.parent) ? { name, releases: node.parent } : undefined;
}

export function locks({ node, body }: TargetFunction): Lock[] {
  // A synchronized method holds its monitor around all that is added to its body.
  const modifiers = node.children.find((child) => child.type === 'modifiers')?.children ?? [];
  if (!body || modifiers.some((modifier) => modifier.type === 'synchronized')) return [];
  const uses = [...walk(body, INNER_SCOPES)].flatMap((inner) => lockingOf(inner) ?? []);
  const leaves = (inner: SyntaxNode) => ['return_statement', 'throw_statement'].includes(inner.type);
  return uses.flatMap(({ name, takes }, index) => {
    if (!takes || uses.slice(0, index).some((earlier) => earlier.takes && earlier.name === name)) return [];
    const releases = uses.slice(index).flatMap((use) => (use.name === name && use.releases) || []);
    if (releases.length === 0) return [];
    const acquire = ['synchronized_statement', 'expression_statement'].includes(takes.type) ? takes : undefined;
    const always = isAlwaysReached(acquire, codeIn(body), leaves);
    return { name, acquire, releases, always, heldToEnd: releases.every((release) => isLast(release, body)) };
  });
}
