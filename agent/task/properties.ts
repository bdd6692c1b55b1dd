import { extname, resolve } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import { readText } from '../../tools/base/files.ts';
import { parseYaml } from '../../tools/base/yaml/yaml.ts';
import type { StatedProperty, TaskProperty } from '../../tools/gate/property-schema.ts';
import { propertiesSchema } from './properties-schema.ts';
import { fromTla, isTla, lastDefinedIn } from './properties-tla.ts';
import { fromWords } from './properties-words.ts';

const MAX_MEBIBYTES = 1;
const WORDS_IN_A_NAME = 6;

/** Reads a file of properties in YAML or JSON, in TLA+, or in words. */
export async function loadProperties(file: string): Promise<TaskProperty[]> {
  const text = (await readText(file, MAX_MEBIBYTES)).replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
  const properties = text.trim() ? await parseProperties(text, file) : [];
  if (properties.length === 0) throw new InputError(`${file} holds no properties`);
  return withNames(properties);
}

/** A task's `properties`: a list, or the name of a file in `folder`. */
export function resolveProperties(given: string | StatedProperty[], folder: string): Promise<TaskProperty[]> {
  return typeof given === 'string' ? loadProperties(resolve(folder, given)) : withNames(given);
}

async function parseProperties(text: string, file: string): Promise<StatedProperty[]> {
  const extension = extname(file).toLowerCase();
  if (['.yaml', '.yml', '.json'].includes(extension)) return parseYaml(text, propertiesSchema, file);
  return extension === '.tla' || (await isTla(text)) ? fromTla(text, file) : fromWords(text, file);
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

async function withNames(stated: StatedProperty[]): Promise<TaskProperty[]> {
  const taken = new Set(TAKEN_NAMES);
  const properties: TaskProperty[] = [];
  for (const { name: given, ...property } of stated) {
    const base = identifierOf(given || (property.tla && (await lastDefinedIn(property.tla))) || property.text || '');
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}${count}`;
    taken.add(name);
    properties.push({ name, ...property });
  }
  return properties;
}
