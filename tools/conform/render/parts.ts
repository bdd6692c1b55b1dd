import { basename } from 'node:path';
import { clip } from '../../base/text.ts';
import type { ConformReport, Diff, LineContext } from '../conform-schema.ts';
import { differences } from './diff.ts';

const VALUE_LENGTH = 300;
const LINES_LISTED = 8;

/** Where a probe stands in the target's code. */
export interface ProbePlace {
  probe: string;
  file: string;
  line: number;
  symbol?: string;
}

export interface LinePlace {
  trace: string;
  line: number;
}

/** What every part of the text needs to know besides its own data. */
export interface View {
  sites: readonly ProbePlace[];
  /** The shortest name that tells a trace from the others. */
  traceName(path: string): string;
}

export function viewOf(report: ConformReport, sites: readonly ProbePlace[]): View {
  const names = new Set(report.traces.map(({ path }) => basename(path)));
  return { sites, traceName: (path) => (names.size === report.traces.length ? basename(path) : path) };
}

export const number = (count: number) => count.toLocaleString('en-US');

export const indent = (lines: readonly string[]) => lines.map((line) => line.replace(/^/gm, '  '));

/** TLA+ on one line, cut to a length. */
export const inline = (text: string, maxLength = VALUE_LENGTH) => clip(text.replace(/\s*\n\s*/g, ' '), maxLength);

export const at = (view: View, { trace, line }: LinePlace) => `${view.traceName(trace)}:${line}`;

/** The first items, then how many are left. A single last item is no longer than its count, so it stays. */
export function firstOf(items: readonly string[], most: number): string[] {
  return items.length <= most + 1 ? [...items] : [...items.slice(0, most), `and ${number(items.length - most)} more`];
}

/** `a.ndjson:3, 8, b.ndjson:2, and 40 more` */
export function listPlaces(view: View, places: readonly LinePlace[], most = LINES_LISTED): string {
  const spelt = places.map((place, index) =>
    places[index - 1]?.trace === place.trace ? `${place.line}` : at(view, place),
  );
  return firstOf(spelt, most).join(', ');
}

/** The item whose JSON is shortest, and of those the first. */
export function shortest<T>(items: readonly [T, ...T[]], evidence: (item: T) => unknown): T {
  const sized = items.map((item) => ({ item, size: JSON.stringify(evidence(item)).length }));
  return sized.reduce((best, next) => (next.size < best.size ? next : best)).item;
}

/** `sides` names the spec's value and the trace's. */
export function diffLines(diffs: readonly Diff[], sides: [string, string], most: number): string[] {
  const blocks = diffs.map(({ expression, spec, trace, isExpectation }) => {
    if (isExpectation) return `This expectation is false: ${inline(expression)}`;
    const lines = differences(spec, trace, sides);
    const name = inline(expression);
    return lines.length === 1 ? `${name}: ${lines[0]}` : [`${name}:`, ...indent(lines)].join('\n');
  });
  return firstOf(blocks, most);
}

export function codeLines(view: View, probe: string | undefined): string[] {
  const site = view.sites.find((candidate) => candidate.probe === probe);
  return site ? [`Code: ${site.file}:${site.line}${site.symbol ? `, in ${site.symbol}` : ''}`] : [];
}

export function recentLines({ node, recent }: LineContext): string[] {
  if (recent.length === 0) return [];
  return [
    node ? `Before it, with ${node}:` : 'Before it:',
    ...indent(recent.map(({ line, text }) => `${line}: ${text}`)),
  ];
}
