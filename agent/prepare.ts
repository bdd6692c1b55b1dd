import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../tools/base/errors.ts';
import { writeJson } from '../tools/base/files.ts';
import { listFiles } from '../tools/base/folder.ts';
import type { ToolOptions } from '../tools/base/options.ts';
import { copySource } from '../tools/code/repo/copy.ts';
import type { TargetSource } from '../tools/code/repo/source-schema.ts';
import { requireCode } from '../tools/code/survey/gather.ts';
import { loadProbes, PROBES_FILE } from '../tools/probe/probes-schema.ts';
import { readTraces } from '../tools/trace/read.ts';
import { dealLogs } from './logs.ts';
import { readOrigin, type Store } from './store/store.ts';

/**
 * Makes whatever a run's folder lacks of its copies: all of them at first, and the code's again if it was removed.
 * `address` may hold credentials, which the folder never does.
 */
export async function prepare(
  store: Store,
  options: ToolOptions,
  address = store.task.repository,
): Promise<TargetSource> {
  const { paths } = store;
  const earlier = await readOrigin(paths);
  if (earlier && existsSync(paths.original)) return earlier;
  const source = await copyCode(store, address, earlier, options);
  if (!earlier) await copyInputs(store);
  await writeJson(paths.origin, source);
  return source;
}

async function copyCode(
  { paths, task }: Store,
  address: string,
  earlier: TargetSource | undefined,
  options: ToolOptions,
): Promise<TargetSource> {
  await rm(paths.original, { recursive: true, force: true });
  const ref = earlier?.commit && !earlier.dirty ? earlier.commit : task.ref;
  const request = { source: address, ref, exclude: task.exclude, dest: paths.original, leaveOut: [paths.folder] };
  const source = await copySource(request, options);
  for (const warning of source.warnings) options.progress?.(warning);
  const missing = task.files.find((file) => !existsSync(join(paths.original, file)));
  if (missing) throw new InputError(`The task names ${missing}, which ${source.origin} does not have`);
  // A repository without code that can be probed is refused here, before anything is spent.
  if (task.traces.length === 0) await requireCode(paths.original);
  return source;
}

async function copyFiles(files: string[], from: string, to: string): Promise<void> {
  for (const file of files) await cp(join(from, file), join(to, file));
}

async function copyInputs({ paths, task }: Store): Promise<void> {
  await mkdir(paths.spec, { recursive: true });
  if (task.from) {
    const files = await listFiles(task.from);
    if (!files.some((file) => file.endsWith('.tla')))
      throw new InputError(`${task.from} is not a folder with a .tla file`);
    await copyFiles(files, task.from, paths.spec);
  }
  if (task.probes) {
    const { driver } = await loadProbes(join(task.probes, PROBES_FILE));
    for (const folder of [paths.spec, paths.fixed])
      await copyFiles([PROBES_FILE, ...Object.keys(driver)], task.probes, folder);
  }
  if (task.traces.length > 0) await dealLogs(await readTraces(task.traces), join(paths.traces, 'logs'), paths.logs);
}
