import { formatValue, isIdentifier, type Value, viewOf } from './values.ts';

/** One of the smallest parts in which two values differ. */
export interface Change {
  /** As TLA+ reads it, such as `log[2].term`. */
  path: string;
  /** The first key below the variable, which is usually the node that acted. */
  owner?: Value;
  before: Value;
  after: Value;
  /** Where both values are sets or sequences: the members that only one of them has. */
  gained: Value[];
  lost: Value[];
}

const selectorOf = (key: Value) => (typeof key === 'string' && isIdentifier(key) ? `.${key}` : `[${formatValue(key)}]`);

/** The entries of a function, record or sequence, each under the selector that reads it. None for other values. */
export function entriesOf(value: Value): Map<string, [key: Value, item: Value]> {
  const view = viewOf(value);
  const pairs = view.kind === 'record' ? view.fields : view.kind === 'map' ? view.pairs : [];
  const all = view.kind === 'sequence' ? view.items.map((item, index): [Value, Value] => [index + 1, item]) : pairs;
  return new Map(all.map((pair) => [selectorOf(pair[0]), pair]));
}

/** TLC orders members and fields by when it first met their strings, so equal values can print differently. */
export function canonical(value: Value): string {
  const view = viewOf(value);
  if (view.kind === 'set') return `{${view.items.map(canonical).sort().join()}}`;
  const entries = [...entriesOf(value)].map(([selector, [, item]]) => `${selector}=${canonical(item)}`);
  return entries.length > 0 ? `[${entries.sort().join()}]` : formatValue(value);
}

/** Where both values are sets or sequences, the members that only the first has. */
export function onlyIn(value: Value, other: Value): Value[] {
  const [these, those] = [viewOf(value), viewOf(other)];
  if (!('items' in these && 'items' in those)) return [];
  const known = new Set(those.items.map(canonical));
  return these.items.filter((item) => !known.has(canonical(item)));
}

/** Goes into a function whose domain stayed, so that one server's change does not show every server. */
export function changesOf(path: string, before: Value, after: Value, owner?: Value): Change[] {
  if (canonical(before) === canonical(after)) return [];
  const [old, entries] = [entriesOf(before), [...entriesOf(after)]];
  if (old.size === 0 || old.size !== entries.length || entries.some(([selector]) => !old.has(selector))) {
    return [{ path, owner, before, after, gained: onlyIn(after, before), lost: onlyIn(before, after) }];
  }
  return entries.flatMap(([selector, [key, item]]) =>
    changesOf(path + selector, old.get(selector)?.[1] ?? item, item, owner ?? key),
  );
}

/** A line for each member that was gained or lost. */
export function memberLines({ path, gained, lost }: Change, show: (value: Value) => string): string[] {
  return [
    ...gained.map((member) => `${path} gains ${show(member)}`),
    ...lost.map((member) => `${path} loses ${show(member)}`),
  ];
}
