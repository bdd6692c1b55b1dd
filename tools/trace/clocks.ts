import { InputError } from '../base/errors.ts';
import { clip } from '../base/text.ts';
import { formatJson, isObject, type Json, mapEntries } from './json.ts';
import { digitsOf } from './rank.ts';

/** A moment as exact decimal digits. Nanoseconds since 1970 do not fit a double. */
export type Clock = string;

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(Z|[+-]\d\d:?\d\d)?$/;

function timestamp(text: string): Clock | undefined {
  const [, day, time, fraction = '0', zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  const seconds = Date.parse(`${day}T${time}${zone}`) / 1000;
  return seconds >= 0 ? `${seconds}.${fraction}` : undefined;
}

/** An event's vector exceeds that of every event that it depends on, so the sum of its entries is a Lamport clock. */
function vectorSum(value: Json): Clock | undefined {
  const named = Array.isArray(value) ? mapEntries({ $map: value }) : mapEntries(value);
  const counts = named?.map(([, count]) => count) ?? (isObject(value) ? Object.values(value) : value);
  if (!Array.isArray(counts) || !counts.every((count) => typeof count === 'number')) return undefined;
  return String(counts.reduce((sum, count) => sum + count, 0));
}

/** Reads a number, an ISO 8601 time or a vector clock. `place` names the field in an error. */
export function readClock(value: Json | undefined, place: string): Clock {
  if (value === undefined) throw new InputError(`${place} is missing, and every line needs its clock`);
  const clock = digitsOf(value) ?? (typeof value === 'string' ? timestamp(value) : vectorSum(value));
  if (clock !== undefined) return clock;
  throw new InputError(`${place} is ${clip(formatJson(value), 60)}, not a number, an ISO 8601 time or a vector clock`);
}
