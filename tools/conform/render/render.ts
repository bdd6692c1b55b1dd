import { advice } from '../../base/advice.ts';
import { groupsOf, sumOf } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { columns, didYouMean, percent, plural } from '../../base/text.ts';
import type { ConformReport, InspectReport } from '../conform-schema.ts';
import { ADVICE, type Cause, causeKey, causesOf, type Detail, renderCause } from './causes.ts';
import { branchLines, guardLines, slackLines, strictnessLines, violationLines, warningLines } from './fit.ts';
import { firstOf, indent, inline, number, type ProbePlace, type View, viewOf } from './parts.ts';

const DEFAULT_LIMIT = 12_000;
/** Characters of the limit for each item that a list may hold. */
const LIMIT_PER_ITEM = 1000;
const FEWEST_ITEMS = 3;
const TABLE_ROWS = 20;
const LISTS = [violationLines, branchLines, strictnessLines, slackLines, guardLines, warningLines];
/** Mismatches must be mended first, so while there are any the other findings get only this share of the room. */
const LIST_SHARE_BESIDE_MISMATCHES = 0.3;
const INSPECTED_VALUE_LENGTH = 3000;
const INSPECTED_VALUES = 6;

export interface RenderOptions {
  /** The probes' places, which tie a trace line to a line of code. */
  sites?: readonly ProbePlace[];
  /** Shows only what concerns this action or event. */
  action?: string;
  /** About how many characters the text may have. */
  limit?: number;
}

const PROVISIONAL =
  'Provisional: an earlier mismatch may have caused these, through state that the trace does not record.';
const COUNT_LENGTH = 50;
const HOW_TO_GET_MORE = advice('restOfConform');

const paragraphs = (parts: string[][]) =>
  parts
    .map((lines) => lines.join('\n'))
    .filter(Boolean)
    .join('\n\n');

function headline({ verdict, events, matched, mismatches, traces, violations }: ConformReport): string {
  const counts = `${number(matched)} of ${plural(events, 'event')} match, in ${plural(traces.length, 'trace')}.`;
  const broken = new Set(violations?.map(({ property }) => property)).size;
  const properties = broken > 0 ? ` ${plural(broken, 'property is', 'properties are')} broken.` : '';
  if (verdict === 'conforms') return `Conforms: ${counts}${properties}`;
  if (verdict === 'bounded') return `No verdict, since a limit ended the check: ${counts}${properties}`;
  const causes = plural(new Set(mismatches.map(causeKey)).size, 'cause');
  return `Mismatch: ${counts} ${plural(mismatches.length, 'mismatch has', 'mismatches have')} ${causes}.${properties}`;
}

function stoppedLines({ traces }: ConformReport, view: View, most: number): string[] {
  const lines = traces.flatMap(({ path, stopped }) =>
    stopped ? [`Not checked from ${view.traceName(path)}:${stopped.line} on: ${stopped.reason}`] : [],
  );
  return firstOf(lines, most);
}

function tableLines({ actions, mismatches, strictness, coverage }: ConformReport, most: number): string[] {
  const kindsOf = (action: string) =>
    groupsOf(
      mismatches.filter((mismatch) => mismatch.action === action),
      ({ kind }) => kind,
    )
      .map((group) => `${number(group.length)} ${group[0].kind}`)
      .join(', ');
  const strictnessOf = (action: string) => {
    const tally = strictness?.actions[action];
    return tally?.tried ? percent(tally.rejected / tally.tried) : '-';
  };
  const row = (name: string, events: string, matched: string, strict: string, kinds: string) => [
    name,
    events,
    matched,
    ...(strictness ? [strict] : []),
    ...(mismatches.length > 0 ? [kinds] : []),
  ];
  const rows = Object.entries(actions)
    .sort(([, a], [, b]) => b.events - b.matched - (a.events - a.matched))
    .map(([name, { events, matched }]) =>
      row(inline(name, 60), number(events), number(matched), strictnessOf(name), kindsOf(name)),
    );
  const [header = '', ...lines] = columns([
    row('Action', 'Events', 'Matched', 'Strictness', 'Mismatches'),
    ...rows,
  ]).split('\n');
  const idle = Object.entries(coverage)
    .filter(([, { taken, silent }]) => taken === 0 && !silent)
    .map(([name]) => name);
  const below = Object.entries(coverage).flatMap(([name, { taken }]) =>
    taken > 0 && !actions[name] ? `${name} ${number(taken)}` : [],
  );
  return [
    ...(rows.length > 0 ? [header, ...firstOf(lines, Math.max(TABLE_ROWS, 3 * most))] : []),
    ...(below.length > 0 ? [`Under these, by action: ${firstOf(below, 6 * most).join(', ')}.`] : []),
    ...(idle.length > 0 ? [`No matched line takes ${firstOf(idle, 3 * most).join(', ')}.`] : []),
  ];
}

function adviceLines(causes: readonly Cause[]): string[] {
  const kinds = [...new Set(causes.map(({ example }) => example.kind))];
  return kinds.length === 0 ? [] : ['What to check:', ...indent(kinds.map((kind) => `${kind}: ${ADVICE[kind]}`))];
}

/**
 * Spends `room` characters on the causes, in their order: the first in full, then a title for each, then the evidence
 * of each, then the rest. Returns how much to show of those that fit.
 */
function detailsWithin(causes: readonly Cause[], room: number, view: View): Detail[] {
  const details: Detail[] = [];
  const sizes: number[] = [];
  // The heading of the provisional causes and the count of those left out need room too.
  let left = room - PROVISIONAL.length - COUNT_LENGTH;
  const raise = (detail: Detail, upTo: number, from = 1) => {
    for (const [index, cause] of causes.slice(0, upTo).entries()) {
      if (index < from || details[index] === 'full') continue;
      const size = renderCause(cause, index + 1, detail, view).length + 2;
      const cost = size - (sizes[index] ?? 0);
      if (cost > left && index > 0) return;
      left -= cost;
      sizes[index] = size;
      details[index] = detail;
    }
  };
  raise('full', 1, 0);
  // Titles get half of the room, so that a flood of causes still leaves several that can be acted on.
  const reserve = Math.max(0, left / 2);
  left -= reserve;
  raise('title', causes.length);
  left += reserve;
  raise('evidence', details.length);
  raise('full', details.length);
  return details;
}

function causeLines(causes: readonly Cause[], details: readonly Detail[], view: View): string[] {
  const firstProvisional = causes.findIndex(({ provisional }) => provisional);
  const lines = causes.flatMap((cause, index) => {
    const detail = details[index];
    if (!detail) return [];
    const heading = index === firstProvisional ? ['', PROVISIONAL] : [];
    const gap = detail === 'title' && details[index - 1] === 'title' ? [] : [''];
    return [...heading, ...gap, renderCause(cause, index + 1, detail, view)];
  });
  const rest = causes.slice(details.length);
  const hidden = sumOf(rest, ({ mismatches }) => mismatches.length);
  const tail = rest.length > 0 ? [`and ${plural(rest.length, 'more cause')}, at ${plural(hidden, 'line')}`] : [];
  return [...lines.slice(1), ...tail];
}

/** The part of a report that concerns one action or event. */
function narrowed(report: ConformReport, name: string): ConformReport {
  const concerns = (item: { action: string; event?: string; leaf?: string }) =>
    [item.action, item.event, item.leaf].includes(name);
  const names = [
    ...Object.keys({ ...report.actions, ...report.coverage }),
    ...Object.values(report.coverage).flatMap(({ events }) => events),
    ...report.mismatches.map(({ event }) => event),
  ];
  if (!names.includes(name)) {
    throw new InputError(
      `no action or event is called ${name}.${didYouMean(name, names) || ` There are ${[...new Set(names)].join(', ')}.`}`,
    );
  }
  return {
    ...report,
    mismatches: report.mismatches.filter(concerns),
    slack: report.slack?.some(concerns) ? report.slack.filter(concerns) : undefined,
    unexercisedGuards: report.unexercisedGuards?.filter(concerns),
  };
}

/** The report as text that leads with what to fix, fitted to a size. */
export function renderConform(whole: ConformReport, options: RenderOptions = {}): string {
  const { sites = [], action, limit = DEFAULT_LIMIT } = options;
  const report = action === undefined ? whole : narrowed(whole, action);
  const view = viewOf(report, sites);
  const causes = causesOf(report.mismatches);
  const most = Math.max(FEWEST_ITEMS, Math.floor(limit / LIMIT_PER_ITEM));
  const scope = action === undefined ? [] : [`Showing only ${action}.`];
  const head = paragraphs([[headline(whole), ...stoppedLines(report, view, most), ...scope], tableLines(whole, most)]);

  const listsOf = (items: number) => paragraphs(LISTS.map((section) => section(report, view, items)));
  const allLists = listsOf(Number.POSITIVE_INFINITY);
  const listRoom = (limit - head.length) * (causes.length > 0 ? LIST_SHARE_BESIDE_MISMATCHES : 1);
  const lists = [allLists, listsOf(most)].find((text) => text.length <= listRoom) ?? listsOf(FEWEST_ITEMS);

  const compose = (middle: string[], footer: string) =>
    paragraphs([[head], middle, adviceLines(causes), [lists], [footer]]);
  const details = detailsWithin(causes, limit - compose([' '], HOW_TO_GET_MORE).length, view);
  const isWhole = lists === allLists && causes.every((_, index) => details[index] === 'full');
  return compose(causeLines(causes, details, view), isWhole ? '' : HOW_TO_GET_MORE);
}

function valueLines(when: string, values: readonly string[]): string[] {
  const shown = values.map((value) =>
    inline(value, INSPECTED_VALUE_LENGTH / Math.min(values.length, INSPECTED_VALUES)),
  );
  if (values.length === 0) return [`${when}: no value`];
  if (values.length === 1) return [`${when}: ${shown[0]}`];
  return [
    `${when}, one of ${number(values.length)} values, which the trace does not tell apart:`,
    ...indent(firstOf(shown, INSPECTED_VALUES)),
  ];
}

export function renderInspect(report: InspectReport): string {
  const { expression, trace, line, event, matched, before, after, earlierMismatches } = report;
  const unchanged = after.length > 0 && JSON.stringify(before) === JSON.stringify(after);
  const doubt = `${plural(earlierMismatches, 'earlier line')} did not match, so state that the trace does not record may be off.`;
  return [
    `${inline(expression)} at ${trace}:${line} (${event}, which ${matched ? 'matches' : 'does not match'})`,
    ...(unchanged
      ? valueLines('Before and after', before)
      : [...valueLines('Before', before), ...valueLines('After', after)]),
    ...(earlierMismatches > 0 ? [doubt] : []),
  ].join('\n');
}
