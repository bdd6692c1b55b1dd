import { unique } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import type { SourceLanguage } from '../parse/parse.ts';
import { analyseFile } from './analyse.ts';
import { type FocusTerm, focusHits, isHit, relevanceAmong } from './focus.ts';
import { centralityOf } from './graph.ts';
import { MARK_NAMES, MARKS, type MarkCounts, scoreMarks } from './marks.ts';
import { isPeripheral } from './select.ts';
import type { SurveyedFile } from './survey-schema.ts';

/** Names that are likely types: capitalised, or ending in `_t`. */
const TYPE_NAME = /\b([A-Z]\w*[a-z]\w*|\w+_t)\b/g;
/** The most referred-to file gains this share of its score. Kept low, since loggers are referred to most of all. */
const CENTRALITY_GAIN = 0.25;
/** The file that meets the focus best gains this many times its score. */
const FOCUS_GAIN = 8;
/** And this much besides, so that it shows up even without a mark. */
const FOCUS_BONUS = 60;
const HANDLER_FOCUS_GAIN = 4;
const PERIPHERAL_FACTOR = 0.5;

export type Candidate = ReturnType<typeof candidateOf>;

/** All that ranking needs of a file, so that its text need not be kept. */
export function candidateOf(path: string, language: SourceLanguage, text: string, terms: readonly FocusTerm[]) {
  const analysis = analyseFile(language, text);
  const lines = text.trimEnd().split('\n');
  const handlers = analysis.handlers.map(({ handler, score }) => {
    const code = lines.slice(handler.startLine - 1, handler.endLine).join('\n');
    return { handler, score, hits: focusHits(terms, '', [handler.name], code) };
  });
  const uses = unique([...analysis.callees, ...(text.match(TYPE_NAME) ?? [])]);
  const hits = focusHits(terms, path, analysis.defines, text);
  return { ...analysis, path, language, lines: lines.length, handlers, uses, hits };
}

/** Every candidate, best first. A file that `isNamed` leads all that are not. */
export function rankFiles(
  candidates: readonly Candidate[],
  terms: readonly FocusTerm[],
  isNamed: (path: string) => boolean,
): SurveyedFile[] {
  const relevance = relevanceAmong(candidates.map(({ hits }) => hits));
  const ownScore = ({ path, counts, hits }: Candidate) => {
    const marks = scoreMarks(counts);
    // Squaring keeps a large file that mentions the focus in passing below a small one that is about it.
    const focus = relevance(hits) ** 2 * (FOCUS_GAIN * marks + FOCUS_BONUS);
    return (marks + focus) * (isPeripheral(path) ? PERIPHERAL_FACTOR : 1);
  };
  const worth = ({ score, hits }: Candidate['handlers'][number]) => score * (1 + HANDLER_FOCUS_GAIN * relevance(hits));
  const graph = centralityOf(candidates.map((each) => ({ ...each, weight: ownScore(each) ** 2 })));

  const files = candidates.map((candidate, index): SurveyedFile => {
    const { path, language, lines, counts, state, hits } = candidate;
    const { centrality = 0, referrers = 0 } = graph[index] ?? {};
    const score = Number((ownScore(candidate) * (1 + CENTRALITY_GAIN * centrality)).toFixed(1));
    const words = terms.filter((_, term) => isHit(hits[term])).map(({ word }) => word);
    const reasons = markReasons(counts);
    if (words.length > 0) reasons.unshift(`mentions ${words.join(' and ')}`);
    if (referrers > 0) reasons.push(`used by ${plural(referrers, 'file')}`);
    const handlers = candidate.handlers.toSorted((a, b) => worth(b) - worth(a)).map(({ handler }) => handler);
    return { path, language, lines, score, reasons, state, handlers, omitted: { state: 0, handlers: 0 } };
  });
  const best = files.reduce((most, { score }) => Math.max(most, score), 0);
  for (const file of files.filter(({ path }) => isNamed(path))) {
    file.score = Math.floor(file.score + best) + 1;
    file.reasons.unshift('the focus names it');
  }
  return files.sort((a, b) => b.score - a.score);
}

function markReasons(counts: MarkCounts): string[] {
  return MARK_NAMES.filter((name) => counts[name] > 0).map((name) => {
    const mark = MARKS[name];
    return plural(counts[name], mark.noun) + ('after' in mark ? ` ${mark.after}` : '');
  });
}
