/** How a target's names and paths have changed between two versions. */
import { posix } from 'node:path';
import { groupBy, groupsOf, memoized, unique } from '../base/collections.ts';
import { isA, lineOf } from '../probe/languages/nodes.ts';
import type { Sources, Unit } from '../probe/resolve/sources.ts';
import type { Naming } from '../probe/resolve/value.ts';
import { pairsOf } from './pairs.ts';
import { type Piece, pieceAt, piecesOf, placeOf, shortName } from './pieces.ts';
import type { Token } from './tokens.ts';

const MOST_FILES = 200;
/** The share of a name's replaced uses that must agree. */
const AGREEMENT = 0.8;

export const wordsOf = (text: string) => new Set(text.match(/[\w$]+/g));

/** What a thing has become. Nothing, if it is gone or is as it was. */
export type Fate<T> = { now?: T; rivals?: string[] };

export type Drift = ReturnType<typeof driftOf>;

/** `probed` are files of the earlier version. Of very many changed files, those with most of `words` are compared. */
export function driftOf(earlier: Sources, current: Sources, probed: Unit[], words: Set<string>) {
  const unitsIn = (sources: Sources) => unique(probed.flatMap(sources.unitsLike)).filter(sources.isOwn);
  const [olds, news] = [unique([...probed, ...unitsIn(earlier)]), unitsIn(current)];
  function changedAmong(units: Unit[], others: Unit[]): Piece[] {
    const texts = new Map(others.map(({ path, text }) => [path, text]));
    const weight = memoized(({ text }: Unit) => [...wordsOf(text)].filter((word) => words.has(word)).length);
    const changed = units.filter(({ path, text }) => texts.get(path) !== text);
    return changed
      .sort((a, b) => weight(b) - weight(a))
      .slice(0, MOST_FILES)
      .flatMap(piecesOf);
  }
  const [before, after] = [changedAmong(olds, news), changedAmong(news, olds)];
  const { next, rivals, alignmentOf } = pairsOf(before, after);
  const piecesIn = groupBy(before, ({ unit }) => unit.path);
  const pieceOf = ({ path }: Unit, index: number) => pieceAt(piecesIn.get(path) ?? [], index);
  const uses = groupBy([...next.keys()].flatMap(alignmentOf), ([{ text }]) => text);
  const namesIn = (tokens: Token[]) => new Set(tokens.map(({ text }) => text));
  const remaining = namesIn(after.flatMap(({ own }) => own));
  // The spec folder may lie in the repository, with a driver that still has the old names.
  const isDriver = ({ text }: Unit) => earlier.drivers.some((driver) => driver.text === text);
  const untouched = news.filter((unit) => !isDriver(unit) && !after.some((piece) => piece.unit === unit));

  /** The name that has taken the place of another in nearly all of these uses. */
  function voted(among: [Token, Token][], isCandidate: (name: string) => boolean): Fate<string> {
    const votes = among.flatMap(([, { text, isName }]) => (isName && isCandidate(text) ? text : []));
    const ranked = groupsOf(votes, (name) => name).sort((a, b) => b.length - a.length);
    const [best] = ranked;
    if (!best) return {};
    return best.length >= AGREEMENT * votes.length ? { now: best[0] } : { rivals: ranked.map(([name]) => name) };
  }

  function fateOf(piece: Piece): Fate<Piece> {
    return { now: next.get(piece), rivals: rivals.get(piece)?.map(placeOf) };
  }

  /** For a name whose declaration is not known. It has been renamed only if no code has it any more. */
  const ofWord = memoized((name: string): Fate<string> => {
    if (
      !uses.has(name) ||
      remaining.has(name) ||
      untouched.some(({ text }) => text.includes(name) && wordsOf(text).has(name))
    )
      return {};
    const known = namesIn(before.flatMap(({ own }) => own));
    return voted(uses.get(name) ?? [], (candidate) => !known.has(candidate));
  });

  function ofVariable({ name }: Naming, piece: Piece, later: Piece): Fate<string> {
    const { text, startIndex } = name;
    const [had, has] = [namesIn(piece.own), namesIn(later.own)];
    const isNew = (candidate: string) => has.has(candidate) && !had.has(candidate);
    const own = alignmentOf(piece).filter(([from]) => from.text === text);
    const declared = own.find(([{ start }]) => start === startIndex)?.[1].text;
    // Several variables of one function may have one name.
    if (piece.kind === 'function' && declared && (declared === text || isNew(declared))) return { now: declared };
    if (has.has(text)) return {};
    const among = piece.kind === 'function' ? own : (uses.get(text) ?? []);
    // One variable may have been removed, and another declared in its place.
    const written = (piece.kind === 'function' ? [piece] : before).flatMap((one) =>
      one.own.filter((token) => token.text === text),
    );
    const isUsedOnlyThere = written.length > 1 && among.filter(([, to]) => isNew(to.text)).length === 1;
    return isUsedOnlyThere ? {} : voted(among, isNew);
  }

  function ofDeclared(naming: Naming): Fate<string> {
    const { name, unit } = naming;
    const piece = pieceOf(unit, name.startIndex);
    if (!piece) return {};
    const { now, rivals } = fateOf(piece);
    const isOwnName = piece.kind !== 'file' && shortName(piece) === name.text && naming.isDefinition;
    if (isOwnName) return { now: now && shortName(now), rivals };
    return now ? ofVariable(naming, piece, now) : ofWord(name.text);
  }

  const files = new Map(
    [...next].flatMap(([from, to]) =>
      from.kind === 'file' && from.name !== to.name ? [[from.name, to.name] as const] : [],
    ),
  );
  const folders = groupsOf(files, ([from]) => posix.dirname(from)).flatMap((moves) => {
    const from = posix.dirname(moves[0][0]);
    const [to, other] = unique(moves.map(([, path]) => posix.dirname(path)));
    const isEmptied = !news.some(({ path }) => posix.dirname(path) === from);
    return to && !other && isEmptied && from !== '.' ? [[from, to] as const] : [];
  });

  return {
    /** Files that have moved, and folders that have moved whole. */
    paths: new Map([...files, ...folders]),
    types: [...next].filter(([{ kind }]) => kind === 'type'),
    /** The functions of the changed files, before and after. */
    functions: [before, after].map((pieces) => pieces.filter(({ kind }) => kind === 'function')) as [Piece[], Piece[]],
    /** The fields of types and the constants of enums that have another name. */
    members: () =>
      before
        .filter(({ kind }) => kind === 'type')
        .flatMap(({ unit, node, own }) =>
          own.flatMap(({ isName, start, text: from }) => {
            const name = isName && node.descendantForIndex(start);
            const to = name && isA(name, 'identifier', 'field_identifier') && ofDeclared({ name, unit }).now;
            return to && to !== from ? { from, to } : [];
          }),
        ),
    pieceOf,
    fateOf,
    alignmentOf,
    ofWord,
    ofDeclared,
    placeOf: ({ name, unit }: Naming) => `${name.text} (${unit.path}:${lineOf(name)})`,
  };
}
