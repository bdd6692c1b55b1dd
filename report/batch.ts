import { basename } from 'node:path';
import { plural, shellWord } from '../tools/base/text.ts';
import type { BatchSummary, TaskRow } from './batch-schema.ts';
import { type Block, type Document, type Inline, section, type Text, type Tone } from './document.ts';
import { dollars, duration, score } from './words.ts';

const TONES: Record<TaskRow['outcome'], Tone> = {
  violation: 'bad',
  failed: 'bad',
  incomplete: 'warn',
  pending: 'plain',
  validated: 'good',
};

/** Every finding with its task, those that the real code was seen to do first. */
export function findingsOf({ tasks }: BatchSummary) {
  const findings = tasks.flatMap((task) => task.findings.map((finding) => ({ task, ...finding })));
  return findings.sort((a, b) => Number(b.confirmed) - Number(a.confirmed));
}

/** The night in a few sentences. */
export function batchInWords(summary: BatchSummary): { title: string; tone: Tone; text: string } {
  const { tasks, counts, usage, budget, stopped, ended } = summary;
  const findings = findingsOf(summary);
  const confirmed = findings.filter(({ confirmed }) => confirmed).length;
  const tally = Object.entries(counts).flatMap(([outcome, count]) => (count > 0 ? `${count} ${outcome}` : []));
  const limit = budget.dollars === undefined ? '' : ` of ${dollars(budget.dollars)}`;
  const sentences = [
    `Of ${plural(tasks.length, 'task')}: ${tally.join(', ')}.`,
    `Spent: ${plural(usage.turns, 'turn')}, ${plural(usage.tokens, 'token')}, ${dollars(usage.dollars)}${limit}.`,
    stopped && `It stopped early: ${stopped.reason.replace(/\.$/, '')}.`,
    !ended && 'The batch is still running, or was killed.',
  ];
  const text = sentences.filter(Boolean).join(' ');
  if (findings.length > 0) {
    return {
      title: `${plural(findings.length, 'finding')}, ${confirmed} confirmed`,
      tone: confirmed > 0 ? 'bad' : 'warn',
      text,
    };
  }
  return counts.validated === tasks.length
    ? { title: 'All validated, no findings', tone: 'good', text }
    : { title: 'No findings so far', tone: 'warn', text };
}

function linkTo({ name, reported }: TaskRow): Inline {
  return reported ? { link: name, href: `${encodeURIComponent(name)}/report.html` } : name;
}

function findingBlocks(finding: ReturnType<typeof findingsOf>[number]): Block[] {
  const { task, invariant, confirmed, suppliedBy, statement, explanation } = finding;
  const standing: Inline[] = confirmed
    ? [{ strong: 'Confirmed.', tone: 'bad' }, ' The real code was seen to do it.']
    : [{ strong: 'Unconfirmed.', tone: 'warn' }, ' Only the spec has been seen to do it.'];
  const author =
    suppliedBy === 'user'
      ? `You asked for it${statement ? `: "${statement}"` : '.'}`
      : "The spec's author chose the property.";
  return [
    { heading: `${task.name}: ${invariant} is violated`, level: 3 },
    { paragraph: [...standing, ` ${author} The steps are in `, linkTo(task), '.'] },
    ...(explanation ? [{ paragraph: [{ strong: "The model's account, unchecked:" }, ` ${explanation}`] }] : []),
  ];
}

function taskCells(task: TaskRow): Text[] {
  const { outcome, repository, scores, tier, usage } = task;
  const spent = usage ? [String(usage.turns), dollars(usage.dollars), duration(usage.seconds)] : ['', '', ''];
  return [
    linkTo(task),
    { strong: outcome, tone: TONES[outcome] },
    score(scores?.conformance),
    tier ?? '',
    ...spent,
    repository,
  ];
}

/** The morning page. */
export function batchDocument(summary: BatchSummary): Document {
  const { title, tone, text } = batchInWords(summary);
  const open = summary.tasks.filter(
    ({ outcome, reason }) => reason && (outcome === 'failed' || outcome === 'incomplete'),
  );
  const again = `tlafit batch ${shellWord(summary.manifest)} --out ${shellWord(summary.folder)}`;
  const header = ['Task', 'Outcome', 'Conformance', 'Tier', 'Turns', 'Cost', 'Time', 'Repository'];
  return {
    title: `Batch ${basename(summary.manifest)}`,
    blocks: [
      { banner: title, tone, text },
      ...section('Findings', findingsOf(summary).flatMap(findingBlocks)),
      ...section('Tasks', [{ header, table: summary.tasks.map(taskCells) }]),
      ...section('Without a verdict', [
        ...(open.length > 0 ? [{ list: open.map((task) => [linkTo(task), `: ${task.reason}`]) }] : []),
        ...(summary.tasks.every(({ finished }) => finished)
          ? []
          : [{ paragraph: ['To go on with what is unfinished: ', { code: again }] }]),
      ]),
    ],
  };
}
