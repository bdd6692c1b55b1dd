import { basename, join } from 'node:path';
import type { Element } from 'hast';
import { type Child, h } from 'hastscript';
import { columns, plural } from '../tools/base/text.ts';
import type { BatchSummary, TaskRow } from './batch-schema.ts';
import { banner, type Headline, list, nextSection, pageLink, section, strong, type Tone, table } from './document.ts';
import { afterBatch, renderNext } from './next.ts';
import { accountOf, authorOf, confirmation } from './run-findings.ts';
import { dollars, duration, rounded, rowsOf, score, sentences } from './words.ts';
import { writeReport } from './write.ts';

const TONES: Record<TaskRow['outcome'], Tone> = {
  violation: 'bad',
  failed: 'bad',
  incomplete: 'warn',
  pending: 'plain',
  bounded: 'plain',
  validated: 'good',
};

/** Every finding with its task, those that the real code was seen to do first. */
function findingsOf({ tasks }: BatchSummary) {
  const findings = tasks.flatMap((task) => task.findings.map((finding) => ({ task, ...finding })));
  return findings.sort((a, b) => Number(b.confirmed) - Number(a.confirmed));
}

/** The night in a few sentences. */
function batchInWords(summary: BatchSummary): Headline {
  const { tasks, counts, usage, budget, stopped, ended } = summary;
  const findings = findingsOf(summary);
  const confirmed = findings.filter(({ confirmed }) => confirmed).length;
  const tally = Object.entries(counts).flatMap(([outcome, count]) => (count > 0 ? `${count} ${outcome}` : []));
  const limit = budget.dollars === undefined ? '' : ` of ${dollars(budget.dollars)}`;
  const text = sentences(
    `Of ${plural(tasks.length, 'task')}: ${tally.join(', ')}.`,
    `Spent: ${plural(usage.turns, 'turn')}, ${plural(usage.tokens, 'token')}, ${dollars(usage.dollars)}${limit}.`,
    stopped && `It stopped early: ${stopped.reason.replace(/\.$/, '')}.`,
    !ended && 'The batch is still running, or was killed.',
  );
  if (findings.length > 0) {
    const title = `${plural(findings.length, 'finding')}, ${confirmed} confirmed`;
    return { title, tone: confirmed > 0 ? 'bad' : 'warn', text };
  }
  return counts.validated === tasks.length
    ? { title: 'All validated, no findings', tone: 'good', text }
    : {
        title: tasks.every(({ finished }) => finished) && counts.bounded > 0 ? 'No findings' : 'No findings so far',
        tone: 'warn',
        text,
      };
}

const linkTo = ({ name, reported }: TaskRow) =>
  reported ? pageLink(`${encodeURIComponent(name)}/report`, name) : name;

function findingBlocks({ task, ...finding }: ReturnType<typeof findingsOf>[number]): Element[] {
  const seen = finding.confirmed ? 'The real code was seen to do it.' : 'Only the spec has been seen to do it.';
  return [
    h('h3', `${task.name}: ${finding.invariant} is violated`),
    h('p', confirmation(finding.confirmed), ` ${seen} ${authorOf(finding)} The steps are in `, linkTo(task), '.'),
    ...accountOf(finding.explanation),
  ];
}

/** Writes the morning page. */
export function writeBatchReports(summary: BatchSummary, out = summary.folder): Promise<void> {
  const { tasks, manifest } = summary;
  const open = tasks.filter(({ outcome, reason }) => reason && (outcome === 'failed' || outcome === 'incomplete'));
  const rows = rowsOf<TaskRow, Child>(tasks, {
    Task: linkTo,
    Outcome: ({ outcome }) => strong(outcome, TONES[outcome]),
    Conformance: ({ scores }) => score(scores?.conformance),
    Tier: ({ tier, mutants }) => tier && `${tier}${mutants ? `, caught ${mutants.caught} of ${mutants.tried}` : ''}`,
    Turns: ({ usage }) => usage?.turns,
    Cost: ({ usage }) => usage && dollars(usage.dollars),
    Time: ({ usage }) => usage && duration(usage.seconds),
    Repository: ({ repository }) => repository,
  });
  return writeReport(out, `Batch ${basename(manifest)}`, [
    banner(batchInWords(summary)),
    nextSection(afterBatch(summary)),
    section('Findings', findingsOf(summary).flatMap(findingBlocks)),
    section('Tasks', table(rows)),
    section('Without a verdict', list(open.map((task) => [linkTo(task), `: ${rounded(task.reason ?? '')}`]))),
  ]);
}

export function renderBatch(summary: BatchSummary): string {
  const { title, text } = batchInWords(summary);
  const findings = findingsOf(summary).map(
    ({ task, invariant, confirmed }) =>
      `${task.name}: ${invariant} is violated (${confirmed ? 'confirmed' : 'unconfirmed'})`,
  );
  const rows = rowsOf(summary.tasks, {
    Task: ({ name }) => name,
    Outcome: ({ outcome }) => outcome,
    Cost: ({ usage }) => (usage ? dollars(usage.dollars) : ''),
    Reason: ({ reason }) => rounded(reason?.split('\n')[0] ?? ''),
  });
  const places = [`Report:  ${join(summary.folder, 'report.html')}`, ...renderNext(afterBatch(summary))];
  return [columns(rows), [`${title}. ${text}`, ...findings].join('\n'), places.join('\n')].join('\n\n');
}
