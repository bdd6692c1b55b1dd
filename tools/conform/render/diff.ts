import { clip, plural } from '../../base/text.ts';
import { formatValue, parseValue, type Value, type ValueView, viewOf } from '../../spec/values.ts';

/** Values up to this long are easier to compare whole than by their parts. */
const SHORT = 30;
const PART_LENGTH = 200;
const MOST_DIFFERENCES = 6;

/** The names of the two values, such as `spec` and `trace`. */
type Sides = readonly [string, string];
type Entries = Map<string, Value>;

/** TLC orders members and fields by when it first met their strings, so equal values can print differently. */
function canonical(value: Value): string {
  const view = viewOf(value);
  if (view.kind === 'set') return `{${view.items.map(canonical).sort().join()}}`;
  const entries = entriesOf(view);
  return entries
    ? `[${[...entries]
        .map(([step, item]) => `${step}=${canonical(item)}`)
        .sort()
        .join()}]`
    : formatValue(value);
}

const show = (value: Value) => clip(formatValue(value), PART_LENGTH);
const stepOf = (key: Value) =>
  typeof key === 'string' && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${formatValue(key)}]`;

/** Sequences and records are functions in TLA+, so all three compare by their entries. */
function entriesOf(view: ValueView): Entries | undefined {
  if (view.kind === 'sequence') return new Map(view.items.map((item, index) => [stepOf(index + 1), item]));
  const pairs: [Value, Value][] | undefined =
    view.kind === 'map' ? view.pairs : view.kind === 'record' ? view.fields : undefined;
  return pairs && new Map(pairs.map(([key, item]) => [stepOf(key), item]));
}

function typeOf(value: Value): string {
  const view = viewOf(value);
  return view.kind === 'scalar' ? typeof view.value : view.kind;
}

/** Says why two values that look alike can never be equal. */
function typeHint(a: Value, b: Value): string {
  const types = [typeOf(a), typeOf(b)].sort().join(' ');
  const bare = (value: Value) => formatValue(value).replaceAll('"', '').toLowerCase();
  if (types === 'sequence set')
    return ' (a set and a sequence: a JSON array is a sequence; use {s[k] : k \\in DOMAIN s})';
  if (types === 'map record') return " (a JSON object's keys are strings, and the function's are not)";
  if (types === 'number string' && bare(a) === bare(b)) return ' (a string never equals a number)';
  if (types === 'model string' && bare(a) === bare(b))
    return ' (a model value never equals a string: set it under `constants`)';
  if (/\bmodel\b/.test(types) && [a, b].some((value) => formatValue(value) === 'Null'))
    return ' (JSON null is the model value Null)';
  return '';
}

function wholes(a: Value, b: Value, sides: Sides): string {
  return `${sides[0]} ${show(a)}, ${sides[1]} ${show(b)}${typeHint(a, b)}`;
}

function setDifferences(a: Value[], b: Value[], sides: Sides): string[] {
  const without = (members: Value[], others: Value[]) => {
    const known = new Set(others.map(canonical));
    return members.filter((member) => !known.has(canonical(member)));
  };
  const extras = [without(a, b), without(b, a)];
  const shared = a.length - (extras[0]?.length ?? 0);
  const lines = extras.flatMap((members, side) =>
    members.length > 0 ? [`only ${sides[side]} has ${show({ $set: members })}`] : [],
  );
  return [`${lines.join('; ')}${shared > 0 ? `; both have ${plural(shared, 'other member')}` : ''}`];
}

/** One insertion shifts every later item, so sequences of different lengths are compared from both ends. */
function spliceDifference(a: Value[], b: Value[], sides: Sides): string {
  const [left, right] = [a.map(canonical), b.map(canonical)];
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && left[head] === right[head]) head++;
  let tail = 0;
  while (head + tail < most && left.at(-1 - tail) === right.at(-1 - tail)) tail++;
  const middles = [a, b].flatMap((items, side) => {
    const middle = items.slice(head, items.length - tail);
    return middle.length > 0 ? [`only ${sides[side]} has ${show(middle)}`] : [];
  });
  return `lengths ${a.length} and ${b.length}; from index ${head + 1}, ${middles.join(' and ')}`;
}

function entryDifferences(a: Entries, b: Entries, path: string, sides: Sides): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].flatMap((step) => {
    const [left, right] = [a.get(step), b.get(step)];
    if (left !== undefined && right !== undefined) return compare(left, right, path + step, sides);
    return [`at ${path}${step}, only ${sides[left === undefined ? 1 : 0]} has a value, ${show(left ?? right ?? [])}`];
  });
}

function compare(a: Value, b: Value, path: string, sides: Sides): string[] {
  if (canonical(a) === canonical(b)) return [];
  const here = (lines: string[]) => lines.map((line) => (path ? `at ${path}, ${line}` : line));
  const [left, right] = [viewOf(a), viewOf(b)];
  if (left.kind === 'set' && right.kind === 'set') return here(setDifferences(left.items, right.items, sides));
  if (left.kind === 'sequence' && right.kind === 'sequence' && left.items.length !== right.items.length) {
    return here([spliceDifference(left.items, right.items, sides)]);
  }
  const [leftEntries, rightEntries] = [entriesOf(left), entriesOf(right)];
  const shareKeys = leftEntries && rightEntries && [...leftEntries.keys()].some((step) => rightEntries.has(step));
  return shareKeys ? entryDifferences(leftEntries, rightEntries, path, sides) : here([wholes(a, b, sides)]);
}

/** How two TLA+ values differ: both whole if they are short, and otherwise only the parts that are not the same. */
export function differences(first: string, second: string, sides: Sides): string[] {
  const [a, b] = [parseValue(first), parseValue(second)];
  const parts = first.length > SHORT || second.length > SHORT ? compare(a, b, '', sides) : [];
  if (parts.length === 0) return [wholes(a, b, sides)];
  const rest = parts.length - MOST_DIFFERENCES;
  return rest > 0 ? [...parts.slice(0, MOST_DIFFERENCES), `and ${plural(rest, 'more difference')}`] : parts;
}
