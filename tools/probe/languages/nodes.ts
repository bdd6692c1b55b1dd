import type { SyntaxNode } from 'tree-sitter';
import type { FunctionPlan, Insertion } from './language.ts';

export const lineOf = (node: SyntaxNode): number => node.startPosition.row + 1;
export const isComment = (node: SyntaxNode): boolean => node.type.endsWith('comment');
export const withoutSpace = (text: string): string => text.replace(/\s+/g, '');
export const fieldOf = (node: SyntaxNode | null | undefined, name: string): SyntaxNode | undefined =>
  node?.childForFieldName(name) ?? undefined;
export const codeIn = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  node?.namedChildren.filter((child) => !isComment(child)) ?? [];

export function firstLine(node: SyntaxNode, maxLength = 100): string {
  return (node.text.split('\n', 1)[0] ?? '').trim().slice(0, maxLength);
}

/** All nodes under `node` in the order of the text, without entering those of the `closed` types. */
export function* walk(node: SyntaxNode, closed: readonly string[] = []): Generator<SyntaxNode> {
  for (const child of node.children) {
    yield child;
    if (!closed.includes(child.type)) yield* walk(child, closed);
  }
}

/** From the parent outwards, up to `top` and without it. */
export function ancestors(node: SyntaxNode, top?: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let above = node.parent; above && above.id !== top?.id; above = above.parent) found.push(above);
  return found;
}

/** Whether a `break` leaves this loop or switch. One without a label leaves the nearest of the `breakable` types. */
export function isBrokenOutOf(statement: SyntaxNode, breakable: readonly string[]): boolean {
  const label = statement.parent?.type === 'labeled_statement' ? statement.parent.firstNamedChild?.text : undefined;
  return statement
    .descendantsOfType('break_statement')
    .some((jump) =>
      jump.firstNamedChild
        ? jump.firstNamedChild.text === label
        : !ancestors(jump, statement).some((above) => breakable.includes(above.type)),
    );
}

export type Piece = Omit<Insertion, 'index'>;

/** Text to put around a range. */
export interface Wrap {
  startIndex: number;
  endIndex: number;
  before?: Piece[];
  after?: Piece[];
}

export const rangeOf = ({ startIndex, endIndex }: SyntaxNode): Wrap => ({ startIndex, endIndex });
export const insideOf = (block: SyntaxNode): Wrap => ({
  startIndex: block.startIndex + 1,
  endIndex: block.endIndex - 1,
});

/** Code beside a statement that stands alone, as the body of an `if` may, with braces around the two. */
export function braced(statement: SyntaxNode, side: 'before' | 'after', pieces: Piece[]): Wrap {
  const [before, after] = side === 'before' ? [pieces, []] : [[], pieces];
  return { ...rangeOf(statement), before: [{ text: '{ ' }, ...before], after: [...after, { text: ' }' }] };
}

/** Of two wraps of one statement the first is outermost, so the probes after it are reversed to run in their order. */
export function inWrapOrder(statements: FunctionPlan['statements']): FunctionPlan['statements'] {
  const on = (wanted: string) => statements.filter(({ side }) => side === wanted);
  return [...on('before'), ...on('after').reverse()];
}

/** Orders insertions so that wraps which begin or end at one index nest. Of equal ranges the first is outermost. */
export function surround(wraps: readonly Wrap[]): Insertion[] {
  const outerFirst = wraps.toSorted((a, b) => a.startIndex - b.startIndex || b.endIndex - a.endIndex);
  const at = (index: number, pieces: Piece[] = []) => pieces.map((piece) => ({ ...piece, index }));
  const isEmpty = (wrap: Wrap) => wrap.startIndex === wrap.endIndex;
  const close = (some: Wrap[]) => some.toReversed().flatMap((wrap) => at(wrap.endIndex, wrap.after));
  return [
    ...close(outerFirst.filter((wrap) => !isEmpty(wrap))),
    ...outerFirst.flatMap((wrap) => at(wrap.startIndex, wrap.before)),
    ...close(outerFirst.filter(isEmpty)),
  ];
}

/** Whether `statement` lies directly in `body`, and no statement before it can leave the function. */
export function isAlwaysReached(
  statement: SyntaxNode | undefined,
  statements: SyntaxNode[],
  leaves: (node: SyntaxNode) => boolean,
): boolean {
  const index = statements.findIndex((other) => other.id === statement?.id);
  return index >= 0 && !statements.slice(0, index).some((earlier) => [earlier, ...walk(earlier)].some(leaves));
}
