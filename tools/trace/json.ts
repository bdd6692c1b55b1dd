import { LosslessNumber, stringify } from 'lossless-json';

/** A value of a trace. A number that a double cannot hold exactly keeps its digits as a LosslessNumber. */
export type Json = null | boolean | number | string | LosslessNumber | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** The object keys that lead to a field. It passes through arrays, `$set` members and `$map` values without a step. */
export type FieldPath = readonly string[];

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);
}

function tagged(value: Json, tag: string): Json[] | undefined {
  if (!isObject(value)) return undefined;
  const content = value[tag];
  return Array.isArray(content) && Object.keys(value).length === 1 ? content : undefined;
}

/** The members of `{"$set": [...]}`, or nothing for any other value. */
export function setMembers(value: Json): Json[] | undefined {
  return tagged(value, '$set');
}

/** The pairs of `{"$map": [[key, value], ...]}`, or nothing for any other value. */
export function mapEntries(value: Json): [Json, Json][] | undefined {
  const pairs = tagged(value, '$map');
  return pairs?.every((pair): pair is [Json, Json] => Array.isArray(pair) && pair.length === 2) ? pairs : undefined;
}

export function formatJson(value: Json): string {
  return stringify(value) ?? 'null';
}

const FIELD_STEP = /\.([^.[\]\s()]+)|\["([^"]*)"\]|\[(\d+)\]/gy;

/** Reads `e.msg["a-b"]` or `msg.zxid`. An index, as in `e.args[1]`, comes back as a number. */
export function parseSteps(text: string): (string | number)[] | undefined {
  const rest = /^e[.[]/.test(text) ? text.slice(1) : `.${text}`;
  const steps = [...rest.matchAll(FIELD_STEP)];
  if (steps.map(([step]) => step).join('') !== rest) return undefined;
  return steps.map(([, name, quoted, index]) => name ?? quoted ?? Number(index));
}

export function parseField(text: string): FieldPath | undefined {
  return parseSteps(text)?.filter((step) => typeof step === 'string');
}

/** Spells a field as `rank` and `unused` do: `msg.term`, or `msg["a b"]`. */
export function formatField(path: readonly (string | number)[]): string {
  const spell = (step: string | number) =>
    typeof step === 'string' && /^[^.[\]\s()]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  const text = path.map(spell).join('');
  return text.startsWith('.') && path[0] !== 'e' ? text.slice(1) : `e${text}`;
}

/** The one value at the end of `steps`. Indexes count from 1, as in TLA+. */
export function valueAt(value: Json | undefined, steps: readonly (string | number)[]): Json | undefined {
  let inner = value;
  for (const step of steps) {
    if (typeof step === 'number') inner = Array.isArray(inner) ? inner[step - 1] : undefined;
    else inner = isObject(inner) && Object.hasOwn(inner, step) ? inner[step] : undefined;
  }
  return inner;
}

/** A copy of `value` in which `change` has replaced everything that `path` reaches. */
export function mapField(value: Json, path: FieldPath, change: (value: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapField(item, path, change));
  const members = setMembers(value);
  if (members) return { $set: members.map((member) => mapField(member, path, change)) };
  const entries = mapEntries(value);
  if (entries) return { $map: entries.map(([key, item]) => [key, mapField(item, path, change)]) };
  const [key, ...rest] = path;
  if (key === undefined) return change(value);
  const field = valueAt(value, [key]);
  return isObject(value) && field !== undefined ? { ...value, [key]: mapField(field, rest, change) } : value;
}
