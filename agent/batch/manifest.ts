import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { readYamlSource } from '../../tools/base/yaml/yaml.ts';
import { isRemote } from '../../tools/code/repo/url.ts';
import { budgetSchema } from '../budget.ts';
import { resolveTask } from '../create.ts';
import { parsePrice } from '../providers/cost.ts';
import { checkModelName, defaultModel, priceOf, recordingOf, resolveModel } from '../providers/open.ts';
import { readRecording } from '../providers/recording.ts';
import { loadProperties, propertiesSchema } from '../task/properties.ts';
import { type Task, type TaskInput, taskSchema } from '../task/task.ts';
import { parseUntil } from './deadline.ts';

const MAX_NAME_LENGTH = 60;

/** Makes every key optional and drops its default, which would otherwise hide the manifest's own. */
function bare<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const entries = Object.entries(shape).map(([key, schema]) => [
    key,
    z.optional(schema instanceof z.ZodDefault ? schema.unwrap() : schema),
  ]);
  return z.strictObject(Object.fromEntries(entries) as { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> });
}

const defaultsSchema = bare(taskSchema.shape).extend({
  budget: bare(budgetSchema.shape).optional(),
  price: z.union([z.string().describe('input,output[,cacheRead[,cacheWrite]]'), taskSchema.shape.price]).optional(),
  properties: z.union([z.string().describe('A file of properties'), propertiesSchema]).optional(),
});

const entrySchema = defaultsSchema.extend({
  name: z
    .string()
    .max(MAX_NAME_LENGTH)
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u, 'a name becomes a folder, so use only letters, digits, - and _')
    .optional(),
});
type Entry = z.output<typeof entrySchema>;

export const manifestSchema = z.strictObject({
  version: z.literal(1).optional(),
  budget: z.strictObject({ dollars: z.number().positive().describe('For all the tasks together') }).optional(),
  until: z.string().optional().describe('A time of day, such as 07:00'),
  concurrency: z.number().int().positive().optional(),
  defaults: defaultsSchema.default({}),
  tasks: z.array(z.preprocess((task) => (typeof task === 'string' ? { repository: task } : task), entrySchema)).min(1),
});

const fileSchema = z.preprocess((data) => (Array.isArray(data) ? { tasks: data } : data), manifestSchema);

export interface NamedTask {
  name: string;
  task: Task;
}

export interface Manifest {
  path: string;
  tasks: NamedTask[];
  dollars?: number;
  /** In milliseconds since 1970. */
  until?: number;
  concurrency?: number;
}

/** What the command line puts in place of the manifest's own values. `model` replaces only the default. */
export interface ManifestOverrides {
  model?: string;
  dollars?: number;
  until?: number;
  concurrency?: number;
}

/** Reads a manifest and checks all of it. The error lists every task that is wrong. */
export async function loadManifest(path: string, overrides: ManifestOverrides = {}): Promise<Manifest> {
  const { value, lineOf } = await readYamlSource(path, fileSchema);
  const { dollars = value.budget?.dollars, concurrency = value.concurrency } = overrides;
  const until = overrides.until ?? (value.until === undefined ? undefined : parseUntil(value.until));
  const defaults = { ...value.defaults, ...(overrides.model && { model: resolveModel(overrides.model, '.') }) };
  const tasks: NamedTask[] = [];
  const problems: string[] = [];
  for (const [index, entry] of value.tasks.entries()) {
    try {
      const named = await toTask(
        { ...defaults, ...entry, budget: { ...defaults.budget, ...entry.budget } },
        dirname(path),
      );
      checkAmong(named, tasks, dollars);
      tasks.push(named);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(`${path}:${Math.max(lineOf(['tasks', index]), lineOf([index]))}: ${error.message}`);
    }
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  return { path: resolve(path), tasks, dollars, concurrency, until };
}

async function toTask(
  { name, repository, model, price, properties, ...rest }: Entry,
  base: string,
): Promise<NamedTask> {
  if (!repository) throw new InputError('the task has no repository');
  if (rest.baseUrl && !model) throw new InputError('the task has a baseUrl, so it must name its model too');
  const input: TaskInput = {
    ...rest,
    repository,
    model: model ?? defaultModel(),
    price: typeof price === 'string' ? parsePrice(price) : price,
    properties: typeof properties === 'string' ? await loadProperties(resolve(base, properties)) : properties,
  };
  const task = resolveTask(input, base);
  checkModelName(task.model, task);
  const recording = recordingOf(task.model);
  if (recording) await readRecording(recording);
  const paths = [isRemote(task.repository) ? undefined : task.repository, task.from, task.probes, ...task.traces];
  const missing = paths.find((path) => path !== undefined && !existsSync(path));
  if (missing) throw new InputError(`${missing} does not exist`);
  return { name: name ?? nameOf(task), task };
}

/** Depends on the task alone, so that a task keeps its folder when the manifest is reordered. */
function nameOf({ repository, focus = '' }: Task): string {
  const words = `${basename(repository, '.git')} ${focus}`.match(/[\p{L}\p{N}_]+/gu) ?? ['task'];
  return words.join('-').slice(0, MAX_NAME_LENGTH);
}

function checkAmong({ name, task }: NamedTask, earlier: NamedTask[], dollars: number | undefined): void {
  if (earlier.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
    throw new InputError(`an earlier task is also called ${name}. Give one of them a name of its own`);
  }
  if (dollars !== undefined && !priceOf(task.model, task)) {
    throw new InputError(
      `the price of ${task.model} is not known, so the batch cannot be held to $${dollars}. ` +
        'Give it in dollars per million tokens, such as price: "3,15", or "0,0" for a model that is free',
    );
  }
}
