import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import type { RunRecord } from '../report/run-schema.ts';
import { type Task, type TaskInput, taskSchema } from '../report/task-schema.ts';
import { advice } from '../tools/base/advice.ts';
import { InputError } from '../tools/base/errors.ts';
import { writeJson } from '../tools/base/files.ts';
import { cacheFolder, isCheckout, isInside, packageRoot } from '../tools/base/paths.ts';
import { shellWord } from '../tools/base/text.ts';
import { checkAddress, isRemote, publicUrl } from '../tools/code/repo/url.ts';
import { TODAYS_RULES } from '../tools/gate/rules.ts';
import { prepare } from './prepare.ts';
import { resolveModel } from './providers/open.ts';
import { layoutOf, Store } from './store/store.ts';
import { withTaskOfFolder } from './task/inherit.ts';
import { ownVersions, type WorkbenchOptions } from './workbench.ts';

/** Checks a task, and makes its paths hold in any working folder. */
export function resolveTask(input: TaskInput, base = process.cwd()): Task {
  const parsed = taskSchema.safeParse(input);
  if (!parsed.success) throw new InputError(z.prettifyError(parsed.error));
  const { repository, ref, model, from, probes, traces } = parsed.data;
  checkAddress(repository, ref);
  return {
    ...parsed.data,
    repository: isRemote(repository) ? repository : resolve(base, repository),
    model: resolveModel(model, base),
    from: from && resolve(base, from),
    probes: probes && resolve(base, probes),
    traces: traces.map((path) => resolve(base, path)),
  };
}

/** Where runs go unless the user says: never into the repository under study. */
export function runsFolder(repository?: string): string {
  const usual = join(isCheckout ? packageRoot : process.cwd(), 'runs');
  return repository && isInside(repository, usual) ? join(cacheFolder(), 'runs') : usual;
}

export function newRunFolder(repository: string, name = basename(repository, '.git')): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return join(runsFolder(repository), `${time}-${name.replace(/[^\w.-]/g, '_')}-${randomBytes(2).toString('hex')}`);
}

async function claim(folder: string): Promise<void> {
  const { record } = layoutOf(folder);
  if (existsSync(record)) throw new InputError(`${folder} holds a run already. ${advice('resume', shellWord(folder))}`);
  // A kill may have left the temporary file that was to become the record.
  const isFree = (name: string) => name.startsWith(`${basename(record)}.`);
  if (existsSync(folder) && !(statSync(folder).isDirectory() && (await readdir(folder)).every(isFree))) {
    throw new InputError(`${folder} is not an empty folder, so the run cannot go there`);
  }
}

/** Makes a run's folder, with its copy of the code and of every input, for `resume` to take up here or elsewhere. */
export async function create(asked: Task, folder: string, options: WorkbenchOptions = {}): Promise<void> {
  const task = await withTaskOfFolder(asked);
  await claim(folder);
  const existed = existsSync(folder);
  await writeJson(layoutOf(folder).record, {
    version: 1,
    created: new Date().toISOString(),
    task: { ...task, repository: isRemote(task.repository) ? publicUrl(task.repository) : task.repository },
    tools: {
      tla2tools: options.tla2tools && resolve(options.tla2tools),
      lib: options.lib?.map((path) => resolve(path)),
    },
    versions: ownVersions(),
    rules: TODAYS_RULES,
  } satisfies RunRecord);
  await Store.with(folder, (store) =>
    prepare(store, options, task.repository).catch(async (error) => {
      const made = existed ? (await readdir(folder)).map((name) => join(folder, name)) : [folder];
      for (const path of made) await rm(path, { recursive: true, force: true });
      throw error;
    }),
  );
}
