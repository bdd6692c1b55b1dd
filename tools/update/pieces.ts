/** Cuts a file into the pieces that can be renamed or moved: its types, its functions, and the rest. */

import type { SyntaxNode } from '../code/parse/parse.ts';
import { lastName } from '../code/parse/symbols.ts';
import { fieldOf, isA, lineOf } from '../probe/languages/nodes.ts';
import { CLASSES, nameIn, type Unit } from '../probe/resolve/sources.ts';
import { type Token, tokensOf } from './tokens.ts';

export interface Piece {
  kind: 'type' | 'function' | 'file';
  /** A function's is qualified as `in` takes it. */
  name: string;
  parameters: string[];
  unit: Unit;
  node: SyntaxNode;
  start: number;
  end: number;
  tokens: Token[];
  /** Those that lie in no smaller piece. */
  own: Token[];
}

export const placeOf = ({ name, unit, node }: Piece) => `${name} (${unit.path}:${lineOf(node)})`;
export const ownerIn = ({ name }: Piece) => name.split('.').at(-2);
export const shortName = ({ name }: Piece) => lastName(name);

/** The smallest one that holds an index of the text. */
export const pieceAt = (pieces: Piece[], index: number) =>
  pieces.findLast(({ start, end }) => start <= index && index < end);

/** Outer ones come first. */
export function piecesOf(unit: Unit): Piece[] {
  const { root, path, syntax } = unit;
  const all = tokensOf(root);
  const pieceOf = (kind: Piece['kind'], name: string, node: SyntaxNode, parameters: string[] = []): Piece => {
    const [start, end] = kind === 'file' ? [0, unit.text.length] : [node.startIndex, node.endIndex];
    const tokens = all.filter((token) => start <= token.start && token.start < end);
    return { kind, name, parameters, unit, node, start, end, tokens, own: [] };
  };
  const types = root.descendantsOfType([...CLASSES, 'type_spec']).flatMap((node) => {
    if (!isA(node, 'type_spec') && !fieldOf(node, 'body')) return [];
    const whole = node.parent && isA(node.parent, 'type_definition') ? node.parent : node;
    return pieceOf('type', nameIn(node) || (fieldOf(whole, 'declarator')?.text ?? ''), whole);
  });
  const functions = syntax
    .functions(root)
    .map(({ name, node, parameters }) => pieceOf('function', name, node, parameters));
  const pieces = [pieceOf('file', path, root), ...types, ...functions].sort(
    (a, b) => a.start - b.start || b.end - a.end,
  );
  for (const token of all) pieceAt(pieces, token.start)?.own.push(token);
  return pieces;
}
