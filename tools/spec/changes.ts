import { formatValue, type Value, viewOf } from './values.ts';

/** One of the smallest parts in which two values differ. */
export interface Change {
  /** As TLA+ reads it, such as `log[2].term`. */
  path: string;
  /** The first key below the variable, which is usually the node that acted. */
  owner?: string;
  before: Value;
  after: Value;
  /** Where both values are sets or sequences: the members that only one of them has. */
  gained: Value[];
  lost: Value[];
}

/** The entries of a function, record or sequence, each under the selector that reads it. */
function entriesOf(value: Value): Map<string, [key: Value, item: Value]> {
  const view = viewOf(value);
  if (view.kind === 'record') return new Map(view.fields.map((pair) => [`.${pair[0]}`, pair]));
  if (view.kind === 'map') return new Map(view.pairs.map((pair) => [`[${formatValue(pair[0])}]`, pair]));
  return new Map(
    view.kind === 'sequence' ? view.items.map((item, index) => [`[${index + 1}]`, [index + 1, item]]) : [],
  );
}

function membersOf(value: Value): Value[] | undefined {
  const view = viewOf(value);
  return view.kind === 'set' || view.kind === 'sequence' ? view.items : undefined;
}

function onlyIn(value: Value, other: Value): Value[] {
  const [these, those] = [membersOf(value), membersOf(other)];
  if (!these || !those) return [];
  const known = new Set(those.map((item) => formatValue(item)));
  return these.filter((item) => !known.has(formatValue(item)));
}

/** Goes into a function whose domain stayed, so that one server's change does not show every server. */
export function changesOf(path: string, before: Value, after: Value, owner?: string): Change[] {
  if (formatValue(before) === formatValue(after)) return [];
  const [old, entries] = [entriesOf(before), [...entriesOf(after)]];
  if (old.size === 0 || old.size !== entries.length || entries.some(([selector]) => !old.has(selector))) {
    return [{ path, owner, before, after, gained: onlyIn(after, before), lost: onlyIn(before, after) }];
  }
  return entries.flatMap(([selector, [key, item]]) =>
    changesOf(path + selector, old.get(selector)?.[1] ?? item, item, owner ?? formatValue(key)),
  );
}

/** A line for each member that was gained or lost. */
export function memberLines({ path, gained, lost }: Change, show: (value: Value) => string): string[] {
  return [
    ...gained.map((member) => `${path} gains ${show(member)}`),
    ...lost.map((member) => `${path} loses ${show(member)}`),
  ];
}
