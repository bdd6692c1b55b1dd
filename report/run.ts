import { basename } from 'node:path';
import type { Element } from 'hast';
import { type Child, h } from 'hastscript';
import { clip, percent, plural } from '../tools/base/text.ts';
import { type ActionRow, CHECKS, type CheckName, type CodeMutants } from '../tools/gate/gate-schema.ts';
import type { Tier } from '../tools/grade/grade-schema.ts';
import { chart, type Series } from './chart.ts';
import { banner, code, codeBlock, folded, list, pageOnly, section, strong, table } from './document.ts';
import { diffBlock, tlaBlock } from './highlight.ts';
import { counterexampleBlocks, findingBlocks, writeCounterexample } from './run-findings.ts';
import { limitBlocks } from './run-limits.ts';
import type { RunResult } from './run-schema.ts';
import { dollars, outcomeInWords, rowsOf, score, spending } from './words.ts';
import { writeReport } from './write.ts';

const DIFF_LENGTH = 40_000;

const QUESTIONS: Record<CheckName, string> = {
  syntax: 'Is it valid TLA+?',
  runtime: 'Can the model checker run all of it?',
  sameModel: 'Is the model that was searched the one compared with the code?',
  conformance: 'Does it allow what the code did?',
  coverage: 'Did the code take every action and branch?',
  strictness: 'Does it reject falsified traces and changed code?',
  tightness: 'Does it forbid what the code refused?',
  invariants: 'Do its properties hold, and say something?',
};

const TIER_MEANINGS: Record<Tier, string> = {
  bronze: 'it does not parse',
  silver: 'it parses, but the search fails, finds a violation or does not finish',
  gold: 'the search finishes and finds nothing',
  diamond: 'the search finds nothing, and would have noticed a broken spec',
};

const SPEC_IN_WORDS =
  "A spec is a precise model of the code's rules, written in TLA+. A model checker tries every order of its steps, and recorded runs of the code show whether it is the right model.";

function gateBlocks({ gate, scores, tier, mutants, unprotectedGuards }: RunResult): Element[] {
  const rows = CHECKS.map((name) => {
    const { passed, reached, evidence } = gate[name];
    const result = reached ? strong(passed ? 'pass' : 'fail', passed ? 'good' : 'bad') : '–';
    return [result, [strong(QUESTIONS[name]), ' ', code(name), `\n${evidence}`]];
  });
  const guards = unprotectedGuards.map(({ action, line, text }) => [code(action), `, line ${line}: `, code(text)]);
  const figures = Object.entries(scores).map(([name, share]) => `${name} ${score(share)}`);
  return [
    table([['Result', 'Check and evidence'], ...rows]),
    h(
      'p',
      `Scores: ${figures.join(', ')}. Tier: ${tier ? `${tier} (${TIER_MEANINGS[tier]})` : 'not measured'}.`,
      mutants && ` The properties caught ${mutants.caught} of ${plural(mutants.tried, 'small change')} to the spec.`,
    ),
    ...(guards.length > 0 ? [folded(`Guards that no property was seen to need (${guards.length})`, list(guards))] : []),
  ];
}

async function actionBlocks(actions: ActionRow[]): Promise<Element[]> {
  const outOf = (part?: number, whole?: number) => (whole ? `${part} of ${whole}` : '–');
  const rows = rowsOf<ActionRow, Child>(actions, {
    Action: ({ name }) => code(name),
    Events: ({ events }) => events,
    Matched: ({ events, matched }) => (matched < events ? strong(String(matched), 'bad') : matched),
    'Refusals checked': ({ refusals }) => refusals,
    'Corruptions rejected': ({ strictness }) => outOf(strictness?.rejected, strictness?.tried),
    'Mutants caught': ({ mutants }) => outOf(mutants?.caught, mutants?.tried),
  });
  return actions.length > 0 ? [table(rows), ...(await Promise.all(actions.map(actionBesideCode)))] : [];
}

async function actionBesideCode({ name, tla, line, code }: ActionRow): Promise<Element> {
  const spec = h('figure', h('figcaption', `The spec, line ${line}`), await tlaBlock(tla));
  const listings = code.map(({ file, line, text }) => h('figure', h('figcaption', `${file}:${line}`), h('pre', text)));
  return pageOnly(folded(`${name} beside its code`, h('.beside', spec, h('div', listings))));
}

async function propertyBlock(property: RunResult['properties'][number]): Promise<Element> {
  const { name, statement, definition, holds, mutantsCaught } = property;
  const summary = `${name} ${holds ? `holds, and caught ${plural(mutantsCaught, 'mutant')}` : 'does not hold'}`;
  return folded(summary, statement && h('p', `You asked: ${statement}`), await tlaBlock(definition));
}

function survivorBlocks({ codeMutants }: RunResult): Element[] {
  const itemOf = ({ file, line, change, reason }: CodeMutants['survivors'][number]) => [
    code(`${file}:${line}`),
    ` ${change}`,
    reason && ` (${reason})`,
  ];
  const { survivors = [], waived = [] } = codeMutants ?? {};
  const excused =
    waived.length > 0
      ? [folded(`Not counted, for the reasons given (${waived.length})`, list(waived.map(itemOf)))]
      : [];
  return [...list(survivors.map(itemOf)), ...excused];
}

function revisionBlocks({ revisions, kept, usage }: RunResult): Element[] {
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
  const details = revisions.map(({ number, turn, events, matched = 0, promptedBy, diff }) =>
    folded(
      `Revision ${number}${number === kept ? ' (kept)' : ''}, turn ${turn}: ${events ? `${plural(events - matched, 'mismatch', 'mismatches')} in ${plural(events, 'event')}` : 'not checked against traces'}`,
      promptedBy && [h('p', 'What prompted it:'), codeBlock(promptedBy)],
      diffBlock(clip(diff, DIFF_LENGTH)),
    ),
  );
  return [pageOnly(h('.beside', charts)), ...details];
}

function aboutBlocks({ task, source, usage, versions }: RunResult): Element[] {
  const commit = source?.commit ? ` at ${source.commit.slice(0, 12)}` : '';
  const model = task.model.startsWith('replay/')
    ? `recorded turns (${basename(task.model)}); every tool ran again`
    : task.model;
  return list([
    `Code: ${source?.origin ?? task.repository}${commit}${source?.dirty ? ', with uncommitted changes' : ''}`,
    ...(task.exclude.length > 0 ? [`Left out: ${task.exclude.join(', ')}`] : []),
    `Model: ${model}`,
    `Spent: ${spending(usage)}`,
    `Versions: tlafit ${versions.tlafit}, TLC ${versions.tlc ?? 'not found'}, prompts ${versions.prompts.slice(0, 12)}`,
  ]);
}

/** Writes a run's reports: first what was found and how far to trust it, then the evidence. */
export async function writeRunReports(result: RunResult, folder: string): Promise<void> {
  const { task, findings, loosenings, actions } = result;
  const title = task.focus?.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()) ?? basename(task.repository);
  const scope = h('p', 'Only the probed code was compared, and only on the paths that the driver reached.');
  await writeReport(folder, title, [
    banner(outcomeInWords(result)),
    h('p', SPEC_IN_WORDS),
    section('Findings', ...(await Promise.all(findings.map(findingBlocks)))),
    section('Changes to the code that the spec did not notice', survivorBlocks(result)),
    section('What was not checked', actions.length > 0 ? [scope, ...limitBlocks(loosenings)] : []),
    section('The gate', gateBlocks(result)),
    section('Actions', await actionBlocks(actions)),
    section('Properties', await Promise.all(result.properties.map(propertyBlock))),
    section('Revisions', revisionBlocks(result)),
    section('Counterexamples', findings.flatMap(counterexampleBlocks)),
    section('About this run', aboutBlocks(result)),
  ]);
  for (const finding of findings) await writeCounterexample(finding, folder);
}
