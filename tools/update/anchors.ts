/** Finds where a probe belongs in the later code, and spells that place with the least change. */
import { ifBadInput } from '../base/errors.ts';
import { singleSpaced } from '../base/text.ts';
import type { SyntaxNode } from '../code/parse/parse.ts';
import { functionsOf, type Placed, placeProbe } from '../probe/instrument/place.ts';
import type { PlacedIn } from '../probe/instrument/state.ts';
import { nodesIn, withoutSpace } from '../probe/languages/nodes.ts';
import type { Anchor, Probe } from '../probe/probes-schema.ts';
import type { Unit } from '../probe/resolve/sources.ts';
import type { Drift } from './drift.ts';
import type { Piece } from './pieces.ts';

const MOST_NAMESAKES = 50;

export type Place = Pick<Probe, 'file' | 'in' | 'at'>;

/** One for each version of the function and of the statement. */
function placesOf(probe: Probe, unit: Unit): Placed[] {
  try {
    return placeProbe({ ...probe, lock: false }, functionsOf(unit.syntax, unit), unit.syntax, unit);
  } catch (error) {
    return ifBadInput((): Placed[] => [])(error) as Placed[];
  }
}

export const placedAt = (probe: Probe, unit: Unit) => placesOf(probe, unit).at(0);

/** The shortest name of a function that tells it from the others, and is no shorter than the one that was written. */
function nameFor(probe: Probe, { name, parameters, unit, node }: Piece): string {
  const parts = name.split('.');
  const written = probe.in.replace(/(?<=\w)\s*\(.*\)$/s, '').split(/\.|::/).length;
  const names = parts.map((_, index) => parts.slice(-index - 1).join('.')).slice(Math.min(written, parts.length) - 1);
  const { root, syntax } = unit;
  const first = nodesIn(node).find(syntax.isStatement);
  const at =
    syntax.functions(root).find((one) => one.node.id === node.id)?.body || !first
      ? 'entry'
      : { before: first.text, nth: 1 };
  const all = [probe.in, ...names, ...names.map((one) => `${one}(${parameters.join(', ')})`)];
  return (
    all.find((one) => placesOf({ ...probe, in: one, at }, unit).some(({ target }) => target.node.id === node.id)) ??
    name
  );
}

/** What has become of the start of a piece of code, as far as `text` quotes it. */
function requoted(text: string, start: number, piece: Piece, drift: Drift) {
  const ends = [...piece.unit.text.slice(start, piece.end).matchAll(/\S/g)].map(({ index }) => start + index);
  const end = ends[withoutSpace(text).length - 1] ?? piece.end;
  const quoted = piece.own.filter((token) => start <= token.start && token.start <= end);
  const later = drift.alignmentOf(piece).flatMap(([from, to]) => (quoted.includes(from) ? to : []));
  const [first, last] = [later[0], later.at(-1)];
  return first && last && 2 * later.length > quoted.length
    ? { start: first.start, end: last.start + last.text.length }
    : undefined;
}

const statementsIn = ({ node, unit }: Piece) => nodesIn(node).filter((one) => unit.syntax.isStatement(one));

/** Ways to name a statement, the nearest to the earlier anchor first. */
function* anchorsFor(anchor: Anchor, text: string, within: string | undefined): Generator<Anchor> {
  const side = anchor.before === undefined ? 'after' : 'before';
  yield anchor;
  yield { ...anchor, [side]: text };
  yield { ...anchor, [side]: text, within };
  yield { [side]: text };
  for (let nth = 1; nth <= MOST_NAMESAKES; nth++) yield { [side]: text, nth };
}

/** `renamed` gives a piece of the earlier function's text with today's names. */
export function followProbe(
  { probe, statement }: PlacedIn,
  piece: Piece,
  later: Piece,
  drift: Drift,
  renamed: (text: string) => string,
): Place {
  const placeIn = (home: Piece, at = probe.at) => ({ file: home.unit.path, in: nameFor(probe, home), at });
  const anchor = probe.at;
  if (typeof anchor === 'string' || !statement) return placeIn(later);
  const written = anchor.before ?? anchor.after ?? '';
  const anchoredTo = (node: SyntaxNode, home: Piece, text: string) => {
    const place = placeIn(home);
    for (const at of anchorsFor(anchor, text, anchor.within && renamed(anchor.within)))
      if (placesOf({ ...probe, ...place, at }, home.unit).some((one) => one.statement?.at.id === node.id))
        return { ...place, at };
    return place;
  };

  const holder = drift.pieceOf(piece.unit, statement.at.startIndex) ?? piece;
  const range = requoted(written, statement.at.startIndex, holder, drift);
  const spellings = [statement.at.text, renamed(statement.at.text)].map(withoutSpace);
  const isSame = (node: SyntaxNode) => spellings.includes(withoutSpace(node.text));
  const kept =
    range && statementsIn(later).findLast((node) => node.startIndex <= range.start && range.end <= node.endIndex);
  if (range && kept && (isSame(kept) || kept.type === statement.at.type))
    return anchoredTo(kept, later, singleSpaced(later.unit.text.slice(kept.startIndex, range.end)));
  if (placedAt({ ...probe, ...placeIn(later) }, later.unit)) return placeIn(later);
  // It may have moved within its function, or into a new one that this calls.
  const [earlier, current] = drift.functions;
  const isNewCallee = (one: Piece) =>
    !earlier.some((old) => drift.fateOf(old).now === one) &&
    later.own.some(({ text }) => one.name.endsWith(`.${text}`) || one.name === text);
  const [moved, other] = [later, ...current.filter(isNewCallee)].flatMap((home) =>
    statementsIn(home)
      .filter(isSame)
      .map((node) => ({ home, node })),
  );
  return moved && !other ? anchoredTo(moved.node, moved.home, renamed(written)) : placeIn(later);
}
