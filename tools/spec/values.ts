import { singleSpaced } from '../base/text.ts';

/**
 * A TLA+ value as JSON, in the form that traces use. A sequence is an array and a record is an object. Field names
 * that start with $ cannot be written in TLA+, so the other kinds do not clash with records.
 */
export type Value =
  | boolean
  | number
  | string
  | Value[]
  | { $set: Value[] }
  | { $map: [Value, Value][] }
  | { $model: string }
  /** What TLC prints without listing it, such as `Nat`, `SUBSET S` or a very long interval. */
  | { $text: string }
  | { [field: string]: Value };

export type ValueView =
  | { kind: 'scalar'; value: boolean | number | string }
  | { kind: 'sequence' | 'set'; items: Value[] }
  | { kind: 'map'; pairs: [Value, Value][] }
  | { kind: 'record'; fields: [string, Value][] }
  | { kind: 'model' | 'text'; text: string };

/** The value under a tag that a `switch` can tell apart. */
export function viewOf(value: Value): ValueView {
  if (typeof value !== 'object') return { kind: 'scalar', value };
  if (Array.isArray(value)) return { kind: 'sequence', items: value };
  if ('$set' in value) return { kind: 'set', items: value.$set as Value[] };
  if ('$map' in value) return { kind: 'map', pairs: value.$map as [Value, Value][] };
  if ('$model' in value) return { kind: 'model', text: value.$model as string };
  if ('$text' in value) return { kind: 'text', text: value.$text as string };
  return { kind: 'record', fields: Object.entries(value) };
}

const MAX_LISTED_INTERVAL = 10_000;
const ESCAPES: Record<string, string> = { '"': '"', '\\': '\\', n: '\n', r: '\r', t: '\t', f: '\f' };
const ESCAPED = Object.fromEntries(Object.entries(ESCAPES).map(([letter, character]) => [character, `\\${letter}`]));

export const quote = (text: string) => `"${text.replace(/["\\\n\r\t\f]/g, (character) => ESCAPED[character] ?? '')}"`;

const RESERVED = new Set(
  `ACTION ASSUME ASSUMPTION AXIOM BOOLEAN BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF DEFINE DEFS DOMAIN ELSE
   ENABLED EXCEPT EXTENDS FALSE HAVE HIDE IF IN INSTANCE LAMBDA LEMMA LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER
   PICK PROOF PROPOSITION PROVE QED RECURSIVE STATE STRING SUBSET SUFFICES TAKE TEMPORAL THEN THEOREM TRUE UNCHANGED
   UNION USE VARIABLE VARIABLES WITH WITNESS`.split(/\s+/),
);

export const isIdentifier = (name: string) => /^(?![WS]F_)\w*[A-Za-z]\w*$/.test(name) && !RESERVED.has(name);

/** TLA+ text for a value, on one line. A function needs the TLC module, for `:>` and `@@`. */
export function formatValue(value: Value, nameOfModelValue = (name: string) => name): string {
  const format = (inner: Value) => formatValue(inner, nameOfModelValue);
  const functionOf = (pairs: [Value, Value][]) =>
    pairs.length === 0 ? '<<>>' : `(${pairs.map(([key, item]) => `${format(key)} :> ${format(item)}`).join(' @@ ')})`;
  const view = viewOf(value);
  switch (view.kind) {
    case 'scalar':
      return typeof view.value === 'string' ? quote(view.value) : String(view.value).toUpperCase();
    case 'sequence':
      return `<<${view.items.map(format).join(', ')}>>`;
    case 'set':
      return `{${view.items.map(format).join(', ')}}`;
    case 'map':
      return functionOf(view.pairs);
    case 'record':
      return view.fields.length > 0 && view.fields.every(([name]) => isIdentifier(name))
        ? `[${view.fields.map(([name, item]) => `${name} |-> ${format(item)}`).join(', ')}]`
        : functionOf(view.fields);
    case 'model':
      return nameOfModelValue(view.text);
    case 'text':
      return view.text;
  }
}

/** Reads a value as TLC prints it. What has no form as data becomes `$text`. */
export function parseValue(text: string): Value {
  return new Reader(text).value();
}

/** Reads a state as TLC prints it: `/\ x = 1` for each variable, and no bullet when there is only one. */
export function parseState(text: string): Record<string, Value> {
  const [, ...parts] = (text.startsWith('/\\') ? text : `/\\ ${text}`).split(/^\/\\ (\w+) = /m);
  const state: [string, Value][] = [];
  for (let index = 0; index < parts.length; index += 2) {
    state.push([parts[index] ?? '', parseValue(parts[index + 1] ?? '')]);
  }
  return Object.fromEntries(state);
}

/** The values among printed lines. TLC breaks a long value over several lines. */
export function parsePrinted(lines: string[]): Value[] {
  const values: Value[] = [];
  let pending = '';
  let depth = 0;
  for (const line of lines.filter((text) => text !== '')) {
    pending += `${line}\n`;
    for (const [token] of line.matchAll(/"(?:[^"\\]|\\.)*"|<<|>>|[()[\]{}]/g)) depth += depthChange(token);
    if (depth > 0) continue;
    values.push(parseValue(pending));
    pending = '';
    depth = 0;
  }
  return values;
}

const depthChange = (token: string) =>
  Number(['<<', '(', '[', '{'].includes(token)) - Number(['>>', ')', ']', '}'].includes(token));

const STRING = /"(?:[^"\\]|\\.)*"/y;
const INTERVAL = /(-?\d+)\.\.(-?\d+)/y;
const WORD = /-?\w+/y;
/** TLC prints a record's field names bare, whatever they hold. */
const FIELD = /([^\n]*?)\s*\|->/y;
const FOLLOWER = /,|>>|:>|@@|[)\]}]|$/y;
const ANY_TOKEN = /"(?:[^"\\]|\\.)*"|<<|>>|\w+|./sy;
const SPACE = /\s*/y;

class Reader {
  private offset = 0;

  constructor(private readonly text: string) {}

  value(): Value {
    this.match(SPACE);
    const start = this.offset;
    const value = this.structured();
    if (value !== undefined && this.atFollower()) return value;
    this.offset = start;
    for (let depth = 0; this.offset < this.text.length && (depth > 0 || !this.atFollower()); ) {
      depth += depthChange(this.match(ANY_TOKEN)?.[0] ?? '');
    }
    return { $text: singleSpaced(this.text.slice(start, this.offset)) };
  }

  private structured(): Value | undefined {
    if (this.skip('<<')) return this.list(',', '>>', () => this.value());
    if (this.skip('{')) {
      const items = this.list(',', '}', () => this.value());
      return items && { $set: items };
    }
    if (this.skip('[')) {
      const fields = this.list(',', ']', () => this.pair(this.match(FIELD)?.[1]));
      return fields && Object.fromEntries(fields);
    }
    if (this.skip('(')) {
      const pairs = this.list('@@', ')', () => {
        const key = this.value();
        return this.pair(this.skip(':>') ? key : undefined);
      });
      return pairs && { $map: pairs };
    }
    return this.scalar();
  }

  private scalar(): Value | undefined {
    const string = this.match(STRING)?.[0];
    if (string) return string.slice(1, -1).replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter);
    const interval = this.match(INTERVAL);
    if (interval) {
      const low = Number(interval[1]);
      const length = Math.max(0, Number(interval[2]) - low + 1);
      return length > MAX_LISTED_INTERVAL ? undefined : { $set: Array.from({ length }, (_, index) => low + index) };
    }
    const word = this.match(WORD)?.[0];
    if (word === undefined || ['Nat', 'Int', 'STRING'].includes(word)) return undefined;
    if (word === 'TRUE' || word === 'FALSE') return word === 'TRUE';
    return /^-?\d+$/.test(word) ? Number(word) : { $model: word };
  }

  private pair<Key>(key: Key | undefined): [Key, Value] | undefined {
    return key === undefined ? undefined : [key, this.value()];
  }

  private list<Item>(separator: string, closing: string, read: () => Item | undefined): Item[] | undefined {
    const items: Item[] = [];
    while (!this.skip(closing)) {
      const item = items.length === 0 || this.skip(separator) ? read() : undefined;
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }

  private atFollower(): boolean {
    this.match(SPACE);
    FOLLOWER.lastIndex = this.offset;
    return FOLLOWER.test(this.text);
  }

  private skip(token: string): boolean {
    this.match(SPACE);
    if (!this.text.startsWith(token, this.offset)) return false;
    this.offset += token.length;
    this.match(SPACE);
    return true;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }
}
