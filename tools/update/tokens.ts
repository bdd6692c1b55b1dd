/** Compares two versions of a piece of code, token by token. */
import { diffArrays } from 'diff';
import { groupBy, sumOf } from '../base/collections.ts';
import type { SyntaxNode } from '../code/parse/parse.ts';

/** Two versions that are further apart than this many tokens have nothing to align. */
const MOST_EDITS = 4000;
/** A package is followed by its whole name, whose parts are no names of their own. */
const UNDIVIDED = ['package_declaration', 'import_declaration'];

export interface Token {
  text: string;
  start: number;
  isName: boolean;
}

/** Without comments. */
export function tokensOf(root: SyntaxNode): Token[] {
  const tokens: Token[] = [];
  const cursor = root.walk();
  for (;;) {
    const type = cursor.nodeType;
    const isComment = type.endsWith('comment');
    if (!isComment && !UNDIVIDED.includes(type) && cursor.gotoFirstChild()) continue;
    const text = isComment ? '' : cursor.nodeText.trim();
    if (text) tokens.push({ text, start: cursor.startIndex, isName: type.endsWith('identifier') });
    while (!cursor.gotoNextSibling()) if (!cursor.gotoParent()) return tokens;
  }
}

const shapeOf = ({ text, isName }: Token) => (isName ? '' : text);

/** Each token with the one that it has become. A name may have become another where all around it has kept its shape. */
export function aligned(
  before: Token[],
  after: Token[],
  keys = [({ text }: Token) => text, shapeOf],
): [Token, Token][] {
  const [keyOf, ...coarser] = keys;
  if (!keyOf || before.length === 0 || after.length === 0) return [];
  const pairs: [Token, Token][] = [];
  let [from, to, removed, added] = [0, 0, 0, 0];
  const alignGap = () => {
    pairs.push(...aligned(before.slice(from - removed, from), after.slice(to - added, to), coarser));
    [removed, added] = [0, 0];
  };
  for (const part of diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength: MOST_EDITS }) ?? []) {
    if (part.removed) [from, removed] = [from + part.count, removed + part.count];
    else if (part.added) [to, added] = [to + part.count, added + part.count];
    else {
      alignGap();
      for (let count = 0; count < part.count; count++) pairs.push([before[from++] as Token, after[to++] as Token]);
    }
  }
  alignGap();
  return pairs;
}

/** What `similarity` compares: the pairs of adjacent tokens, and the triples with the names left blank. */
export function profileOf(tokens: Token[], spelling: (name: string) => string = (name) => name) {
  const runs = (words: string[], length: number) =>
    groupBy(words.slice(length - 1).keys(), (index) => words.slice(index, index + length).join('\n'));
  const words = tokens.map(({ text }) => spelling(text));
  return [runs(words, 2), runs(tokens.map(shapeOf), 3)];
}
export type Profile = ReturnType<typeof profileOf>;

/** From 0 to 1. */
export function similarity(a: Profile, b: Profile): number {
  const sizeOf = (runs: Profile[number] = new Map()) => sumOf([...runs.values()], ({ length }) => length);
  const shares = a.map((runs, index) => {
    const shared = sumOf([...runs], ([run, { length }]) => Math.min(length, b[index]?.get(run)?.length ?? 0));
    return (2 * shared) / (sizeOf(runs) + sizeOf(b[index]) || 1);
  });
  return sumOf(shares, (share) => share) / shares.length;
}
