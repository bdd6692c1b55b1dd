import { type Document, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { readText } from '../files.ts';
import { MEBIBYTE } from '../machine.ts';
import { listed } from '../text.ts';
import { listKnownKeys, problemsOf } from './issues.ts';
import { asMeant } from './lenient.ts';
import { type Keys, offsetOf } from './places.ts';
import { type Fault, structureFaults } from './structure.ts';
import { syntaxFaults } from './syntax-faults.ts';

const MAX_MEBIBYTES = 1;
const MAX_FAULTS_SHOWN = 10;

/** Finds text that is valid YAML, but that YAML reads otherwise than its writer meant. */
export type Lint = (document: Document, text: string) => Fault[];

function dataOf(document: Document, file: string): unknown {
  visit(document, {
    Scalar(_, scalar) {
      // YAML's `Null` and `NULL` are names in TLA+ and in code.
      if (scalar.value === null && scalar.source?.startsWith('N')) scalar.value = scalar.source;
    },
  });
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
}

function formatKeys(keys: Keys): string {
  const text = keys.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return text && `${text.replace(/^\./, '')}: `;
}

function schemaFaults(error: z.ZodError, data: unknown, document: Document): Fault[] {
  const faults = new Map<string, Fault>();
  for (const { keys, at, message } of problemsOf(error.issues, data)) {
    const offset = offsetOf(document, at ?? keys);
    // A mistake under an anchor comes back once for each of its aliases.
    if (!faults.has(offset + message)) faults.set(offset + message, { offset, message: formatKeys(keys) + message });
  }
  return [...faults.values()];
}

/** `lineOf` gives the line of some keys, or of the nearest ones above them that the file has. */
function parseLocated<S extends z.ZodType>(source: string, schema: S, file: string, lint?: Lint) {
  if (source.length > MAX_MEBIBYTES * MEBIBYTE)
    throw new InputError(`${file} is over the limit of ${MAX_MEBIBYTES} MiB`);
  const text = source.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const errorOf = (faults: Fault[]) => {
    const lines = faults
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => `${file}:${lineAt(offset)}: ${message}`);
    return new InputError(listed(lines, MAX_FAULTS_SHOWN, '\n'));
  };

  const document = parseDocument(text, {
    merge: true,
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });
  for (const check of [syntaxFaults, () => structureFaults(document, lineAt), lint]) {
    const faults = check?.(document, text) ?? [];
    if (faults.length > 0) throw errorOf(faults);
  }
  if (document.contents === null) throw new InputError(`${file} is empty`);
  const data = dataOf(document, file);
  const strict = schema.safeParse(data, { error: listKnownKeys });
  const meant = strict.success ? data : asMeant(data, strict.error.issues);
  const parsed = strict.success ? strict : schema.safeParse(meant, { error: listKnownKeys });
  if (!parsed.success) throw errorOf(schemaFaults(parsed.error, data, document));
  return { value: parsed.data, lineOf: (keys: Keys) => lineAt(offsetOf(document, keys)) };
}

/** Parses YAML or JSON against a schema. Errors name the file, the line and the cause. */
export function parseYaml<S extends z.ZodType>(text: string, schema: S, file: string): z.output<S> {
  return parseLocated(text, schema, file).value;
}

/** Like `readYaml`, for a caller that points at the file's lines later. */
export async function readYamlSource<S extends z.ZodType>(path: string, schema: S, lint?: Lint) {
  return parseLocated(await readText(path, MAX_MEBIBYTES), schema, path, lint);
}

export async function readYaml<S extends z.ZodType>(path: string, schema: S): Promise<z.output<S>> {
  return (await readYamlSource(path, schema)).value;
}
