import type { Element } from 'hast';
import { type Child, h } from 'hastscript';
import { sumOf } from '../tools/base/collections.ts';
import type { ActionRow, EventRow } from '../tools/gate/gate-schema.ts';
import { code, folded, note, pageOnly, strong, table } from './document.ts';
import { tlaBlock } from './highlight.ts';
import type { RunResult } from './run-schema.ts';

const HEADER = ['Action', 'Events', 'Matched', 'Of them refusals', 'Corruptions rejected', 'Steps', 'Mutants caught'];
const NO_ACTION: Record<string, string> = {
  '(stutter)': 'Events that count as no step',
  '(ignored)': 'Events that were ignored',
  '(unbound)': 'Events with no action',
};

const count = (number: number) => number.toLocaleString('en-US');
const outOf = (part = 0, whole = 0) => (whole ? `${part} of ${whole}` : '');

function eventCells({ events, matched, refusals, strictness }: Omit<EventRow, 'name'>): Child[] {
  const shown = matched < events ? strong(count(matched), 'bad') : count(matched);
  return [count(events), shown, count(refusals), outOf(strictness?.rejected, strictness?.tried)];
}

const stepCells = (action: ActionRow | undefined): Child[] =>
  action ? [count(action.matched), outOf(action.mutants?.caught, action.mutants?.tried)] : ['', ''];

/** Each event counts in one row. An action that events reach through another stands below it, with its steps alone. */
function rowsOf(eventRows: EventRow[], actions: ActionRow[]): Child[][] {
  const hasRow = (name: string | undefined) => eventRows.some((row) => row.name === name);
  const rest = actions.filter(({ name }) => !hasRow(name));
  const alone = (action: ActionRow, mark = '') => [[mark, code(action.name)], '', '', '', '', ...stepCells(action)];
  const sum = (key: 'events' | 'matched' | 'refusals') => sumOf(eventRows, (row) => row[key]);
  return [
    ...eventRows.flatMap((row) => [
      [
        NO_ACTION[row.name] ?? code(row.name),
        ...eventCells(row),
        ...stepCells(actions.find(({ name }) => name === row.name)),
      ],
      ...rest.filter(({ under }) => under === row.name).map((action) => alone(action, '↳ ')),
    ]),
    ...rest.filter(({ under }) => !hasRow(under)).map((action) => alone(action)),
    [
      strong('All'),
      ...eventCells({ events: sum('events'), matched: sum('matched'), refusals: sum('refusals') }),
      '',
      '',
    ],
  ];
}

/** An older result counts only by action, so one event may count in several rows or in none. */
function olderTable(actions: ActionRow[]): Element[] {
  const rows = actions.map((action) => {
    const [, ...cells] = eventCells({ ...action, events: action.matched });
    return [code(action.name), count(action.events), ...cells, stepCells(action)[1]];
  });
  return [
    table([['Action', 'Steps', 'Matched', 'Refusals', 'Corruptions rejected', 'Mutants caught'], ...rows]),
    note('Actions that share one event each repeat its refusals and corruptions.'),
  ];
}

async function actionBesideCode({ name, tla, line, code }: ActionRow): Promise<Element> {
  const spec = h('figure', h('figcaption', `The spec, line ${line}`), await tlaBlock(tla));
  const listings = code.map(({ file, line, text }) => h('figure', h('figcaption', `${file}:${line}`), h('pre', text)));
  return pageOnly(folded(`${name} beside its code`, h('.beside', spec, h('div', listings))));
}

export async function actionBlocks({ actions, eventRows }: RunResult): Promise<Element[]> {
  if (actions.length === 0) return [];
  const figures = eventRows ? [table([HEADER, ...rowsOf(eventRows, actions)])] : olderTable(actions);
  return [...figures, ...(await Promise.all(actions.map(actionBesideCode)))];
}
