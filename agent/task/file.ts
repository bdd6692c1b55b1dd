import { existsSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { readText } from '../../tools/base/files.ts';
import { parseYaml } from '../../tools/base/yaml/yaml.ts';
import { isRemote, publicUrl } from '../../tools/code/repo/url.ts';
import { type ComparedTask, problemSchema, sysMoBenchSchema, taskFileSchema } from './file-schema.ts';
import { resolveProperties } from './properties.ts';

const TASK_FILE = 'task.yaml';

function problemsOf(text: string, file: string): ComparedTask[] {
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    // Blank lines in front keep the line numbers of errors true.
    const { module, topic_desc: description } = parseYaml('\n'.repeat(index) + line.trim(), problemSchema, file);
    return { ...taskFileSchema.parse({ description, module }), name: module, properties: [] };
  });
}

async function taskOf(text: string, file: string): Promise<ComparedTask> {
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
    properties: await resolveProperties(listed, folder),
  };
}

/** Reads a task's YAML or its folder, ours or SysMoBench's, or a JSONL file of problems in words. */
export async function loadTasks(path: string): Promise<ComparedTask[]> {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, TASK_FILE) : path;
  const text = await readText(file);
  const tasks = extname(file).toLowerCase() === '.jsonl' ? problemsOf(text, file) : [await taskOf(text, file)];
  if (tasks.length === 0) throw new InputError(`${file} holds no task`);
  return tasks;
}

/** Whether an operand of `compare` names tasks, and not a repository. */
export function isTaskPath(path: string): boolean {
  const status = isRemote(path) ? undefined : statSync(path, { throwIfNoEntry: false });
  return status?.isDirectory() ? existsSync(join(path, TASK_FILE)) : !isRemote(path);
}

/** The task of a repository that is named as for `run`. */
export function taskAt(address: string, subject: Partial<Omit<ComparedTask, 'name' | 'repository'>>): ComparedTask {
  const { properties = [], traces = [], ...rest } = subject;
  const repository = isRemote(address) ? address : resolve(address);
  const task = taskFileSchema.parse({ ...rest, repository, traces: traces.map((path) => resolve(path)) });
  return withProbesMade({ ...task, name: basename(publicUrl(repository), '.git'), properties });
}

/** The same task, with probes to be made if it has code and no other way to traces. */
export const withProbesMade = (task: ComparedTask): ComparedTask =>
  task.repository && !task.probes && task.traces.length === 0 ? { ...task, makeProbes: true } : task;
