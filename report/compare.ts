import { basename, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { h } from 'hastscript';
import { writeJson, writeText } from '../tools/base/files.ts';
import { columns, percent, plural } from '../tools/base/text.ts';
import type { ActionResult, Attempt, Comparison, Cost, Estimate } from './comparison-schema.ts';
import { folded, list, nextSection, section, strong, table } from './document.ts';
import { afterComparison, renderNext } from './next.ts';
import { dollars, duration, rowsOf, score } from './words.ts';
import { writeReport } from './write.ts';

const MEASURES = ['syntax', 'runtime', 'conformance', 'invariants', 'events', 'strictness', 'mutation'] as const;
const NOT_REACHED = 'not reached';

const runsOf = ({ methods, tasks }: Comparison) =>
  tasks.flatMap(({ name }) => Object.values(methods).flatMap(({ runs }) => runs.filter(({ task }) => task === name)));
/** A column for each measure. */
const measures = <Cell>(cellOf: (share: number | null) => Cell) =>
  Object.fromEntries(MEASURES.map((name) => [name, (run: Attempt) => cellOf({ ...run, ...run.scores }[name])]));
const modelName = (model: string) =>
  model.startsWith('replay/') ? `recorded${model.includes('{') ? '' : ` (${basename(model)})`}` : model;
const tokens = (cost: Cost) => `${cost.estimated ? '~' : ''}${cost.tokens.toLocaleString('en-US')}`;

const KEY_COLUMNS = {
  task: ({ task }: Attempt) => task,
  method: ({ method }: Attempt) => method,
  model: ({ model }: Attempt) => modelName(model),
  try: ({ repeat }: Attempt) => String(repeat),
};

const runsTable = (comparison: Comparison) =>
  rowsOf(runsOf(comparison), {
    ...KEY_COLUMNS,
    ...measures((share) => score(share, NOT_REACHED)),
    tier: ({ tier }) => tier ?? NOT_REACHED,
  });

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
  const shown = MEASURES.filter((name) => name !== 'events' && name !== 'mutation');
  const rows = Object.entries(models).flatMap(([model, methods]) =>
    Object.entries(methods).map(([method, { runs, estimates, passAt }]) => [
      method,
      modelName(model),
      String(runs.length),
      ...shown.map((name) => cell(estimates[name], runs.length)),
      passAt.map((chance, index) => `@${index + 1} ${percent(chance)}`).join(', '),
    ]),
  );
  return [['method', 'model', 'runs', ...shown, 'pass@k'], ...rows];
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
    ...[runsTable, costsTable, meansTable].map((tableOf) => columns(tableOf(comparison))),
    ...actionsTables(comparison).map(({ title, rows }) => `${title}\n${columns(rows)}`),
    [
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
    ...measures((share) => share),
    tier: ({ tier }) => tier,
    passed: ({ passed }) => String(passed),
    tokens: ({ cost }) => cost.tokens,
    dollars: ({ cost }) => cost.dollars,
    seconds: ({ cost }) => Math.round(cost.seconds),
    'mapping tokens': ({ mappingCost }) => mappingCost?.tokens,
    'mapping dollars': ({ mappingCost }) => mappingCost?.dollars,
    prompts: ({ prompts = comparison.prompts }) => `sha256:${prompts}`,
    notes: ({ notes }) => notes.join(' '),
  });
  return stringify(rows, { bom: true, escape_formulas: true });
}

export async function writeComparison(comparison: Comparison): Promise<void> {
  await writeJson(join(comparison.folder, 'comparison.json'), comparison);
  await writeText(join(comparison.folder, 'comparison.csv'), comparisonCsv(comparison));
  await writeComparisonReports(comparison);
}

export async function writeComparisonReports(comparison: Comparison, out = comparison.folder): Promise<void> {
  const { methods, tasks } = comparison;
  const notes = runsOf(comparison).map(({ task, method, repeat, notes }) => [
    strong(`${task}, ${method} ${repeat}:`),
    ` ${notes.join(' ')}`,
  ]);
  await writeReport(out, `${Object.keys(methods).join(', ')} on ${plural(tasks.length, 'task')}`, [
    section('Means', table(meansTable(comparison)), list(footnotes(comparison))),
    nextSection(afterComparison(comparison)),
    section('Runs', table(runsTable(comparison)), folded('Notes on each run', list(notes))),
    section('Costs', table(costsTable(comparison))),
    section('Actions', ...actionsTables(comparison).map(({ title, rows }) => [h('h3', title), table(rows)])),
  ]);
}
