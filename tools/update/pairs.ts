/** Finds what each piece of the earlier code has become: by its name, or else by being clearly the most alike. */
import { groupBy, groupsOf, memoized } from '../base/collections.ts';
import { ownerIn, type Piece, shortName } from './pieces.ts';
import { aligned, profileOf, similarity } from './tokens.ts';

const LEAST_ALIKE = 0.7;
/** How far the best match must lead the next. */
const MARGIN = 0.1;

export function pairsOf(before: Piece[], after: Piece[]) {
  const next = new Map<Piece, Piece>();
  /** For a piece without a clear match, those that it may have become. */
  const rivals = new Map<Piece, Piece[]>();
  const alignmentOf = memoized((piece: Piece) => aligned(piece.own, next.get(piece)?.own ?? []));
  const left = (kind: Piece['kind']) => {
    const taken = new Set(next.values());
    const isOfKind = (piece: Piece) => piece.kind === kind;
    return [
      before.filter((one) => isOfKind(one) && !next.has(one)),
      after.filter((one) => isOfKind(one) && !taken.has(one)),
    ] as const;
  };

  function pairBy(kind: Piece['kind'], keyOf: (piece: Piece, isEarlier: boolean) => unknown[]): void {
    const [olds, news] = left(kind);
    const byKey = groupBy(news, (piece) => keyOf(piece, false).join());
    for (const [piece, twin] of groupsOf(olds, (one) => keyOf(one, true).join())) {
      const [match, other] = byKey.get(keyOf(piece, true).join()) ?? [];
      if (match && !other && !twin) next.set(piece, match);
    }
  }

  function pairAlike(kind: Piece['kind']): void {
    const [olds, news] = left(kind);
    if (olds.length === 0 || news.length === 0) return;
    // A name that the pairs so far show to be new counts as the one that it replaced.
    const known = new Set(before.flatMap(({ own }) => own.map(({ text }) => text)));
    const replaced = [...next.keys()].flatMap(alignmentOf).filter(([, { text }]) => !known.has(text));
    const earlier = new Map(replaced.map(([from, to]) => [to.text, from.text]));
    const profile = memoized(({ tokens }: Piece) => profileOf(tokens, (name) => earlier.get(name) ?? name));
    const closest = (piece: Piece, others: Piece[]) => {
      const scores = others.map((other) => similarity(profile(piece), profile(other)));
      const best = Math.max(...scores);
      return best < LEAST_ALIKE ? [] : others.filter((_, index) => (scores[index] ?? 0) > best - MARGIN);
    };
    for (const piece of olds) {
      const candidates = closest(piece, news);
      const [match, other] = candidates;
      const claims = match && !other ? closest(match, olds) : [];
      if (match && claims.length === 1 && claims[0] === piece) next.set(piece, match);
      else if (match && (other || claims.includes(piece))) rivals.set(piece, candidates);
    }
  }

  const namesOf = () => new Map([...next].filter(([{ kind }]) => kind === 'type').map(([a, b]) => [a.name, b.name]));
  function pairNamed(kind: Piece['kind']): void {
    const types = namesOf();
    const nameOf = (piece: Piece, isEarlier: boolean) => {
      const owner = ownerIn(piece);
      return [(isEarlier && types.get(owner ?? '')) || owner, shortName(piece)];
    };
    pairBy(kind, (piece) => [piece.unit.path, piece.name, piece.parameters]);
    pairBy(kind, (piece, isEarlier) => [piece.unit.path, nameOf(piece, isEarlier)]);
    pairBy(kind, (piece, isEarlier) => [nameOf(piece, isEarlier), piece.parameters]);
    pairBy(kind, nameOf);
  }

  pairBy('file', ({ name }) => [name]);
  pairNamed('type');
  pairNamed('function');
  pairAlike('type');
  pairNamed('function');
  pairAlike('function');
  pairAlike('file');
  // A file whose functions have all gone to one other file has gone there too.
  for (const file of left('file')[0]) {
    const homes = new Set([...next].flatMap(([from, to]) => (from.unit === file.unit ? to.unit : [])));
    const home = homes.size === 1 && after.find(({ kind, unit }) => kind === 'file' && homes.has(unit));
    if (home) next.set(file, home);
  }
  return { next, rivals, alignmentOf };
}
