import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { h } from 'hastscript';
import { sumOf } from '../tools/base/collections.ts';
import { readForeign, writeJson, writeText } from '../tools/base/files.ts';
import { columns, percent, plural } from '../tools/base/text.ts';
import { scatter } from './chart.ts';
import {
  conclusionOf,
  entrantsOf,
  givenInWords,
  MEANINGS,
  METHODS_IN_WORDS,
  modelName,
  standingOf,
  tokens,
} from './compare-words.ts';
import {
  type ActionResult,
  type Attempt,
  type Comparison,
  type Estimate,
  FINER,
  MEASURES,
  type Measure,
  type MethodName,
  measureOf,
  SCORES,
} from './comparison-schema.ts';
import { banner, folded, list, nextSection, note, pageLink, pageOnly, section, strong, table } from './document.ts';
import { tlaBlock } from './highlight.ts';
import { afterComparison, renderNext } from './next.ts';
import { dollars, duration, rowsOf, score } from './words.ts';
import { writeReport } from './write.ts';

const NOT_REACHED = 'not reached';
const COLOURS = ['warn', 'bad', 'plain', 'good'];
/** The CSV had its other columns before these, which therefore stand last. */
const FIRST_MEASURES = MEASURES.filter((name) => !FINER.some((finer) => finer === name));

const runsOf = ({ methods, tasks }: Comparison) =>
  tasks.flatMap(({ name }) => Object.values(methods).flatMap(({ runs }) => runs.filter(({ task }) => task === name)));
/** A column for each measure. */
const measures = <Cell>(names: readonly Measure[], cellOf: (share: number | null) => Cell) =>
  Object.fromEntries(names.map((name) => [MEANINGS[name][0], (run: Attempt) => cellOf(measureOf(run, name))]));
const shown = (share: number | null) => score(share, NOT_REACHED);

const KEY_COLUMNS = {
  task: ({ task }: Attempt) => task,
  method: ({ method }: Attempt) => method,
  model: ({ model }: Attempt) => modelName(model),
  try: ({ repeat }: Attempt) => String(repeat),
};

const runsTable = (comparison: Comparison) =>
  rowsOf(runsOf(comparison), {
    ...KEY_COLUMNS,
    ...measures(FIRST_MEASURES, shown),
    tier: ({ tier }) => tier ?? NOT_REACHED,
  });

/** Each entrant's mean on each task, and from its worst try to its best. */
function finerTable(comparison: Comparison): string[][] {
  function spread(runs: Attempt[], name: Measure): string {
    const values = runs.flatMap((run) => measureOf(run, name) ?? []);
    if (values.length === 0) return NOT_REACHED;
    const [mean, least, most] = [
      sumOf(values, (value) => value) / values.length,
      Math.min(...values),
      Math.max(...values),
    ];
    return (
      percent(mean) +
      (least < most ? ` (${percent(least)} to ${percent(most)})` : '') +
      (values.length < runs.length ? `, ${values.length} reached` : '')
    );
  }
  const rows = comparison.tasks.flatMap(({ name: task }) =>
    entrantsOf(comparison).flatMap(({ name, runs }) => {
      const own = runs.filter((run) => run.task === task);
      return own.length > 0 ? [[task, name, String(own.length), ...FINER.map((measure) => spread(own, measure))]] : [];
    }),
  );
  return [['task', 'method', 'tries', ...FINER.map((name) => MEANINGS[name][0])], ...rows];
}

const costsTable = (comparison: Comparison) =>
  rowsOf(runsOf(comparison), {
    ...KEY_COLUMNS,
    tokens: ({ cost }) => tokens(cost),
    dollars: ({ cost }) => dollars(cost.dollars),
    time: ({ cost }) => duration(cost.seconds),
    'mapping, apart': ({ mappingCost: cost }) => (cost ? `${tokens(cost)} tokens, ${dollars(cost.dollars)}` : 'none'),
  });

function meansTable({ models }: Comparison): string[][] {
  const cell = ({ mean, low, high, reached }: Estimate, runs: number) =>
    mean === null
      ? NOT_REACHED
      : `${percent(mean)} (${percent(low ?? 0)}–${percent(high ?? 1)})${reached < runs ? `, ${reached} reached` : ''}`;
  const names = [...SCORES, 'strictness'] as const;
  const rows = Object.entries(models).flatMap(([model, methods]) =>
    Object.entries(methods).map(([method, { runs, estimates, passAt }]) => [
      method,
      modelName(model),
      String(runs.length),
      ...names.map((name) => cell(estimates[name], runs.length)),
      passAt.map((chance, index) => `@${index + 1} ${percent(chance)}`).join(', '),
    ]),
  );
  return [['method', 'model', 'runs', ...names, 'pass@k'], ...rows];
}

function actionCell(result: ActionResult | undefined): string {
  if (!result) return '–';
  const { events, matched, allowsTooMuch, lacksStep, missing } = result;
  if (missing) return 'missing: 0';
  const faults = [allowsTooMuch && `allows too much ${allowsTooMuch}`, lacksStep && `lacks a step ${lacksStep}`];
  return [`${matched}/${events}`, ...faults.filter(Boolean)].join(', ');
}

function actionsTables(comparison: Comparison): { title: string; rows: string[][] }[] {
  const several = Object.keys(comparison.models).length > 1;
  return comparison.tasks.flatMap(({ name, scoringEvents }) => {
    const runs = runsOf(comparison).filter(({ task }) => task === name);
    const actions = [...new Set(runs.flatMap((run) => Object.keys(run.actions)))];
    if (actions.length === 0) return [];
    const names = runs.map((run) => `${run.method} ${run.repeat}${several ? `, ${modelName(run.model)}` : ''}`);
    const rows = actions.map((action) => [action, ...runs.map((run) => actionCell(run.actions[action]))]);
    const title = `${name}: events matched, of ${plural(scoringEvents, 'scoring event')}`;
    return { title, rows: [['action', ...names], ...rows] };
  });
}

function footnotes({ notice, prompts, tlc, mapper, stopped, folder }: Comparison): string[] {
  return [
    ...(stopped ? [`Stopped early: ${stopped.reason}. Run the same command with --out ${folder} to go on.`] : []),
    'Means are over the runs that reached a score, with 95% intervals. A run passes at Gold or better with every score at 100%.',
    notice,
    `Mapping model: ${modelName(mapper)}. Prompts: ${prompts.slice(0, 12)}. TLC: ${tlc}.`,
  ];
}

export function renderComparison(comparison: Comparison): string {
  return [
    conclusionOf(comparison),
    ...[runsTable, finerTable, costsTable, meansTable].map((tableOf) => columns(tableOf(comparison))),
    ...actionsTables(comparison).map(({ title, rows }) => `${title}\n${columns(rows)}`),
    [
      ...comparison.tasks.map(givenInWords),
      ...footnotes(comparison),
      `JSON, CSV, Markdown and HTML: ${comparison.folder}`,
      ...renderNext(afterComparison(comparison)),
    ].join('\n'),
  ].join('\n\n');
}

/** One row for each run. A score that was not reached is an empty cell, and no cell can become a formula. */
function comparisonCsv(comparison: Comparison): string {
  const rows = rowsOf<Attempt, unknown>(runsOf(comparison), {
    ...KEY_COLUMNS,
    model: ({ model }) => model,
    ...measures(FIRST_MEASURES, (share) => share),
    tier: ({ tier }) => tier,
    passed: ({ passed }) => String(passed),
    tokens: ({ cost }) => cost.tokens,
    dollars: ({ cost }) => cost.dollars,
    seconds: ({ cost }) => Math.round(cost.seconds),
    'mapping tokens': ({ mappingCost }) => mappingCost?.tokens,
    'mapping dollars': ({ mappingCost }) => mappingCost?.dollars,
    prompts: ({ prompts = comparison.prompts }) => `sha256:${prompts}`,
    notes: ({ notes }) => notes.join(' '),
    ...measures(FINER, (share) => share),
  });
  return stringify(rows, { bom: true, escape_formulas: true });
}

export async function writeComparison(comparison: Comparison): Promise<void> {
  await writeJson(join(comparison.folder, 'comparison.json'), comparison);
  await writeText(join(comparison.folder, 'comparison.csv'), comparisonCsv(comparison));
  await writeComparisonReports(comparison);
}

/** By the yardstick that decides the lead if all tasks share it, and by dollars where every try has a price. */
function qualityAgainstCost(comparison: Comparison) {
  const runs = runsOf(comparison);
  const { by, yardsticks } = standingOf(comparison);
  const [scores, finer] = yardsticks;
  const yardstick = comparison.tasks.every(({ changes }) => changes) ? (by ?? finer ?? scores) : scores;
  if (!yardstick) return [];
  const isPriced = runs.every(({ cost }) => cost.dollars);
  const clouds = entrantsOf(comparison).map(({ name, runs: own }, index, all) => ({
    name,
    colour: COLOURS.at((index - all.length) % COLOURS.length) ?? '',
    points: own.map((run) => ({ cost: (isPriced && run.cost.dollars) || run.cost.tokens, share: yardstick.of(run) })),
  }));
  const format = isPriced ? dollars : (count: number) => Math.round(count).toLocaleString('en-US');
  return [pageOnly(scatter(`Each try: ${yardstick.name}, against ${isPriced ? 'dollars' : 'tokens'}`, clouds, format))];
}

const titleOf = ({ task, method, repeat }: Attempt) => `${task}, ${method} ${repeat}`;

async function writeTryPage(run: Attempt, comparison: Comparison, out: string): Promise<void> {
  const spec = run.spec && join(comparison.folder, run.spec);
  const hasRun = out === comparison.folder && existsSync(join(out, run.folder, 'run/report.html'));
  const actions = Object.entries(run.actions).map(([name, result]) => [name, actionCell(result)]);
  await writeReport(join(out, run.folder), titleOf(run), [
    h('p', pageLink(`${run.folder.replace(/[^/]+/g, '..')}/report`, '← The comparison')),
    hasRun ? h('p', pageLink('run/report', "The run's own report")) : [],
    list([
      `Model: ${modelName(run.model)}, for ${tokens(run.cost)} tokens (${dollars(run.cost.dollars)})`,
      ...run.notes,
    ]),
    section(
      'Measures',
      table([
        ['', '', 'The share of'],
        ...MEASURES.map((name) => [MEANINGS[name][0], shown(measureOf(run, name)), MEANINGS[name][1]]),
      ]),
    ),
    section('Actions', actions.length > 0 ? [table([['action', 'events matched'], ...actions])] : []),
    spec && existsSync(spec) ? section(basename(spec), await tlaBlock(await readForeign(spec))) : [],
  ]);
}

export async function writeComparisonReports(comparison: Comparison, out = comparison.folder): Promise<void> {
  const { methods, tasks } = comparison;
  const runs = runsOf(comparison);
  for (const run of runs) await writeTryPage(run, comparison, out);
  const [header = [], ...rows] = runsTable(comparison);
  const linked = rows.map((cells, index) => [
    ...cells,
    pageLink(`${encodeURI(runs[index]?.folder ?? '')}/report`, 'report'),
  ]);
  const defined = (terms: (readonly [string, string])[]) =>
    list(terms.map(([term, meaning]) => [strong(term), `: ${meaning}.`]));
  const names = Object.keys(methods) as MethodName[];
  await writeReport(out, `${names.join(', ')} on ${plural(tasks.length, 'task')}`, [
    banner({ title: comparison.stopped ? 'Stopped early' : 'Result', tone: 'plain', text: conclusionOf(comparison) }),
    qualityAgainstCost(comparison),
    section(
      'What differs',
      table(finerTable(comparison)),
      note('Means, and in brackets the worst and the best try.'),
      defined(FINER.map((name) => MEANINGS[name])),
    ),
    section(
      'Means',
      table(meansTable(comparison)),
      defined(FIRST_MEASURES.map((name) => MEANINGS[name])),
      list(footnotes(comparison)),
    ),
    section(
      'What each method was given',
      list(tasks.map(givenInWords)),
      defined(names.map((name) => [name, METHODS_IN_WORDS[name]])),
    ),
    nextSection(afterComparison(comparison)),
    section('Runs', table([[...header, ''], ...linked])),
    section('Costs', table(costsTable(comparison))),
    section('Actions', ...actionsTables(comparison).map(({ title, rows }) => [folded(title, table(rows))])),
  ]);
}
