/** Code that no spec describes: it logs, counts, formats, asserts or gives up. Syntax has no types, so names decide. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, isA, type MaybeNode, partOf, textBefore } from '../languages/nodes.ts';
import { isCall } from '../languages/writes.ts';

const LEVEL = '(trace|debug|info|warn|warning|error|severe|fine|finer|finest|fatal|panic|e?print|[fv]?print)(f|ln|w)?';
const QUIET_CALL = new RegExp(
  [
    `(^|\\.|::|->|\\blog_)${LEVEL}!?$`,
    '^(std::)?(abort|perror|f?puts|log|logf|syslog|dbg!|unreachable!|unimplemented!|todo!)$',
    '(^|\\.|::)(debug_|static_)?assert\\w*!?$',
    '^(console|logging|warnings)\\.|(logger|metrics?|\\bstats|\\btracer|\\bmeter|histogram|gauge|\\blog\\.at\\w+)(\\(\\))?(\\.|::|->)',
    '\\.(printStackTrace|is(Trace|Debug|Info)Enabled)$',
  ].join('|'),
  'i',
);
const QUIET_MACRO = /^(std::c(err|out|log)\b|[DV]?(LOG|CHECK)(_\w+)?\s*\(|trace[A-Z]\w*\()/;
const QUIET_NAME =
  /^((Go)?String|Error|__(repr|str|hash)__|to_?[sS]tring|hashCode|fmt|operator<<|([fF]ormat|[dD]escribe|[dD]ump|[pP]rint|assert|trace)([A-Z_]\w*)?)$|[mM]etric/;
const QUIET_OWNER = /Logger$|Metrics?$|Stats$/;
const CONSTRUCTOR = /^(new|New)($|[A-Z_])|_new$|^~|^(default|constructor|__init__)$/;
const WRAPPER =
  /^(block|statement_block|compound_statement|statement_list|else_clause|expression_statement|defer_statement)$/;

export const isIf = (type: string) => /^(if_statement|if_expression|elif_clause)$/.test(type);

/** Whether a statement or a call does nothing else. */
export function isQuiet(node: MaybeNode): boolean {
  if (!node) return true;
  const { type } = node;
  if (type === 'assert_statement' || type === 'pass_statement') return true;
  if (/^(throw|raise)_statement$/.test(type))
    return /^(throw|raise)\s+(new\s+)?[\w.:]*(Assertion\w*|logic_error)\b/.test(node.text);
  if (type === 'expression_statement' && QUIET_MACRO.test(node.text)) return true;
  if (WRAPPER.test(type)) return codeIn(node).every(isQuiet);
  if (type === 'macro_invocation') return QUIET_CALL.test(`${fieldOf(node, 'macro')?.text}!`);
  if (isCall(node)) return QUIET_CALL.test(textBefore(node, fieldOf(node, 'arguments')).trim());
  if (!isIf(type) || !decidesNothing(node)) return false;
  // `if err := step(); err != nil { log(err) }` still takes the step.
  return ['initializer', 'condition'].every((part) => !/\w\(/.test(fieldOf(node, part)?.text ?? ''));
}

/** An `if` whose outcome no trace can show. */
export const decidesNothing = (choice: SyntaxNode): boolean =>
  isQuiet(partOf(choice, 'consequence')) &&
  isQuiet(isA(choice, 'elif_clause') ? choice.nextNamedSibling : partOf(choice, 'alternative'));

export const isConstructor = (name: string) => CONSTRUCTOR.test(name);

/** By its qualified name: a constructor, a test, or a function that only reports. */
export function isBystander(qualified: string): boolean {
  const [name = '', owner = '', ...outer] = qualified.split('.').reverse();
  const isTest = [owner, ...outer].includes('tests');
  return isTest || name === owner || CONSTRUCTOR.test(name) || QUIET_NAME.test(name) || QUIET_OWNER.test(owner);
}
