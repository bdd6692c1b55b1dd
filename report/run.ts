import { basename } from 'node:path';
import { h } from 'hastscript';
import { clip, percent, plural } from '../tools/base/text.ts';
import { type ActionRow, CHECKS, type CheckName } from '../tools/gate/gate-schema.ts';
import type { Tier } from '../tools/grade/grade-schema.ts';
import { chart } from './chart.ts';
import { type Block, type Document, section, type Text } from './document.ts';
import { highlight, tlaListing } from './highlight.ts';
import { counterexampleBlocks, findingBlocks } from './run-findings.ts';
import { limitBlocks } from './run-limits.ts';
import type { RunResult } from './run-schema.ts';
import { dollars, outcomeInWords, score, spending } from './words.ts';

const DIFF_LENGTH = 40_000;

const QUESTIONS: Record<CheckName, string> = {
  syntax: 'Is it valid TLA+?',
  runtime: 'Can the model checker run all of it?',
  sameModel: 'Is the model that was searched the one compared with the code?',
  conformance: 'Does it allow what the code did?',
  coverage: 'Did the code take every action?',
  strictness: 'Does it reject falsified traces?',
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

function gateBlocks({ gate, scores, tier }: RunResult): Block[] {
  const table = CHECKS.map((name): Text[] => {
    const { passed, reached, evidence } = gate[name];
    const result: Text = reached ? { strong: passed ? 'pass' : 'fail', tone: passed ? 'good' : 'bad' } : '–';
    return [result, [{ strong: QUESTIONS[name] }, ' ', { code: name }, `\n${evidence}`]];
  });
  const figures = Object.entries(scores).map(([name, share]) => `${name} ${score(share)}`);
  return [
    { header: ['Result', 'Check and evidence'], table },
    {
      paragraph: `Scores: ${figures.join(', ')}. Tier: ${tier ? `${tier} (${TIER_MEANINGS[tier]})` : 'not measured'}.`,
    },
  ];
}

function actionTable(actions: ActionRow[]): Block {
  const outOf = (part?: number, whole?: number) => (whole ? `${part} of ${whole}` : '–');
  return {
    header: ['Action', 'Events', 'Matched', 'Refusals checked', 'Corruptions rejected', 'Mutants caught'],
    table: actions.map(({ name, events, matched, refusals, strictness, mutants }) => [
      { code: name },
      String(events),
      matched < events ? { strong: String(matched), tone: 'bad' } : String(matched),
      String(refusals),
      outOf(strictness?.rejected, strictness?.tried),
      outOf(mutants?.caught, mutants?.tried),
    ]),
  };
}

async function actionBesideCode({ name, tla, line, code }: ActionRow): Promise<Block> {
  const spec = h('figure', h('figcaption', `The spec, line ${line}`), await highlight(tla));
  const listings = code.map(({ file, line, text }) => h('figure', h('figcaption', `${file}:${line}`), h('pre', text)));
  return {
    html: h('details', h('summary', `${name} beside its code`), h('.beside', spec, h('div', listings))),
    otherwise: [],
  };
}

async function propertyBlock(property: RunResult['properties'][number]): Promise<Block> {
  const { name, statement, definition, holds, mutantsCaught } = property;
  return {
    summary: `${name} ${holds ? `holds, and caught ${plural(mutantsCaught, 'mutant')}` : 'does not hold'}`,
    folded: [...(statement ? [{ paragraph: `You asked: ${statement}` }] : []), await tlaListing(definition)],
  };
}

function revisionBlocks({ revisions, kept, usage }: RunResult): Block[] {
  if (revisions.length === 0) return [];
  type Revision = RunResult['revisions'][number];
  const series = (name: string, colour: string, of: (revision: Revision) => number | null | undefined) => ({
    name,
    colour,
    values: revisions.map(of),
  });
  const scores = [
    series('events matched', 'operator', ({ events, matched = 0 }) => (events ? matched / events : null)),
    series('actions that conform', 'keyword', ({ scores }) => scores.conformance),
    series('checks passed', 'good', ({ gatePassed }) => gatePassed && gatePassed / CHECKS.length),
  ];
  const spend = usage.dollars
    ? chart('Spent, by revision', [series('dollars', 'warn', (revision) => revision.dollars)], usage.dollars, dollars)
    : chart(
        'Spent, by revision',
        [series('tokens', 'warn', ({ tokens }) => tokens)],
        usage.tokens,
        new Intl.NumberFormat('en', { notation: 'compact' }).format,
      );
  const summaryOf = ({ number, turn, events, matched = 0 }: Revision) =>
    `Revision ${number}${number === kept ? ' (kept)' : ''}, turn ${turn}: ${events ? `${plural(events - matched, 'mismatch', 'mismatches')} in ${plural(events, 'event')}` : 'not checked against traces'}`;
  const details = revisions.map(
    (revision): Block => ({
      summary: summaryOf(revision),
      folded: [
        ...(revision.promptedBy ? [{ paragraph: 'What prompted it:' }, { listing: revision.promptedBy }] : []),
        { listing: clip(revision.diff, DIFF_LENGTH), language: 'diff' },
      ],
    }),
  );
  return [{ html: h('.beside', chart('Scores, by revision', scores, 1, percent), spend), otherwise: [] }, ...details];
}

function aboutBlocks({ task, source, usage, versions }: RunResult): Block[] {
  const commit = source?.commit ? ` at ${source.commit.slice(0, 12)}` : '';
  const model = task.model.startsWith('replay/')
    ? `recorded turns (${basename(task.model)}); every tool ran again`
    : task.model;
  const list = [
    `Code: ${source?.origin ?? task.repository}${commit}${source?.dirty ? ', with uncommitted changes' : ''}`,
    ...(task.exclude.length > 0 ? [`Left out: ${task.exclude.join(', ')}`] : []),
    `Model: ${model}`,
    `Spent: ${spending(usage)}`,
    `Versions: tlafit ${versions.tlafit}, TLC ${versions.tlc ?? 'not found'}, prompts ${versions.prompts.slice(0, 12)}`,
  ];
  return [{ list }];
}

/** A run's report: first what was found and how far to trust it, then the evidence. */
export async function runDocument(result: RunResult): Promise<Document> {
  const { task, findings, loosenings, actions } = result;
  const { title, tone, text } = outcomeInWords(result);
  const scope: Block = {
    paragraph: 'Only the probed code was compared, and only on the paths that the driver reached.',
  };
  return {
    title: task.focus?.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()) ?? basename(task.repository),
    blocks: [
      { banner: title, tone, text },
      { paragraph: SPEC_IN_WORDS },
      ...section('Findings', (await Promise.all(findings.map(findingBlocks))).flat()),
      ...section('What was not checked', actions.length > 0 ? [scope, ...limitBlocks(loosenings)] : []),
      ...section('The gate', gateBlocks(result)),
      ...section(
        'Actions',
        actions.length > 0 ? [actionTable(actions), ...(await Promise.all(actions.map(actionBesideCode)))] : [],
      ),
      ...section('Properties', await Promise.all(result.properties.map(propertyBlock))),
      ...section('Revisions', revisionBlocks(result)),
      ...section('Counterexamples', findings.flatMap(counterexampleBlocks)),
      ...section('About this run', aboutBlocks(result)),
    ],
  };
}
