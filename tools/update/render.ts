import { indent, inLines, inParagraphs } from '../base/text.ts';
import { renderDiagnosis } from '../gate/render.ts';
import type { UpdateReport } from './update-schema.ts';

const listOf = (title: string, items: string[]) =>
  items.length > 0 && inLines(title, ...items.map((item) => indent(item)));

export function renderUpdate(report: UpdateReport): string {
  const { weakenings, summary, account, followed, ambiguous, diff, verify, run, outcome } = report;
  const isMended = outcome === 'updated' || outcome === 'unchanged';
  return inParagraphs(
    listOf('Review these first. The folder may now check less than it did:', weakenings),
    listOf(
      'Followed:',
      followed.map(({ from, to }) => `${from} → ${to}`),
    ),
    ...ambiguous.map(({ subject, candidates }) => listOf(`${subject} may have become:`, candidates)),
    !isMended && !run && verify?.diagnosis && renderDiagnosis(verify.diagnosis),
    diff.trimEnd(),
    account && `The model says: ${account}`,
    summary,
  );
}
