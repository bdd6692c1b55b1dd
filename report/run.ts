import { basename, relative } from 'node:path';
import type { Element } from 'hast';
import { h } from 'hastscript';
import { plural } from '../tools/base/text.ts';
import { CHECKS, type CheckName, type CodeMutants, effectInWords } from '../tools/gate/gate-schema.ts';
import type { Tier } from '../tools/grade/grade-schema.ts';
import type { BatchSummary } from './batch-schema.ts';
import { backToBatch, banner, code, codeBlock, folded, list, nextSection, section, strong, table } from './document.ts';
import { tlaBlock } from './highlight.ts';
import { afterRun } from './next.ts';
import { actionBlocks } from './run-actions.ts';
import { findingBlocks, writeCounterexample } from './run-findings.ts';
import { glanceBlocks } from './run-glance.ts';
import { limitBlocks } from './run-limits.ts';
import { revisionBlocks, writeRevisions } from './run-revisions.ts';
import type { RunResult } from './run-schema.ts';
import { outcomeInWords, score, sentences, spending } from './words.ts';
import { writeReport } from './write.ts';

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

/** In place of the gate's rows, what the other tools last said of the kept revision. */
function standingBlocks({ revisions, kept }: RunResult, lastReport: string | undefined): Element[] {
  const revision = revisions.find(({ number }) => number === kept);
  if (!revision) return [];
  const { scores, checked, events, matched = 0, actions = {} } = revision;
  const failing = Object.entries(actions).filter(([, lines]) => lines.matched < lines.events);
  const standing = sentences(
    'The gate was not asked about this revision.',
    scores.syntax === 0 && 'It is not valid TLA+.',
    scores.syntax !== 0 && checked === false && 'The model checker finds a fault in it.',
    events
      ? `It matches ${matched.toLocaleString('en-US')} of ${plural(events, 'event')}.`
      : 'It was not compared with the code.',
  );
  return [
    h('p', standing),
    ...list(
      failing.map(([name, lines]) => [
        code(name),
        ` fails at ${lines.events - lines.matched} of ${plural(lines.events, 'event')}`,
      ]),
    ),
    ...(lastReport ? [h('p', 'The last report on it:'), codeBlock(lastReport)] : []),
  ];
}

async function propertyBlock(property: RunResult['properties'][number]): Promise<Element> {
  const { name, statement, definition, holds, mutantsCaught } = property;
  const summary = `${name} ${holds ? `holds, and caught ${plural(mutantsCaught, 'mutant')}` : 'does not hold'}`;
  return folded(summary, statement && h('p', `You asked: ${statement}`), await tlaBlock(definition));
}

function survivorBlocks({ codeMutants }: RunResult): Element[] {
  const itemOf = (one: CodeMutants['survivors'][number]) => [
    code(`${one.file}:${one.line}`),
    ` ${one.change} (${one.reason ?? effectInWords(one)})`,
  ];
  const { survivors = [], waived = [] } = codeMutants ?? {};
  const excused =
    waived.length > 0
      ? [folded(`Not counted, for the reasons given (${waived.length})`, list(waived.map(itemOf)))]
      : [];
  return [...list(survivors.map(itemOf)), ...excused];
}

function originOf({ task, source }: RunResult): string {
  const commit = source?.commit ? ` at ${source.commit.slice(0, 12)}` : '';
  return `${source?.origin ?? task.repository}${commit}${source?.dirty ? ', with uncommitted changes' : ''}`;
}

function aboutBlocks(result: RunResult): Element[] {
  const { task, usage, versions } = result;
  const model = task.model.startsWith('replay/')
    ? `recorded turns (${basename(task.model)}); every tool ran again`
    : task.model;
  return list([
    `Code: ${originOf(result)}`,
    ...(task.exclude.length > 0 ? [`Left out: ${task.exclude.join(', ')}`] : []),
    `Model: ${model}`,
    `Spent: ${spending(usage)}`,
    ...(result.priceNote ? [result.priceNote] : []),
    `Versions: tlafit ${versions.tlafit}, TLC ${versions.tlc ?? 'not found'}, prompts ${versions.prompts.slice(0, 12)}`,
  ]);
}

/** What a run's page shows that its result does not hold. */
export interface Surroundings {
  /** The batch that the run is a task of. */
  batch?: BatchSummary;
  /** What a tool last said of the kept revision. */
  lastReport?: string;
}

/** Writes a run's reports: first what was found and how far to trust it, then the evidence. */
export async function writeRunReports(result: RunResult, out: string, { batch, lastReport }: Surroundings = {}) {
  const { task, findings, loosenings, actions, gate, folder } = result;
  const focus = task.focus?.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  const title = batch ? [basename(folder), focus].filter(Boolean).join(': ') : (focus ?? basename(task.repository));
  const scope = h('p', 'Only the probed code was compared, and only on the paths that the driver reached.');
  const wasAsked = CHECKS.some((name) => gate[name].reached);
  await writeReport(out, title, [
    batch ? backToBatch(relative(out, batch.folder)) : [],
    [banner(outcomeInWords(result)), ...glanceBlocks(result)],
    section(
      'Findings',
      ...(await Promise.all(findings.map((one, index) => findingBlocks(one, originOf(result), index === 0)))),
    ),
    section('Where the spec stands', wasAsked ? [] : standingBlocks(result, lastReport)),
    nextSection(afterRun(result, batch)),
    section('Changes to the code that the spec did not notice', survivorBlocks(result)),
    section('What was not checked', actions.length > 0 ? [scope, ...limitBlocks(loosenings)] : []),
    section('The gate', wasAsked ? gateBlocks(result) : []),
    section('Actions', await actionBlocks(result)),
    section('Properties', await Promise.all(result.properties.map(propertyBlock))),
    section('Revisions', revisionBlocks(result)),
    section('About this run', aboutBlocks(result)),
  ]);
  await writeRevisions(result, out, title);
  for (const finding of findings) await writeCounterexample(finding, out);
}
