import { extname } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { readText } from '../../tools/base/files.ts';
import { parseYaml } from '../../tools/base/yaml/yaml.ts';
import { fromTla, isTla } from './properties-tla.ts';
import { fromSentence, fromWords } from './properties-words.ts';

const MAX_MEBIBYTES = 1;
const WORDS_IN_A_NAME = 6;

const kindSchema = z.enum(['safety', 'liveness']);

/** A property that the user requires of the spec. */
export const propertySchema = z.object({
  /** A TLA+ identifier, unique among the properties. The spec defines the property under this name. */
  name: z.string(),
  kind: kindSchema.optional(),
  /** The property in words. */
  text: z.string().optional(),
  /** Its TLA+ definition, after those of its helpers. */
  tla: z.string().optional(),
  /** TLA+ that says the same of some other spec's variables. */
  example: z.string().optional(),
});
export type Property = z.infer<typeof propertySchema>;

/** A property as a file gives it: the name may be missing, repeated, or no identifier. */
export type Draft = Partial<Property>;

const isKind = (text: string) => kindSchema.safeParse(text).success;
const prose = z
  .string()
  .trim()
  .nullish()
  .transform((text) => text || undefined);

/** Our own keys, and SysMoBench's. */
const entrySchema = z
  .object({
    name: prose,
    kind: kindSchema.optional(),
    type: z.string().toLowerCase().refine(isKind, 'must be safety or liveness').pipe(kindSchema).optional(),
    text: prose,
    description: prose,
    natural_language: prose,
    formal_description: prose,
    scope: prose,
    tla: prose,
    example: prose,
    tla_example: prose,
  })
  .transform((entry): Draft => {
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
    if (!LIST_KEYS.includes(key)) return [toEntry({ [key]: value })];
    const { data: type } = kindSchema.safeParse(key);
    return entriesOf(value).map((entry) => (isMapping(entry) ? { type, ...entry } : entry));
  });
}

/** Properties as YAML holds them, for a file of their own or for a task's `properties`. */
export const propertiesSchema = z.preprocess(entriesOf, z.array(entrySchema)).transform(withNames);

/** Reads properties in YAML or JSON, in TLA+, or in words. */
export async function loadProperties(file: string): Promise<Property[]> {
  const text = (await readText(file, MAX_MEBIBYTES)).replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
  const properties = text.trim() ? await parseProperties(text, file) : [];
  if (properties.length === 0) throw new InputError(`${file} holds no properties`);
  return properties;
}

async function parseProperties(text: string, file: string): Promise<Property[]> {
  const extension = extname(file).toLowerCase();
  if (['.yaml', '.yml', '.json'].includes(extension)) return parseYaml(text, propertiesSchema, file);
  const isFormal = extension === '.tla' || (await isTla(text));
  return withNames(await (isFormal ? fromTla(text, file) : fromWords(text, file)));
}

/** Words of the language, and names that nearly every spec defines for itself. */
const TAKEN_NAMES = `ASSUME ASSUMPTION AXIOM BOOLEAN CASE CHOOSE CONSTANT CONSTANTS DOMAIN ELSE ENABLED EXCEPT EXTENDS
  FALSE IF IN INSTANCE LAMBDA LET LOCAL MODULE OTHER RECURSIVE STRING SUBSET THEN THEOREM TRUE UNCHANGED UNION VARIABLE
  VARIABLES WITH Init Next Spec Nat Int Seq`.split(/\s+/);

function identifierOf(words: string): string {
  if (/^(?![SW]F_)\w*[A-Za-z]\w*$/.test(words)) return words;
  const parts =
    words
      .normalize('NFD')
      .replace(/\p{M}|['’]/gu, '')
      .match(/[A-Za-z\d]+/g) ?? [];
  const name = parts.slice(0, WORDS_IN_A_NAME).map((part) => part.charAt(0).toUpperCase() + part.slice(1));
  return /[A-Za-z]/.test(name.join('')) ? name.join('') : 'Property';
}

function withNames(drafts: Draft[]): Property[] {
  const taken = new Set(TAKEN_NAMES);
  return drafts.map(({ name: given, ...draft }) => {
    const defined = [...(draft.tla ?? '').matchAll(/^(\w+)\s*==/gm)].at(-1)?.[1];
    const base = identifierOf(given || defined || draft.text || '');
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}${count}`;
    taken.add(name);
    return { name, ...draft };
  });
}
