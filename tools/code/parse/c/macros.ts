/** What can be told of a macro from its name, and from its definitions where they are at hand. */
import { groupBy } from '../../../base/collections.ts';
import { depthChange, isDirective, isOneOf, nested, partsOfDirective, type Token, tokensOf } from './tokens.ts';

/**
 * - `head` needs a statement after it, as `for (...)` does
 * - `whole` is one statement, with its semicolon
 * - `several` is more than one statement, or has a bracket that another macro must match
 */
export type MacroShape = 'empty' | 'head' | 'whole' | 'several' | 'other';

/** By name, the body of each definition. */
export type Macros = Map<string, string[]>;

/** `LIB_API`, `__init`, `_In_` and `Py_BEGIN_THREADS`. */
export const looksLikeMacro = (name: string) => /^(__\w+|_[A-Z]\w*_|([A-Z][a-z]_|_)?[A-Z][A-Z\d_]+)$/.test(name);

export function macrosIn(tokens: readonly Token[]): Macros {
  const definitions = tokens.filter(isDirective).flatMap((directive) => {
    const [kind, rest] = partsOfDirective(directive);
    const [, name, body = ''] = (kind === 'define' && /^(\w+)(?:\([^)]*\))?\s*(.*)$/s.exec(rest)) || [];
    return name ? { name, body } : [];
  });
  const byName = groupBy(definitions, ({ name }) => name);
  return new Map([...byName].map(([name, all]) => [name, all.map(({ body }) => body)]));
}

export const tokensOfBody = (body: string) => tokensOf(body.replaceAll('#', ' '));

export function shapeOfMacro(body: string): MacroShape {
  const tokens = tokensOfBody(body);
  if (tokens.length === 0) return 'empty';
  if (tokens.reduce((depth, token) => depth + depthChange(token), 0) !== 0) return 'several';
  const items = nested(tokens);
  const isLoopEnd = (index: number) => isOneOf(items[index], 'while') && items.some((item) => isOneOf(item, 'do'));
  const goesOn = (index: number) => isOneOf(items[index], 'else', 'catch', ';') || isLoopEnd(index);
  if (items.slice(0, -1).some((item, index) => isOneOf(item, ';', '{', '}') && !goesOn(index + 1))) return 'several';
  if (isOneOf(items.at(-1), ';', '{')) return 'whole';
  const isHead = isOneOf(items.at(-2), 'for', 'while', 'if', 'switch') && !isLoopEnd(items.length - 2);
  return isHead || isOneOf(items.at(-1), 'else', 'do', 'try') ? 'head' : 'other';
}
