import { z } from 'zod';
import { kindSchema, type StatedProperty } from '../../tools/gate/property-schema.ts';
import { fromSentence } from './properties-words.ts';

const prose = z
  .string()
  .trim()
  .nullish()
  .transform((text) => text || undefined);

const choice = z.enum(kindSchema.options, 'must be safety or liveness').optional();
const kind = prose.transform((text) => text?.toLowerCase()).pipe(choice);

/** Our own keys, and SysMoBench's. */
const entrySchema = z
  .object({
    name: prose,
    // In this form the JSON schema lists the choices.
    kind: z.preprocess((text) => kind.safeParse(text).data ?? (text || undefined), choice),
    type: kind,
    text: prose,
    description: prose,
    natural_language: prose,
    formal_description: prose,
    scope: prose,
    tla: prose,
    example: prose,
    tla_example: prose,
  })
  .transform((entry): StatedProperty => {
    const { text, description, natural_language, formal_description, scope } = entry;
    const words = [text, description, natural_language, formal_description, scope && `Scope: ${scope}`];
    return {
      name: entry.name,
      kind: entry.kind ?? entry.type,
      text: words.filter(Boolean).join('\n') || undefined,
      tla: entry.tla,
      example: entry.example ?? entry.tla_example,
    };
  })
  .refine(({ text, tla, example }) => text || tla || example, 'a property needs `text`, `tla` or `example`');

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Spells out the short forms: a sentence, and `Name: words`. */
function toEntry(item: unknown): unknown {
  if (typeof item === 'string') return fromSentence(item);
  const [only, ...others] = isMapping(item) ? Object.entries(item) : [];
  if (!only || others.length > 0 || only[0] in entrySchema.in.shape) return item;
  const [name, value] = only;
  return isMapping(value) ? { name, ...value } : { name, text: value };
}

const LIST_KEYS = ['invariants', 'properties', 'safety', 'liveness'];

function entriesOf(document: unknown): unknown[] {
  if (!isMapping(document)) return [document ?? []].flat().map(toEntry);
  if ('name' in document) return [document];
  return Object.entries(document).flatMap(([key, value]) => {
    if (key === 'metadata' || key === 'version') return [];
    if (!LIST_KEYS.includes(key.toLowerCase()) || (!LIST_KEYS.includes(key) && !Array.isArray(value)))
      return [toEntry({ [key]: value })];
    const { data: type } = kindSchema.safeParse(key.toLowerCase());
    return entriesOf(value).map((entry) => (isMapping(entry) ? { type, ...entry } : entry));
  });
}

/** Properties as YAML holds them, for a file of their own or for a task's `properties`. */
export const propertiesSchema = z.preprocess(entriesOf, z.array(entrySchema));
