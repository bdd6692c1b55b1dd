/** Adds code to a file, in the ways that all languages share. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import type { Emit, ProbedFunction, SourceFile } from './language.ts';

export type Side = 'before' | 'after';

/** Text to put around a range of UTF-16 indexes. It holds a line break only at the end of the file. */
export interface Wrap {
  start: number;
  end: number;
  before?: string;
  after?: string;
}

export const around = ({ startIndex: start, endIndex: end }: SyntaxNode, before = '', after = ''): Wrap => ({
  start,
  end,
  before,
  after,
});
export const inside = ({ startIndex, endIndex }: SyntaxNode, before = '', after = ''): Wrap => ({
  start: startIndex + 1,
  end: endIndex - 1,
  before,
  after,
});
/** Text that comes before any wrap that begins at this index. */
export const at = (start: number, before: string): Wrap => ({ start, end: Number.MAX_SAFE_INTEGER, before });

/** Code beside a statement. One that stands alone, as the body of an `if` may, needs braces around the two. */
export function beside(statement: SyntaxNode, side: Side, code: string, standsAlone: boolean): Wrap {
  const [before, after] = side === 'before' ? [code, ''] : ['', code];
  return standsAlone ? around(statement, `{ ${before}`, `${after} }`) : around(statement, before, after);
}

/** Wraps that begin or end at one index nest. Of equal ranges the first is outermost. */
export function wrapped(text: string, wraps: readonly Wrap[]): string {
  const outerFirst = wraps.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const closings = (ofEmpty: boolean) =>
    outerFirst
      .toReversed()
      .flatMap(({ start, end, after }) => (after && ofEmpty === (start === end) ? { index: end, code: after } : []));
  const openings = outerFirst.map(({ start, before = '' }) => ({ index: start, code: before }));
  const all = [...closings(false), ...openings, ...closings(true)].sort((a, b) => a.index - b.index);
  const pieces = all.map(({ index, code }, place) => text.slice(all[place - 1]?.index ?? 0, index) + code);
  return pieces.join('') + text.slice(all.at(-1)?.index);
}

export const HELPERS = 'helpers';
/** Comments that say who is blamed for a compile error between them: a probe's id, or `HELPERS`. */
export const owned = (owner: string, code: string) => (code ? `/*<${owner}*/${code}/*>*/ ` : '');
export const OWNED = /\/\*<(\S+?)\*\/.*?\/\*>\*\//gs;
export const helpersAtEnd = ({ text }: SourceFile, code: string) =>
  at(text.length, code && `\n${owned(HELPERS, `\n${code}\n`)}\n`);

/** The code that logs some records. */
export type Logging = (emits: readonly Emit[]) => string;

export function logging(spell: (emit: Emit) => string): Logging {
  return (emits) => emits.map((emit) => owned(emit.probe, spell(emit))).join('');
}

/** What runs on the way out of a function, given the flag that its `release` code sets. */
export function leaving({ exit, late }: ProbedFunction, released: string, code: Logging): string {
  return `if (${released}) { ${code(late)}} else { ${code(exit)}} `;
}

/** Whether code names this variable, and not just a field, a part of a path or a part of a longer name. */
function holds(code = '', name: string): boolean {
  return name.startsWith('$') ? code.includes(name) : new RegExp(`(?<![\\w.:])${name}\\b`).test(code);
}

export function mentions(emits: readonly Emit[], name: string): boolean {
  return emits.some(({ when, values }) => [when, ...values].some((code) => holds(code, name)));
}

/** For where `name` is out of scope: a value that needs it becomes `nothing`, and a condition does not hold. */
export function without(emits: readonly Emit[], name: string, nothing: string): Emit[] {
  return emits
    .filter(({ when }) => !holds(when, name))
    .map((emit) => ({ ...emit, values: emit.values.map((code) => (holds(code, name) ? nothing : code)) }));
}
