import { LosslessNumber } from 'lossless-json';
import { InputError } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import {
  formatField,
  formatJson,
  isObject,
  type Json,
  type JsonObject,
  mapEntries,
  setMembers,
} from '../../trace/json.ts';
import { EVERYTHING, type Selection } from './selection.ts';
import { quoteString } from './strings.ts';

const MAX_INTEGER = 2 ** 31 - 1;
const MIN_INTEGER = -(2 ** 31);
/** Objects keyed by ids have a new shape on every line. Past this many shapes they are written as functions. */
const MAX_CONSTRUCTORS = 500;
const RESERVED = new Set(
  `ACTION ASSUME ASSUMPTION AXIOM BOOLEAN BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF DEFINE DEFS DOMAIN ELSE
   ENABLED EXCEPT EXTENDS FALSE HAVE HIDE IF IN INSTANCE LAMBDA LEMMA LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER
   PICK PROOF PROPOSITION PROVE QED RECURSIVE STATE STRING SUBSET SUFFICES TAKE TEMPORAL THEN THEOREM TRUE UNCHANGED
   UNION USE VARIABLE VARIABLES WITH WITNESS`.split(/\s+/),
);

export function isIdentifier(name: string): boolean {
  return /^(?![WS]F_)_*[A-Za-z]\w*$/.test(name) && !RESERVED.has(name);
}

/** Joins `key :> value` pairs as a balanced tree, since SANY and TLC recurse once for each level of `@@`. */
function functionOf(pairs: string[]): string {
  if (pairs.length === 0) return '<<>>';
  if (pairs.length <= 8) return `(${pairs.join(' @@ ')})`;
  const half = pairs.length >> 1;
  return `(${functionOf(pairs.slice(0, half))} @@ ${functionOf(pairs.slice(half))})`;
}

function kindOf(value: Json): string {
  if (setMembers(value)) return 'sets';
  if (Array.isArray(value) || isObject(value)) return 'arrays or objects';
  return value instanceof LosslessNumber ? 'numbers' : `${typeof value}s`;
}

/**
 * Writes a trace's values as TLA+, for a module that extends Integers and TLC. Records go through one constructor per
 * shape, because the linter of TLC 1.8.0 takes time quadratic in the number of record literals.
 */
export class LiteralWriter {
  /** Whether a value that was written holds `null`, so that the module must declare its model value. */
  usesNull = false;
  private readonly constructors = new Map<string, { name: string; keys: string[] }>();
  private steps: (string | number)[] = [];
  private place = { file: '', line: 0 };

  /** Every name that the writer defines begins with `prefix`. */
  constructor(
    private readonly prefix: string,
    private readonly nullName = 'Null',
  ) {}

  /** The selected parts of `value`. Throws an InputError if TLC cannot hold one of them. */
  write(value: Json, selection: Selection, place: { file: string; line: number }): string {
    this.steps = [];
    this.place = place;
    return this.value(value, selection);
  }

  /** The constructors of everything written so far. They must stand before the literals. */
  definitions(): string {
    return [...this.constructors.values()]
      .map(({ name, keys }) => {
        const parameter = (key: string) => `${this.prefix}_${key}_`;
        const fields = keys.map((key) => `${key} |-> ${parameter(key)}`);
        return `${name}(${keys.map(parameter).join(', ')}) ==\n    [${fields.join(', ')}]`;
      })
      .join('\n');
  }

  private value(value: Json, selection: Selection): string {
    if (typeof value === 'string') return quoteString(value);
    if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
    if (typeof value === 'number' || value instanceof LosslessNumber) return this.integer(value);
    if (value === null) {
      this.usesNull = true;
      return this.nullName;
    }
    if (Array.isArray(value)) {
      return `<<${value.map((item, index) => this.inner(index + 1, item, selection.item())).join(', ')}>>`;
    }
    const members = setMembers(value);
    if (members) {
      this.requireComparable(members, 'members');
      return `{${members.map((member) => this.value(member, selection.item())).join(', ')}}`;
    }
    const entries = mapEntries(value);
    return entries ? this.map(entries, selection) : this.record(value, selection);
  }

  private inner(step: string | number, value: Json, selection: Selection): string {
    this.steps.push(step);
    const text = this.value(value, selection);
    this.steps.pop();
    return text;
  }

  private integer(value: number | LosslessNumber): string {
    if (typeof value === 'number' && Number.isInteger(value) && value >= MIN_INTEGER && value <= MAX_INTEGER) {
      return value === MIN_INTEGER ? `(-${MAX_INTEGER} - 1)` : String(value);
    }
    const cause = /^-?\d+$/.test(String(value)) ? "does not fit TLC's 32-bit integers" : 'is not a 32-bit integer';
    const field = formatField(this.steps.filter((step) => typeof step === 'string'));
    return this.refuse(
      `is ${clip(String(value), 40)}, which ${cause}. If only its order matters, add \`rank: [[${field}]]\` to the ` +
        'binding. Otherwise record a smaller value, or do not use the field.',
    );
  }

  private map(entries: [Json, Json][], selection: Selection): string {
    const keys = entries.map(([key]) => key);
    this.requireComparable(keys, 'keys');
    if (new Set(keys.map(formatJson)).size < keys.length) this.refuse('is a map that has the same key twice.');
    return functionOf(
      entries.map(([key, item]) => `${this.value(key, EVERYTHING)} :> ${this.value(item, selection.entry(key))}`),
    );
  }

  private record(object: JsonObject, selection: Selection): string {
    const keys: string[] = [];
    const values: string[] = [];
    for (const [key, item] of Object.entries(object)) {
      const read = selection.field(key);
      if (!read) continue;
      keys.push(key);
      values.push(this.inner(key, item, read));
    }
    const name = this.constructorOf(keys);
    if (name) return `${name}(${values.join(', ')})`;
    return functionOf(keys.map((key, index) => `${quoteString(key)} :> ${values[index]}`));
  }

  private constructorOf(keys: string[]): string | undefined {
    const shape = JSON.stringify(keys);
    const known = this.constructors.get(shape);
    if (known) return known.name;
    if (keys.length === 0 || this.constructors.size >= MAX_CONSTRUCTORS || !keys.every(isIdentifier)) return undefined;
    const name = `${this.prefix}Record${this.constructors.size + 1}`;
    this.constructors.set(shape, { name, keys });
    return name;
  }

  private requireComparable(values: Json[], part: string): void {
    const kinds = new Set(values.filter((value) => value !== null).map(kindOf));
    if (kinds.size > 1) this.refuse(`has ${[...kinds].join(' and ')} as ${part}, which TLC cannot compare.`);
  }

  private refuse(problem: string): never {
    throw new InputError(`${this.place.file}:${this.place.line}: ${formatField(this.steps)} ${problem}`);
  }
}
