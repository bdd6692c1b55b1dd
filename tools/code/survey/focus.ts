import { sumOf, unique } from '../../base/collections.ts';
import { anyWord, wordsOf } from './words.ts';

export type FocusTerm = ReturnType<typeof focusTerms>[number];

/** How often each term of the focus occurs in a file's path, in the names that it defines, and anywhere in it. */
export type FocusHits = { path: number; names: number; text: number }[];

const STOP_WORD = anyWord(
  'a|an|the|and|or|of|in|on|to|for|with|by|its?|is|are|how|that|when|only|no|not|here|under|includ(ed|ing)',
);
const SUFFIX = /(?<=\p{L}{3}(\p{L}))(ations?|ions?|\1?(ing|ed)|i?es|e|s|y)$/u;
const MIN_ABBREVIATION = 4;

const PLACE_WEIGHTS = { path: 0.4, names: 0.3, text: 0.3 };
/** The number of hits that earns half of a place's weight. */
const HALF_HITS = { path: 0.25, names: 1, text: 10 };

/**
 * A term matches at the start of a word, in any inflection, and across words: `spinlocks` finds `SpinLock`.
 * Paths abbreviate, so there its beginning is enough: it also finds `spin.rs`.
 */
export function focusTerms(focus: string) {
  const words = unique(wordsOf(focus).split(' ')).filter((word) => word !== '' && !STOP_WORD.test(word));
  return words.map((word) => {
    const stem = word.replace(SUFFIX, '');
    const spaced = [...stem].join(' ?');
    const beginnings = [...word].map((_, at) => `${word.slice(0, at)}\\b`).slice(MIN_ABBREVIATION);
    const atWordStart = (...forms: string[]) => new RegExp(`(?<![a-z])(${forms.join('|')})`, 'g');
    return { word, stem, pattern: atWordStart(spaced), inPath: atWordStart(spaced, ...beginnings) };
  });
}

/** Whether the focus spells out a file's path, or the end of it. */
export function namedBy(focus: string): (path: string) => boolean {
  const names = focus.match(/[\p{L}\d_-][\p{L}\d_./-]*\.\w+/gu) ?? [];
  return (path) => names.some((name) => `/${path}`.endsWith(`/${name}`));
}

export function focusHits(terms: readonly FocusTerm[], path: string, names: string[], text: string): FocusHits {
  if (terms.length === 0) return [];
  const places = { path: wordsOf(path), names: wordsOf(names.join(' ')), text: wordsOf(text) };
  const count = (words: string, pattern: RegExp) => words.match(pattern)?.length ?? 0;
  return terms.map(({ pattern, inPath }) => ({
    path: count(places.path, inPath),
    names: count(places.names, pattern),
    text: count(places.text, pattern),
  }));
}

/** Makes a measure of how well hits meet the focus, which is 1 for the best of `files`. A rare term counts for more. */
export function relevanceAmong(files: readonly FocusHits[]): (hits: FocusHits) => number {
  const rarities = (files[0] ?? []).map((_, term) => {
    const holders = files.filter((hits) => isHit(hits[term])).length;
    return Math.log(1 + files.length / Math.max(1, holders));
  });
  const weigh = (hits: FocusHits) => hits.reduce((sum, hit, term) => sum + (rarities[term] ?? 0) * strengthOf(hit), 0);
  const best = files.reduce((max, hits) => Math.max(max, weigh(hits)), 0);
  return (hits) => (best === 0 ? 0 : weigh(hits) / best);
}

export function isHit(hit: FocusHits[number] | undefined): boolean {
  return hit !== undefined && hit.path + hit.text > 0;
}

function strengthOf(hit: FocusHits[number]): number {
  return sumOf(['path', 'names', 'text'] as const, (at) => (PLACE_WEIGHTS[at] * hit[at]) / (hit[at] + HALF_HITS[at]));
}
