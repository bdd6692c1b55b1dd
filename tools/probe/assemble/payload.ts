import { compareLosslessNumber, isLosslessNumber, parse, stringify } from 'lossless-json';
import type { Fields, Probes } from '../probes-schema.ts';
import type { LogRecord } from '../run/log.ts';

/** Values by their dotted names. */
export type Values = Map<string, unknown>;

export type Aliases = Probes['aliases'];

function compare(a: unknown, b: unknown): number {
  if (isLosslessNumber(a) && isLosslessNumber(b)) return compareLosslessNumber(a, b);
  const [first = '', second = ''] = [stringify(a), stringify(b)];
  return first < second ? -1 : Number(first > second);
}

/** Equal maps, sets and bags get equal text, whatever order the target keeps them in. */
function sorted(key: string, value: unknown): unknown {
  if (!Array.isArray(value)) return Object(value).$bag ?? value;
  if (key === '$set' || key === '$bag') return value.sort(compare);
  return key === '$map' ? value.sort((a, b) => compare(a?.[0], b?.[0])) : value;
}

/** An object that has both names keeps them. */
function aliased(value: unknown, aliases: Aliases): unknown {
  const nameOf = (name: string) => (Object.hasOwn(aliases, name) && aliases[name]) || name;
  if (typeof value === 'string') return nameOf(value);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const keyOf = (key: string) => (Object.hasOwn(value, nameOf(key)) ? key : nameOf(key));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [keyOf(key), inner]));
}

/** A record's values, with every digit kept, or the text of its fault. */
export function parsePayload(
  { payload, meaning: { names, decode } }: LogRecord,
  aliases: Aliases = {},
): Values | string {
  const revive =
    Object.keys(aliases).length > 0 ? (key: string, value: unknown) => aliased(sorted(key, value), aliases) : sorted;
  const parsed = parse(decode && payload.startsWith('[') ? decode(payload) : payload, revive);
  return Array.isArray(parsed) ? new Map(names.map((name, index) => [name, parsed[index]])) : String(parsed);
}

/** Puts values into the shape that probes.yaml gives. One that was never read is null. */
export function shaped(fields: Fields, values: Values | undefined, prefix = ''): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, field]) => [
      name,
      typeof field === 'string' ? (values?.get(prefix + name) ?? null) : shaped(field, values, `${prefix}${name}.`),
    ]),
  );
}
