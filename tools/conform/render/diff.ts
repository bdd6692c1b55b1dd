import { unique } from '../../base/collections.ts';
import { clip, plural } from '../../base/text.ts';
import { canonical, entriesOf, onlyIn } from '../../spec/changes.ts';
import { formatValue, parseValue, type Value, viewOf } from '../../spec/values.ts';

/** Values up to this long are easier to compare whole than by their parts. */
const SHORT = 30;
const PART_LENGTH = 200;
const MOST_DIFFERENCES = 6;

/** The names of the two values, such as `spec` and `trace`. */
type Sides = readonly [string, string];

const show = (value: Value) => clip(formatValue(value), PART_LENGTH);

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
  const extras = [onlyIn(a, b), onlyIn(b, a)];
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

function compare(a: Value, b: Value, path: string, sides: Sides): string[] {
  if (canonical(a) === canonical(b)) return [];
  const here = (lines: string[]) => lines.map((line) => (path ? `at ${path}, ${line}` : line));
  const [left, right] = [viewOf(a), viewOf(b)];
  if (left.kind === 'set' && right.kind === 'set') return here(setDifferences(left.items, right.items, sides));
  if (left.kind === 'sequence' && right.kind === 'sequence' && left.items.length !== right.items.length) {
    return here([spliceDifference(left.items, right.items, sides)]);
  }
  const [these, those] = [entriesOf(a), entriesOf(b)];
  if (![...these.keys()].some((step) => those.has(step))) return here([wholes(a, b, sides)]);
  return unique([...these.keys(), ...those.keys()]).flatMap((step) => {
    const [own, other] = [these.get(step)?.[1], those.get(step)?.[1]];
    if (own !== undefined && other !== undefined) return compare(own, other, path + step, sides);
    return `at ${path}${step}, only ${sides[own === undefined ? 1 : 0]} has a value, ${show(own ?? other ?? [])}`;
  });
}

/** How two TLA+ values differ: both whole if they are short, and otherwise only the parts that are not the same. */
export function differences(first: string, second: string, sides: Sides): string[] {
  const [a, b] = [parseValue(first), parseValue(second)];
  const parts = first.length > SHORT || second.length > SHORT ? compare(a, b, '', sides) : [];
  if (parts.length === 0) return [wholes(a, b, sides)];
  const rest = parts.length - MOST_DIFFERENCES;
  return rest > 0 ? [...parts.slice(0, MOST_DIFFERENCES), `and ${plural(rest, 'more difference')}`] : parts;
}
