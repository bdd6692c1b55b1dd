import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { BREAKABLE, isJump } from '../flow.ts';
import type { Syntax } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, withoutSpace } from '../nodes.ts';

export const STATEMENT_LISTS = ['block', 'constructor_body', 'switch_block_statement_group'];
const METHODS = ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'];
const FRESH = /^new\b|^\{|^null$|\.(clone|duplicate|toArray|toList|collect|copyOf)\(/;

function parameterType(parameter: SyntaxNode): string {
  const type = codeIn(parameter).find((part) => !isA(part, 'modifiers'))?.text ?? '';
  return type + (isA(parameter, 'spread_parameter') ? '...' : fieldText(parameter, 'dimensions'));
}

/** Whether the method runs nothing after this statement. */
function isLast(statement: SyntaxNode, body: SyntaxNode): boolean {
  return [statement, ...ancestors(statement, body)].every(
    ({ id, type, parent }) =>
      !BREAKABLE.test(type) && (isA(parent, 'if_statement') || codeIn(parent).at(-1)?.id === id),
  );
}

export const JAVA: Syntax = {
  name: 'java',
  aroundExpression: ['class C { void m() { Object o = ', '\n; } }'],
  leaves: ['return', 'throw'],
  changesArgument: /\b(Collections|Arrays)\.(sort|fill|reverse|shuffle|swap|addAll)$/,
  changesReceiver:
    /^((add|put|remove|offer|poll|retain|replace)(All|First|Last|If|IfAbsent)?|clear|push|pop|take|drainTo|sort|merge|compute\w*|set([A-Z]\w*)?|lazySet|getAnd\w+|\w+AndGet|compareAndSet)$/,
  ownReceiver: new RegExp(`^this$|${FRESH.source}`),

  /** A method of an anonymous class is named under the method or field that holds the class. */
  functions(root) {
    const [clause] = root.descendantsOfType('package_declaration');
    const isOwner = ({ type, parent }: SyntaxNode) =>
      /_declaration$|^enum_constant$/.test(type) || isA(parent, 'field_declaration');
    return root.descendantsOfType(METHODS).flatMap((node) => {
      const body = fieldOf(node, 'body');
      const owners = [node, ...ancestors(node)].filter(isOwner).reverse();
      const names = [codeIn(clause).at(-1)?.text, ...owners.map((owner) => fieldText(owner, 'name'))];
      const parameters = codeIn(fieldOf(node, 'parameters')).map(parameterType);
      return body ? { name: names.filter(Boolean).join('.'), parameters, node, body } : [];
    });
  },

  isStatement({ type, parent }) {
    const listed = isA(parent, ...STATEMENT_LISTS);
    if (type === 'block' || type === 'local_variable_declaration') return listed;
    if (type !== 'switch_expression') return type.endsWith('_statement');
    return listed || /^(while|do|for|enhanced_for|if|labeled)_statement$/.test(parent?.type ?? '');
  },

  ways(node) {
    if (node.type.startsWith('try_')) {
      const last = codeIn(node).find((part) => isA(part, 'finally_clause'));
      return isJump(last, JAVA) ? [last] : codeIn(node).filter((part) => isA(part, 'block', 'catch_clause'));
    }
    const cases = isA(node, 'switch_expression') ? codeIn(fieldOf(node, 'body')) : [];
    if (!cases.flatMap(codeIn).some((part) => isA(part, 'switch_label') && part.text === 'default')) return undefined;
    // Groups fall through to the last one, and rules do not.
    return (isA(cases[0], 'switch_rule') ? cases : cases.slice(-1)).map((end) => codeIn(end).at(-1));
  },

  lockUses(node, body) {
    const isBlock = isA(node, 'synchronized_statement');
    const statement = isBlock ? node : isA(node, 'method_invocation') && node.parent;
    // A synchronized method holds its monitor around all that is added to its body.
    const modifiers = () => body.parent?.children.find((part) => isA(part, 'modifiers'))?.children ?? [];
    if (!statement || modifiers().some((word) => isA(word, 'synchronized'))) return [];
    const name = withoutSpace((isBlock ? codeIn(codeIn(node)[0])[0] : fieldOf(node, 'object'))?.text);
    const takes = isBlock || /^(lock|lockInterruptibly|tryLock)$/.test(fieldText(node, 'name'));
    const releases = isBlock || (fieldText(node, 'name') === 'unlock' && JAVA.isStatement(statement));
    return name ? [{ name, statement, takes, releases, atEnd: releases && isLast(statement, body) && 'last' }] : [];
  },

  bound(node) {
    if (isA(node, 'formal_parameter', 'enhanced_for_statement'))
      return [{ name: fieldText(node, 'name'), holds: 'shared' }];
    const assigns = isA(node, 'assignment_expression');
    if (!assigns && !isA(node, 'variable_declarator')) return [];
    const holds = FRESH.test(fieldText(node, assigns ? 'right' : 'value') || 'null') ? 'fresh' : 'shared';
    return [{ name: fieldText(node, assigns ? 'left' : 'name'), holds, assigns }];
  },

  /** Goes by Java's conventions, in which only types and constants are capitalised, less this file's exceptions. */
  constants({ root }) {
    const variables = root
      .descendantsOfType(['variable_declarator', 'formal_parameter'])
      .filter(
        (node) => !(/\bstatic final\b/.test(node.parent?.text ?? '') && /^[-\w.]+$|^"/.test(fieldText(node, 'value'))),
      )
      .map((node) => fieldText(node, 'name'));
    return (name) => /^[A-Z]|^(valueOf|name|ordinal|toString|of|java|util)$/.test(name) && !variables.includes(name);
  },
};
