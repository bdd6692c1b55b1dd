import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { budgetSchema, type Task, type TaskInput } from '../../report/task-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { readYamlSource } from '../../tools/base/yaml/yaml.ts';
import { isRemote } from '../../tools/code/repo/url.ts';
import { bindingIn, specIn } from '../../tools/gate/spec-folder.ts';
import { configsOf } from '../../tools/spec/sources.ts';
import { resolveTask } from '../create.ts';
import { parsePrice } from '../providers/cost.ts';
import { checkModelName, defaultModel, priceOf, recordingOf, resolveModel } from '../providers/open.ts';
import { readRecording } from '../providers/replay.ts';
import { resolveProperties } from '../task/properties.ts';
import { parseUntil } from '../time.ts';
import { MAX_NAME_LENGTH, type ManifestEntry, manifestSchema } from './manifest-schema.ts';

const fileSchema = z.preprocess((data) => (Array.isArray(data) ? { tasks: data } : data), manifestSchema);

export interface BatchTask {
  name: string;
  task: Task;
}

interface BatchLimits {
  dollars?: number;
  /** In milliseconds since 1970. */
  until?: number;
  concurrency?: number;
}

/** A task that calls no model. */
export interface BatchHunt {
  name: string;
  specFolder: string;
  traces: string[];
  minutes: number;
}

export interface Manifest extends BatchLimits {
  path: string;
  tasks: BatchTask[];
  hunts: BatchHunt[];
  /** Those of both kinds, in the manifest's order. */
  names: string[];
  /** The tasks that name no model of their own. */
  unnamed: string[];
  /** Their model, unless it is the one in the file's `defaults`. */
  model?: string;
}

/** What the command line puts in place of the manifest's own values. `model` replaces only the default. */
export type ManifestOverrides = BatchLimits & { model?: string };

/** Reads a manifest and checks all of it. The error lists every task that is wrong. */
export async function loadManifest(path: string, overrides: ManifestOverrides = {}): Promise<Manifest> {
  const { value, lineOf } = await readYamlSource(path, fileSchema);
  const { dollars = value.budget?.dollars, concurrency = value.concurrency } = overrides;
  const until = overrides.until ?? (value.until === undefined ? undefined : parseUntil(value.until));
  const defaults = { ...value.defaults, ...(overrides.model && { model: resolveModel(overrides.model, '.') }) };
  const tasks: BatchTask[] = [];
  const hunts: BatchHunt[] = [];
  const names: string[] = [];
  const unnamed: string[] = [];
  const problems: string[] = [];
  for (const [index, entry] of value.tasks.entries()) {
    try {
      const { hunt = defaults.hunt, ...own } = entry;
      const budget = { ...defaults.budget, ...entry.budget };
      const named = await (typeof hunt === 'string'
        ? toHunt(hunt, own, budget.minutes, dirname(path))
        : toTask({ ...defaults, ...own, hunt, budget }, dirname(path)));
      checkAmong(named, names, dollars);
      if ('task' in named && !own.model) unnamed.push(named.name);
      names.push(named.name);
      if ('task' in named) tasks.push(named);
      else hunts.push(named);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(`${path}:${Math.max(lineOf(['tasks', index]), lineOf([index]))}: ${error.message}`);
    }
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  const isWritten = value.defaults.model !== undefined && !overrides.model;
  const model = isWritten ? undefined : tasks.find(({ name }) => name === unnamed[0])?.task.model;
  return { path: resolve(path), tasks, hunts, names, unnamed, model, dollars, concurrency, until };
}

async function toTask(
  { name, repository, model, price, properties = [], ...rest }: ManifestEntry & { hunt?: boolean },
  base: string,
): Promise<BatchTask> {
  if (!repository) throw new InputError('the task has no repository');
  if (rest.baseUrl && !model) throw new InputError('the task has a baseUrl, so it must name its model too');
  const input: TaskInput = {
    ...rest,
    repository,
    model: model ?? defaultModel(),
    price: typeof price === 'string' ? parsePrice(price) : price,
    properties: await resolveProperties(properties, base),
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

async function toHunt(
  folder: string,
  entry: ManifestEntry,
  minutes: number | undefined,
  base: string,
): Promise<BatchHunt> {
  const { name, traces: given = [], budget: _, ...rest } = entry;
  const [other] = Object.keys(rest);
  if (other) throw new InputError(`a hunt in a spec folder takes a name, traces and budget.minutes, and no ${other}`);
  const specFolder = resolve(base, folder);
  const traces = given.map((path) => resolve(base, path));
  const missing = [specFolder, ...traces].find((path) => !existsSync(path));
  if (missing) throw new InputError(`${missing} does not exist`);
  if (!statSync(specFolder).isDirectory()) throw new InputError(`${specFolder} is not a folder`);
  const spec = await specIn(specFolder);
  if (traces.length > 0) await bindingIn(specFolder);
  else if ((await configsOf(spec)).length === 0) throw new InputError(`${spec} has no configuration to hunt in`);
  const usual = nameOf({ repository: specFolder, focus: 'hunt' });
  return { name: name ?? usual, specFolder, traces, minutes: budgetSchema.shape.minutes.parse(minutes) };
}

/** Depends on the task alone, so that a task keeps its folder when the manifest is reordered. */
function nameOf({ repository, focus = '' }: Pick<Task, 'repository' | 'focus'>): string {
  const words = `${basename(repository, '.git')} ${focus}`.match(/[\p{L}\p{N}_]+/gu) ?? ['task'];
  return words.join('-').slice(0, MAX_NAME_LENGTH);
}

function checkAmong(named: BatchTask | BatchHunt, earlier: string[], dollars: number | undefined): void {
  const { name } = named;
  const task = 'task' in named ? named.task : undefined;
  if (earlier.some((other) => other.toLowerCase() === name.toLowerCase())) {
    throw new InputError(`an earlier task is also called ${name}. Give one of them a name of its own`);
  }
  if (task && dollars !== undefined && !priceOf(task.model, task)) {
    throw new InputError(
      `the price of ${task.model} is not known, so the batch cannot be held to $${dollars}. ` +
        'Give it in dollars per million tokens, such as price: "3,15", or "0,0" for a model that is free',
    );
  }
}
