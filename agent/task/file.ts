import { existsSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { readText } from '../../tools/base/files.ts';
import { parseYaml } from '../../tools/base/yaml/yaml.ts';
import { isRemote } from '../../tools/code/repo/url.ts';
import { loadProperties, type Property, propertiesSchema } from './properties.ts';
import { subjectSchema } from './task.ts';

const TASK_FILE = 'task.yaml';

const { from: _, repository, properties: __, ...subject } = subjectSchema.shape;

/** A task's YAML. Paths are relative to the file. */
export const taskFileSchema = z
  .strictObject({
    name: z.string().optional().describe('By default, the name of the file or of its folder'),
    description: z.string().optional().describe('The system in words, for a task without code'),
    module: z.string().regex(/^\w+$/).optional().describe("The name of the spec's module"),
    repository: repository.optional(),
    ...subject,
    properties: z.union([z.string(), propertiesSchema]).default([]).describe('A list, or a file of them'),
  })
  .refine((task) => task.repository ?? task.description, 'a task needs a repository or a description')
  .refine((task) => !(task.probes && task.traces.length > 0), 'give probes or traces, not both');

/** A task for `compare`, with absolute paths. */
export type NamedTask = Omit<z.output<typeof taskFileSchema>, 'properties'> & { name: string; properties: Property[] };

const paths = z.union([
  z.string().transform((path) => [path]),
  z.array(z.object({ path: z.string() }).transform(({ path }) => path)),
]);

/** SysMoBench's task.yaml. Its `version` names a release of the product, not always a ref of this repository. */
const sysMoBenchSchema = z
  .object({
    name: z.string(),
    description: z.string(),
    specModule: z.string().optional(),
    repository: z.object({ url: z.string(), branch: z.string().optional(), commit: z.string().optional() }),
    default_source_file: paths,
    tv: z.object({ target_actions: z.array(z.string()).default([]) }).prefault({}),
  })
  .transform(({ name, description, specModule, repository, default_source_file, tv }) =>
    taskFileSchema.parse({
      name,
      focus: description,
      module: specModule,
      repository: repository.url,
      ref: repository.commit ?? repository.branch,
      files: default_source_file,
      actions: tv.target_actions,
    }),
  );

/** A line of TLA-Prover's problems.jsonl. */
const problemSchema = z.object({
  module: z.string().regex(/^\w+$/),
  topic_desc: z.string().trim().min(1, 'describe the system'),
});

function problemsOf(text: string, file: string): NamedTask[] {
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    // Blank lines in front keep the line numbers of errors true.
    const { module, topic_desc: description } = parseYaml('\n'.repeat(index) + line.trim(), problemSchema, file);
    return { ...taskFileSchema.parse({ description, module }), name: module, properties: [] };
  });
}

async function taskOf(text: string, file: string): Promise<NamedTask> {
  const folder = dirname(resolve(file));
  const isSysMoBench = typeof parseYaml(text, z.looseObject({}), file).repository === 'object';
  const task = parseYaml(text, isSysMoBench ? sysMoBenchSchema : taskFileSchema, file);
  const listed = isSysMoBench && existsSync(join(folder, 'invariants.yaml')) ? 'invariants.yaml' : task.properties;
  return {
    ...task,
    name: task.name ?? (basename(file) === TASK_FILE ? basename(folder) : basename(file, extname(file))),
    repository: task.repository && !isRemote(task.repository) ? resolve(folder, task.repository) : task.repository,
    probes: task.probes && resolve(folder, task.probes),
    traces: task.traces.map((path) => resolve(folder, path)),
    properties: typeof listed === 'string' ? await loadProperties(resolve(folder, listed)) : listed,
  };
}

/** Reads a task's YAML or its folder, ours or SysMoBench's, or a JSONL file of problems in words. */
export async function loadTasks(path: string): Promise<NamedTask[]> {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, TASK_FILE) : path;
  const text = await readText(file);
  const tasks = extname(file).toLowerCase() === '.jsonl' ? problemsOf(text, file) : [await taskOf(text, file)];
  if (tasks.length === 0) throw new InputError(`${file} holds no task`);
  return tasks;
}
