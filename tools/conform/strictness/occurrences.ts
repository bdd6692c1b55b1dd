import { pick, type Random } from '../../base/random.ts';
import {
  type FieldPath,
  formatJson,
  isObject,
  type Json,
  type JsonObject,
  mapEntries,
  setMembers,
} from '../../trace/json.ts';

/** A place in an event that can be corrupted: a scalar, or the items of an array, a `$set` or a `$map`. */
export interface Occurrence {
  field: FieldPath;
  /** Keys and 0-based indexes into the JSON itself. */
  steps: (string | number)[];
  /** The object that has the field. */
  record?: JsonObject;
  value: Json;
  /** For a map these are its pairs. */
  items?: Json[];
  isMap?: boolean;
}

/** The occurrences of an event, or with `only` those of one field. */
export function occurrencesOf(event: Json, only?: FieldPath): Occurrence[] {
  const occurrences: Occurrence[] = [];
  function visit(value: Json, field: FieldPath, steps: Occurrence['steps'], record?: JsonObject): void {
    const entries = mapEntries(value);
    const items = Array.isArray(value) ? value : (setMembers(value) ?? entries);
    const isWanted = !only || only.length === field.length;
    if (items) {
      const at = Array.isArray(value) ? steps : [...steps, entries ? '$map' : '$set'];
      if (isWanted) occurrences.push({ field, steps: at, record, value: items, items, isMap: entries !== undefined });
      for (const [index, item] of items.entries()) {
        if (entries) visit(entries[index]?.[1] ?? null, field, [...at, index, 1], record);
        else visit(item, field, [...at, index], record);
      }
    } else if (isObject(value)) {
      const keys = Object.keys(value).filter((key) => !only || key === only[field.length]);
      for (const key of keys) visit(value[key] ?? null, [...field, key], [...steps, key], value);
    } else if (isWanted) occurrences.push({ field, steps, record, value });
  }
  visit(event, [], []);
  return occurrences;
}

export function replaced(value: Json, [step, ...steps]: Occurrence['steps'], replacement: Json): Json {
  if (step === undefined) return replacement;
  if (Array.isArray(value))
    return value.map((item, index) => (index === step ? replaced(item, steps, replacement) : item));
  return isObject(value) ? { ...value, [step]: replaced(value[step] ?? null, steps, replacement) } : value;
}

/** A value that the occurrence could have had, going by `seen`: the field's scalars, or its collections' items. */
export function plausibleFor(occurrence: Occurrence, seen: Json[], random: Random): Json | undefined {
  const { value, items, isMap } = occurrence;
  if (typeof value === 'boolean') return !value;
  if (!items) {
    const fits = (other: Json) => other === null || value === null || typeof other === typeof value;
    return pick(
      seen.filter((other) => other !== value && fits(other)),
      random,
    );
  }
  const identity = (item: Json) => formatJson(isMap && Array.isArray(item) ? (item[0] ?? null) : item);
  const present = new Set(items.map(identity));
  const foreign = pick(
    seen.filter((item) => !present.has(identity(item))),
    random,
  );
  if (foreign !== undefined && (items.length === 0 || random(2) === 0)) return [...items, foreign];
  return items.length > 0 ? items.toSpliced(random(items.length), 1) : undefined;
}

/** A value that the field never has. It shows whether the field is checked at all, and says nothing of how well. */
export function wildFor({ value, items, isMap }: Occurrence, seen: Json[]): Json {
  if (items) return items.length > 0 ? [] : [isMap ? [0, 0] : 0];
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'string') return `${value}~`;
  return Math.max(0, ...[value, ...seen].filter((other) => typeof other === 'number')) + 1;
}
