import { plural } from '../../base/text.ts';
import type { SourceLanguage } from '../parse/parse.ts';
import type { FileAnalysis } from './analyse.ts';
import { type FocusHits, type FocusTerm, isHit, relevanceAmong } from './focus.ts';
import { centralityOf } from './graph.ts';
import { MARK_NAMES, MARKS, type MarkCounts, scoreMarks } from './marks.ts';
import { isPeripheral } from './select.ts';
import type { SurveyedFile } from './survey-schema.ts';

export interface Candidate {
  path: string;
  language: SourceLanguage;
  lines: number;
  analysis: FileAnalysis;
  /** The names that it calls or mentions. */
  uses: string[];
  hits: FocusHits;
  /** The hits in each of `analysis.handlers`. */
  handlerHits: FocusHits[];
}

/** The most referred-to file gains this share of its score. Kept low, since loggers are referred to most of all. */
const CENTRALITY_GAIN = 0.25;
/** The file that meets the focus best gains this many times its score. */
const FOCUS_GAIN = 8;
/** And this much besides, so that it shows up even without a mark. */
const FOCUS_BONUS = 60;
const HANDLER_FOCUS_GAIN = 4;
const PERIPHERAL_FACTOR = 0.5;

/** Every candidate, best first. */
export function rank(candidates: readonly Candidate[], terms: readonly FocusTerm[]): SurveyedFile[] {
  const relevance = relevanceAmong(candidates.map(({ hits }) => hits));
  const ownScore = ({ path, analysis, hits }: Candidate) => {
    const marks = scoreMarks(analysis.counts);
    // Squaring keeps a large file that mentions the focus in passing below a small one that is about it.
    const focus = relevance(hits) ** 2 * (FOCUS_GAIN * marks + FOCUS_BONUS);
    return (marks + focus) * (isPeripheral(path) ? PERIPHERAL_FACTOR : 1);
  };
  const graph = centralityOf(
    candidates.map((each) => ({ defines: each.analysis.defines, uses: each.uses, weight: ownScore(each) ** 2 })),
  );

  const files = candidates.map((candidate, index): SurveyedFile => {
    const { path, language, lines, analysis, hits, handlerHits } = candidate;
    const { centrality = 0, referrers = 0 } = graph[index] ?? {};
    const words = terms.filter((_, term) => isHit(hits[term])).map(({ word }) => word);
    const handlers = analysis.handlers
      .map(({ handler, score }, at) => ({
        handler,
        score: score * (1 + HANDLER_FOCUS_GAIN * relevance(handlerHits[at] ?? [])),
      }))
      .sort((a, b) => b.score - a.score);
    return {
      path,
      language,
      lines,
      score: Number((ownScore(candidate) * (1 + CENTRALITY_GAIN * centrality)).toFixed(1)),
      reasons: [
        ...(words.length > 0 ? [`mentions ${words.join(' and ')}`] : []),
        ...markReasons(analysis.counts),
        ...(referrers > 0 ? [`used by ${plural(referrers, 'file')}`] : []),
      ],
      state: analysis.state,
      handlers: handlers.map(({ handler }) => handler),
      omitted: { state: 0, handlers: 0 },
    };
  });
  return files.sort((a, b) => b.score - a.score);
}

function markReasons(counts: MarkCounts): string[] {
  return MARK_NAMES.filter((name) => counts[name] > 0).map((name) => {
    const mark = MARKS[name];
    return plural(counts[name], mark.noun) + ('after' in mark ? ` ${mark.after}` : '');
  });
}
