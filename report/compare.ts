import { basename, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { writeJson, writeText } from '../tools/base/files.ts';
import { columns, percent, plural } from '../tools/base/text.ts';
import type { ActionResult, Attempt, Comparison, Cost, Estimate } from './comparison-schema.ts';
import { type Block, type Document, section } from './document.ts';
import { dollars, duration } from './words.ts';
import { writeDocument } from './write.ts';

interface Table {
  header: string[];
  table: string[][];
}

const MEASURES = ['syntax', 'runtime', 'conformance', 'invariants', 'events', 'strictness', 'mutation'] as const;
const NOT_REACHED = 'not reached';

const runsOf = ({ methods, tasks }: Comparison) =>
  tasks.flatMap(({ name }) => Object.values(methods).flatMap(({ runs }) => runs.filter(({ task }) => task === name)));
const measuresOf = ({ scores, events, strictness, mutation }: Attempt) =>
  MEASURES.map((name) => ({ ...scores, events, strictness, mutation })[name]);
const modelName = (model: string) =>
  model.startsWith('replay/') ? `recorded${model.includes('{') ? '' : ` (${basename(model)})`}` : model;
const tokens = (cost: Cost) => `${cost.estimated ? '~' : ''}${cost.tokens.toLocaleString('en-US')}`;

const KEY_COLUMNS = ['task', 'method', 'model', 'try'];
const keyOf = ({ task, method, model, repeat }: Attempt) => [task, method, modelName(model), String(repeat)];

function runsTable(comparison: Comparison): Table {
  return {
    header: [...KEY_COLUMNS, ...MEASURES, 'tier'],
    table: runsOf(comparison).map((run) => [
      ...keyOf(run),
      ...measuresOf(run).map((share) => (share === null ? NOT_REACHED : percent(share))),
      run.tier ?? NOT_REACHED,
    ]),
  };
}

function costsTable(comparison: Comparison): Table {
  return {
    header: [...KEY_COLUMNS, 'tokens', 'dollars', 'time', 'mapping, apart'],
    table: runsOf(comparison).map((run) => [
      ...keyOf(run),
      tokens(run.cost),
      dollars(run.cost.dollars),
      duration(run.cost.seconds),
      run.mappingCost ? `${tokens(run.mappingCost)} tokens, ${dollars(run.mappingCost.dollars)}` : 'none',
    ]),
  };
}

function meansTable({ models }: Comparison): Table {
  const cell = ({ mean, low, high, reached }: Estimate, runs: number) =>
    mean === null
      ? NOT_REACHED
      : `${percent(mean)} (${percent(low ?? 0)}–${percent(high ?? 1)})${reached < runs ? `, ${reached} reached` : ''}`;
  const shown = MEASURES.filter((name) => name !== 'events' && name !== 'mutation');
  return {
    header: ['method', 'model', 'runs', ...shown, 'pass@k'],
    table: Object.entries(models).flatMap(([model, methods]) =>
      Object.entries(methods).map(([method, { runs, estimates, passAt }]) => [
        method,
        modelName(model),
        String(runs.length),
        ...shown.map((name) => cell(estimates[name], runs.length)),
        passAt.map((chance, index) => `@${index + 1} ${percent(chance)}`).join(', '),
      ]),
    ),
  };
}

function actionCell(result: ActionResult | undefined): string {
  if (!result) return '–';
  const { events, matched, allowsTooMuch, lacksStep, missing } = result;
  if (missing) return 'missing: 0';
  return [
    `${matched}/${events}`,
    allowsTooMuch && `allows too much ${allowsTooMuch}`,
    lacksStep && `lacks a step ${lacksStep}`,
  ]
    .filter(Boolean)
    .join(', ');
}

function actionsTables(comparison: Comparison): (Table & { title: string })[] {
  const several = Object.keys(comparison.models).length > 1;
  return comparison.tasks.flatMap(({ name, scoringEvents }) => {
    const runs = runsOf(comparison).filter(({ task }) => task === name);
    const actions = [...new Set(runs.flatMap((run) => Object.keys(run.actions)))];
    if (actions.length === 0) return [];
    return {
      title: `${name}: events matched, of ${plural(scoringEvents, 'scoring event')}`,
      header: [
        'action',
        ...runs.map(({ method, model, repeat }) => `${method} ${repeat}${several ? `, ${modelName(model)}` : ''}`),
      ],
      table: actions.map((action) => [action, ...runs.map((run) => actionCell(run.actions[action]))]),
    };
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
  const text = ({ header, table }: Table) => columns([header, ...table]);
  return [
    text(runsTable(comparison)),
    text(costsTable(comparison)),
    text(meansTable(comparison)),
    ...actionsTables(comparison).map((table) => `${table.title}\n${text(table)}`),
    [...footnotes(comparison), `JSON, CSV, Markdown and HTML: ${comparison.folder}`].join('\n'),
  ].join('\n\n');
}

function comparisonDocument(comparison: Comparison): Document {
  const notes = runsOf(comparison).map(({ task, method, repeat, notes }) => [
    { strong: `${task}, ${method} ${repeat}:` },
    ` ${notes.join(' ')}`,
  ]);
  return {
    title: `${Object.keys(comparison.methods).join(', ')} on ${plural(comparison.tasks.length, 'task')}`,
    blocks: [
      ...section('Means', [meansTable(comparison), { list: footnotes(comparison) }]),
      ...section('Runs', [runsTable(comparison), { summary: 'Notes on each run', folded: [{ list: notes }] }]),
      ...section('Costs', [costsTable(comparison)]),
      ...section(
        'Actions',
        actionsTables(comparison).flatMap(({ title, ...table }): Block[] => [{ heading: title, level: 3 }, table]),
      ),
    ],
  };
}

/** One row for each run. A score that was not reached is an empty cell, and no cell can become a formula. */
function comparisonCsv(comparison: Comparison): string {
  const header = [
    'task',
    'method',
    'model',
    'try',
    ...MEASURES,
    'tier',
    'passed',
    'tokens',
    'dollars',
    'seconds',
    'mapping tokens',
    'mapping dollars',
    'prompts',
    'notes',
  ];
  const rows = runsOf(comparison).map((run) => [
    ...[run.task, run.method, run.model, run.repeat, ...measuresOf(run), run.tier, String(run.passed)],
    ...[
      run.cost.tokens,
      run.cost.dollars,
      Math.round(run.cost.seconds),
      run.mappingCost?.tokens,
      run.mappingCost?.dollars,
    ],
    ...[`sha256:${run.prompts ?? comparison.prompts}`, run.notes.join(' ')],
  ]);
  return stringify([header, ...rows], { bom: true, escape_formulas: true });
}

export async function writeComparison(comparison: Comparison): Promise<void> {
  await writeJson(join(comparison.folder, 'comparison.json'), comparison);
  await writeText(join(comparison.folder, 'comparison.csv'), comparisonCsv(comparison));
  await writeDocument(comparisonDocument(comparison), comparison.folder);
}
