import { LosslessNumber } from 'lossless-json';
import { InputError } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { formatField, formatJson, isObject, type Json, mapEntries, setMembers } from '../../trace/json.ts';
import { Selection } from './selection.ts';
import { encodeText } from './strings.ts';

const EVERYTHING = new Selection([[]]);

function kindOf(value: Json): string {
  if (setMembers(value)) return 'sets';
  if (Array.isArray(value) || isObject(value)) return 'arrays or objects';
  return value instanceof LosslessNumber ? 'numbers' : `${typeof value}s`;
}

/**
 * The selected parts of an event, with its strings spelt as the harness spells them. If TLC cannot hold one of them,
 * it throws an InputError that begins with `place`.
 */
export function project(event: Json, selected: Selection, place = ''): Json {
  const steps: (string | number)[] = [];

  function refuse(problem: string): never {
    throw new InputError(`${place}: ${formatField(steps)} ${problem}`);
  }

  function requireComparable(values: Json[], part: string): void {
    const kinds = new Set(values.filter((value) => value !== null).map(kindOf));
    if (kinds.size > 1) refuse(`has ${[...kinds].join(' and ')} as ${part}, which TLC cannot compare.`);
  }

  function integer(value: number | LosslessNumber): number {
    if (typeof value === 'number' && (value | 0) === value) return value;
    const cause = /^-?\d+$/.test(String(value)) ? "does not fit TLC's 32-bit integers" : 'is not a 32-bit integer';
    const field = formatField(steps.filter((step) => typeof step === 'string'));
    return refuse(
      `is ${clip(String(value), 40)}, which ${cause}. If only its order matters, add \`rank: [[${field}]]\` to the ` +
        'binding. Otherwise record a smaller value, or do not use the field.',
    );
  }

  function inner(step: string | number, value: Json, selection: Selection): Json {
    steps.push(step);
    const part = partOf(value, selection);
    steps.pop();
    return part;
  }

  function partOf(value: Json, selection: Selection): Json {
    if (typeof value === 'string') return encodeText(value);
    if (typeof value === 'number' || value instanceof LosslessNumber) return integer(value);
    if (Array.isArray(value)) return value.map((item, index) => inner(index + 1, item, selection.item()));
    if (!isObject(value)) return value;
    const members = setMembers(value);
    if (members) {
      requireComparable(members, 'members');
      return { $set: members.map((member) => partOf(member, selection.item())) };
    }
    const entries = mapEntries(value);
    if (entries) {
      const keys = entries.map(([key]) => key);
      requireComparable(keys, 'keys');
      if (new Set(keys.map(formatJson)).size < keys.length) refuse('is a map that has the same key twice.');
      return { $map: entries.map(([key, item]) => [partOf(key, EVERYTHING), partOf(item, selection.entry(key))]) };
    }
    const fields: [string, Json][] = [];
    for (const [key, item] of Object.entries(value)) {
      const read = selection.field(key);
      if (read) fields.push([encodeText(key), inner(key, item, read)]);
    }
    // A record whose one field has a `$` would read as a set or a map.
    return fields.length === 1 && fields[0]?.[0].startsWith('$') ? { $map: fields } : Object.fromEntries(fields);
  }

  return partOf(event, selected);
}
