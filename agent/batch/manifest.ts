import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import type { Task, TaskInput } from '../../report/task-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { readYamlSource } from '../../tools/base/yaml/yaml.ts';
import { isRemote } from '../../tools/code/repo/url.ts';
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

export type Manifest = BatchLimits & { path: string; tasks: BatchTask[] };

/** What the command line puts in place of the manifest's own values. `model` replaces only the default. */
export type ManifestOverrides = BatchLimits & { model?: string };

/** Reads a manifest and checks all of it. The error lists every task that is wrong. */
export async function loadManifest(path: string, overrides: ManifestOverrides = {}): Promise<Manifest> {
  const { value, lineOf } = await readYamlSource(path, fileSchema);
  const { dollars = value.budget?.dollars, concurrency = value.concurrency } = overrides;
  const until = overrides.until ?? (value.until === undefined ? undefined : parseUntil(value.until));
  const defaults = { ...value.defaults, ...(overrides.model && { model: resolveModel(overrides.model, '.') }) };
  const tasks: BatchTask[] = [];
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
  { name, repository, model, price, properties = [], ...rest }: ManifestEntry,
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

/** Depends on the task alone, so that a task keeps its folder when the manifest is reordered. */
function nameOf({ repository, focus = '' }: Task): string {
  const words = `${basename(repository, '.git')} ${focus}`.match(/[\p{L}\p{N}_]+/gu) ?? ['task'];
  return words.join('-').slice(0, MAX_NAME_LENGTH);
}

function checkAmong({ name, task }: BatchTask, earlier: BatchTask[], dollars: number | undefined): void {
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
