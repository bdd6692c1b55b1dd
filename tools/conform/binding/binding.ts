import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import { readYamlSource } from '../../base/yaml/yaml.ts';
import { type Json, parseSteps, valueAt } from '../../trace/json.ts';
import { bindingSchema } from './binding-schema.ts';
import { lintBinding } from './lint.ts';

export { bindingSchema, type Case } from './binding-schema.ts';

/** A binding with its defaults filled in, every event a list of cases, and `spec` and `config` absolute. */
export type Binding = z.output<typeof bindingSchema> & {
  /** The binding's own file, as it was given. */
  path: string;
  /** The line of a key, such as `['events', 'Vote', 0, 'when']`, or of the nearest key above it that the file has. */
  lineOf(keys: readonly PropertyKey[]): number;
};

export type SilentStep = Binding['silent'][number];

export async function loadBinding(path: string): Promise<Binding> {
  const { value, lineOf } = await readYamlSource(path, bindingSchema, lintBinding);
  const beside = (key: string, file: string) => {
    const resolved = resolve(dirname(path), file);
    if (existsSync(resolved)) return resolved;
    throw new InputError(
      `${path}:${lineOf([key])}: ${key}: ${file} does not exist; the path is relative to the binding`,
    );
  };
  const config = value.config && beside('config', value.config);
  return { ...value, spec: beside('spec', value.spec), config, path, lineOf };
}

/** The name by which `events` knows a line, or nothing if the line has none. */
export function eventName(binding: Pick<Binding, 'name'>, value: Json): string {
  const name = valueAt(value, parseSteps(binding.name) ?? []);
  return name === undefined || typeof name === 'object' ? NAMELESS : String(name);
}

/** What a binding calls the lines that have no name, such as a header. */
export const NAMELESS = '(no name)';
