import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { hashOfFile, resolveInside, writeJson } from '../base/files.ts';
import { readYaml } from '../base/yaml/yaml.ts';
import type { TargetSource } from '../code/repo/source-schema.ts';
import { loadProbes, PROBES_FILE } from '../probe/probes-schema.ts';
import { propertySchema } from './property-schema.ts';
import { RULES } from './rules.ts';

export const SOURCE_FILE = 'source.json';

/** What the user asked of the spec. */
const fittedTaskSchema = z.object({
  focus: z.string().optional(),
  actions: z.array(z.string()).default([]),
  properties: z.array(propertySchema).default([]),
});
export type FittedTask = z.output<typeof fittedTaskSchema>;

/** Which code a spec folder was fitted to. */
const fittedSourceSchema = z.object({
  origin: z.string(),
  commit: z.string().optional(),
  dirty: z.boolean().default(false).describe('The code held changes that are not in the commit'),
  exclude: z.array(z.string()).default([]),
  files: z.record(z.string(), z.string()).default({}).describe('The SHA-256 of each probed file'),
  rules: z.int().positive().default(RULES.first).describe('The rules that the spec was validated under'),
  task: fittedTaskSchema.optional(),
});
export type FittedSource = z.output<typeof fittedSourceSchema>;

async function hashIn(root: string, file: string): Promise<string | undefined> {
  const path = resolveInside(root, file);
  return existsSync(path) ? hashOfFile(path) : undefined;
}

export async function writeFittedSource(
  specFolder: string,
  source: TargetSource,
  original: string,
  rules: number,
  task?: FittedTask,
): Promise<void> {
  const files: FittedSource['files'] = {};
  // An unfinished folder may lack its probes, or have broken ones. Its origin is worth keeping all the same.
  const probes = await loadProbes(join(specFolder, PROBES_FILE)).catch(() => undefined);
  for (const { file } of probes?.probes ?? []) {
    const hash = await hashIn(original, file).catch(() => undefined);
    if (hash) files[file] = hash;
  }
  const { origin, commit, dirty, exclude } = source;
  await writeJson(join(specFolder, SOURCE_FILE), {
    origin,
    commit,
    dirty,
    exclude,
    files,
    rules,
    task: fittedTaskSchema.optional().parse(task),
  } satisfies FittedSource);
}

export async function readFittedSource(specFolder: string): Promise<FittedSource | undefined> {
  const path = join(specFolder, SOURCE_FILE);
  return existsSync(path) ? readYaml(path, fittedSourceSchema) : undefined;
}

/** The probed files that are no longer what the spec was fitted to. */
export async function changedFiles({ files }: FittedSource, root: string): Promise<string[]> {
  const changed: string[] = [];
  for (const [file, hash] of Object.entries(files)) if ((await hashIn(root, file)) !== hash) changed.push(file);
  return changed;
}
