import type { SyntaxNode } from '../../code/parse/parse.ts';

export type Side = 'before' | 'after';

/** Text to put around a range of UTF-16 indexes. It holds a line break only at the end of the file. */
export interface Wrap {
  start: number;
  end: number;
  before?: string;
  after?: string;
}

export function around(node: SyntaxNode, before = '', after = ''): Wrap {
  return { start: node.startIndex, end: node.endIndex, before, after };
}

export function inside(block: SyntaxNode, before = '', after = ''): Wrap {
  return { start: block.startIndex + 1, end: block.endIndex - 1, before, after };
}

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
