import type { Element } from 'hast';
import { h } from 'hastscript';
import { clip, percent, plural } from '../tools/base/text.ts';
import { CHECKS } from '../tools/gate/gate-schema.ts';
import { chart, type Series } from './chart.ts';
import { codeBlock, folded, pageLink, pageOnly } from './document.ts';
import { diffBlock } from './highlight.ts';
import type { RunResult } from './run-schema.ts';
import { dollars } from './words.ts';
import { writeReport } from './write.ts';

const DIFF_LENGTH = 40_000;
const PAGE = 'revisions';

export function revisionBlocks({ revisions, kept, usage }: RunResult): Element[] {
  if (revisions.length === 0) return [];
  const scores: Series[] = [
    ['events matched', 'operator', ({ events, matched = 0 }) => (events ? matched / events : null)],
    ['actions that conform', 'keyword', ({ scores }) => scores.conformance],
    ['checks passed', 'good', ({ gatePassed }) => gatePassed && gatePassed / CHECKS.length],
  ];
  const unit = usage.dollars ? 'dollars' : 'tokens';
  const format = usage.dollars ? dollars : new Intl.NumberFormat('en', { notation: 'compact' }).format;
  const charts = [
    chart('Scores', revisions, scores, 1, percent),
    chart('Spent', revisions, [[unit, 'warn', (revision) => revision[unit]]], usage[unit] ?? 0, format),
  ];
  const text = `Of ${plural(revisions.length, 'revision')}, number ${kept} is kept. `;
  return [h('p', text, pageLink(PAGE, 'What each one changed, and why')), pageOnly(h('.beside', charts))];
}

/** The diffs are long, and few readers want them. */
export async function writeRevisions({ revisions, kept }: RunResult, folder: string, title: string): Promise<void> {
  if (revisions.length === 0) return;
  const details = revisions.map(({ number, turn, events, matched = 0, promptedBy, diff }) =>
    folded(
      `Revision ${number}${number === kept ? ' (kept)' : ''}, turn ${turn}: ${events ? `${plural(events - matched, 'mismatch', 'mismatches')} in ${plural(events, 'event')}` : 'not checked against traces'}`,
      promptedBy && [h('p', 'What prompted it:'), codeBlock(promptedBy)],
      diffBlock(clip(diff, DIFF_LENGTH)),
    ),
  );
  const back = h('p', pageLink('report', 'The report'), ' has the result, and what to do next.');
  await writeReport(folder, `${title}: revisions`, [back, details], PAGE);
}
