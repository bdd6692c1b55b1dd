/** What C and C++ share. Their grammars use the same names for it. */
import { plainName } from '../../../code/parse/outline.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { Syntax } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, type MaybeNode, textBefore, withoutSpace } from '../nodes.ts';
import type { Holding } from '../writes.ts';

export const CLASSES = ['class_specifier', 'struct_specifier', 'union_specifier'];
const LOCK_CALL = /^(.*?)(?:(?:rd|wr|try|timed)?lock|(unlock))(?:_shared)?$/i;
const GUARD_TYPE = /(_lock|lock_guard|Lock|Guard)(<.*)?$/s;
const ALLOCATION = /^(\([^()]*\)\s*)?(new\b|[mc]alloc\s*\(|tlafit_)/;
const BASIC_TYPE = /^(u?int\d+_t|size_t|bool|nullptr|true|false|NULL|static_cast|std)$/;

/** Whether more statements may stand beside this node's children without braces. */
export function holdsStatements(node: MaybeNode): boolean {
  if (node?.type === 'labeled_statement' || node?.type.startsWith('preproc_')) return holdsStatements(node.parent);
  return isA(node, 'compound_statement', 'case_statement');
}

/** The declarators from the outermost to the name: `*f(int)`, `f(int)`, `f`. */
export function declaratorsOf(node: SyntaxNode): SyntaxNode[] {
  const isUnnamed = isA(node, 'reference_declarator', 'parenthesized_declarator');
  const inner = isUnnamed ? codeIn(node).at(-1) : fieldOf(node, 'declarator');
  return inner ? [inner, ...declaratorsOf(inner)] : [];
}

export const signatureOf = (node: SyntaxNode) =>
  declaratorsOf(node).findLast((part) => isA(part, 'function_declarator'));
export const identifierOf = (parameter: SyntaxNode) => declaratorsOf(parameter).find((part) => isA(part, 'identifier'));
export const parametersOf = (definition: SyntaxNode) =>
  codeIn(fieldOf(signatureOf(definition), 'parameters')).filter(({ text }) => text !== 'void');

/** The variable and its lock, for a declaration such as `std::lock_guard<std::mutex> guard(mu)`. */
export function guardOf(node: MaybeNode): string[] {
  const isGuard = isA(node, 'declaration') && GUARD_TYPE.test(fieldText(node, 'type'));
  return (isGuard && /^(\w+)\s*[({]([^,)}]*)/.exec(fieldText(node, 'declarator'))?.slice(1)) || [];
}

function holdingOf(declaration: SyntaxNode, declarator: SyntaxNode): Holding {
  const value = fieldText(declarator, 'value');
  if (ALLOCATION.test(value)) return 'fresh';
  if ([declarator, ...declaratorsOf(declarator)].some(({ type }) => /^(pointer|reference)_/.test(type)))
    return 'shared';
  return isA(declaration, 'declaration') && /^($|[{(])/.test(value) ? 'fresh' : 'copy';
}

export const C: Syntax = {
  name: 'c',
  aroundExpression: ['void f(void) { (', '\n); }\n'],
  leaves: ['return', 'goto'],
  neverReturns: /^(std::)?(abort|exit|_Exit|longjmp|pthread_exit)\s*\(/,
  changesArgument: /^(std::)?(mem(set|cpy|move)|strn?cpy|swap|(__)?atomic_(store|exchange|fetch|compare)\w*)$/,
  changesReceiver:
    /^(insert\w*|emplace\w*|push\w*|pop\w*|erase|clear|assign|resize|reset|swap|store|exchange|fetch_\w+|compare_exchange\w+)$/,

  functions(root) {
    return root.descendantsOfType('function_definition').flatMap((node) => {
      const [name, body] = [fieldOf(signatureOf(node), 'declarator'), fieldOf(node, 'body')];
      if (!name || body?.type !== 'compound_statement') return [];
      const scopes = ancestors(node).filter((above) => isA(above, ...CLASSES, 'namespace_definition'));
      const names = [...scopes.reverse().flatMap((scope) => fieldText(scope, 'name') || []), name.text];
      const parameters = parametersOf(node).map((parameter) => textBefore(parameter, identifierOf(parameter)).trim());
      return { name: names.map(plainName).join('.'), parameters, node, body };
    });
  },

  isStatement({ type, parent }) {
    if (type === 'declaration') return holdsStatements(parent);
    if (type === 'compound_statement') return isA(parent, 'compound_statement');
    return /(?<!^case|^init)_statement$|^for_range_loop$/.test(type);
  },

  /** `pthread_mutex_lock(&s->mu)`, `mu.unlock()` and a guard's declaration. */
  lockUses(node) {
    const subject = (text = '') => withoutSpace(text).replace(/^&|(\.|->)$/g, '');
    const [guard, guarded] = guardOf(node);
    if (guard) return [{ name: subject(guarded), statement: node, takes: true, guard }];
    const [whole, prefix = '', unlock] =
      (isA(node, 'call_expression') && LOCK_CALL.exec(fieldText(node, 'function'))) || [];
    const statement = whole && ancestors(node).find(C.isStatement);
    if (!statement) return [];
    const name = /(\.|->)$/.test(prefix) ? prefix : (codeIn(fieldOf(node, 'arguments'))[0]?.text ?? `${prefix}lock`);
    return [{ name: subject(name), statement, takes: !unlock, releases: unlock !== undefined }];
  },

  bound(node) {
    if (!isA(node, 'declaration', 'parameter_declaration', 'for_range_loop')) return [];
    return node.childrenForFieldName('declarator').map((declarator) => ({
      name: (declaratorsOf(declarator).at(-1) ?? declarator).text,
      holds: holdingOf(node, declarator),
    }));
  },

  /** Macros are known by their capitals, since most are defined in a header. */
  constants({ root }) {
    const members = new Set(root.descendantsOfType('enumerator').map((member) => fieldText(member, 'name')));
    return (name) => members.has(name) || BASIC_TYPE.test(name) || /^([A-Z][A-Z\d_]+|k[A-Z]\w*|tlafit_\w+)$/.test(name);
  },
};
