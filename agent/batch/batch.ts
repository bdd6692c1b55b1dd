import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, parse, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { BatchSummary, TaskRow } from '../../report/batch-schema.ts';
import type { BatchFlags } from '../../report/flags-schema.ts';
import { subjectSchema, type Task } from '../../report/task-schema.ts';
import { InputError, messageOf } from '../../tools/base/errors.ts';
import { sha256 } from '../../tools/base/files.ts';
import { isInside } from '../../tools/base/paths.ts';
import { requireSandboxFor } from '../../tools/code/repo/trust.ts';
import { publicUrl } from '../../tools/code/repo/url.ts';
import { tlcVersion } from '../../tools/tlc/toolchain.ts';
import { runsFolder } from '../create.ts';
import { lacksVerdict, writeTaskPages } from '../pages.ts';
import type { RunOptions } from '../run.ts';
import { flagsOf } from '../store/flags.ts';
import { changedKeys, withFolder } from '../store/folders.ts';
import { hasRun, readRecord } from '../store/store.ts';
import { inheriting } from '../task/inherit.ts';
import { keptFrom, keptInWords, publicQueue } from './choices.ts';
import { readHuntRow, runHunts } from './hunts.ts';
import { loadManifest, type Manifest, type ManifestOverrides } from './manifest.ts';
import { localRunner, type Runner } from './runner.ts';
import { runSchedule } from './schedule.ts';
import { standingOf } from './standing.ts';
import { readSummary, rowOf, SUMMARY_FILE, writeSummary } from './summary.ts';

export interface BatchOptions extends Omit<RunOptions, 'until'>, ManifestOverrides {
  /** A Redis URL. Workers then run the tasks. */
  queue?: string;
  /** Refuses to begin anew, as it would in the old place of a folder that has been moved. */
  continue?: boolean;
}

/** The same manifest gives the same folder, which is how running it again continues it. */
function batchFolder({ path, tasks }: Manifest, out?: string): string {
  if (out) return resolve(out);
  const around = tasks.find(({ task }) => isInside(task.repository, runsFolder()))?.task.repository;
  return join(runsFolder(around), `${parse(path).name}-${sha256(path).slice(0, 6)}`);
}

/** A manifest and its folder, with what the user chose at the last start and has not replaced. */
export async function openBatch(path: string, options: BatchOptions) {
  const { model, dollars, until, concurrency, out } = options;
  const given = { model, dollars, until, concurrency };
  const asked = await loadManifest(path, given);
  const folder = batchFolder(asked, out);
  const earlier = await readSummary(folder);
  if (options.continue && !earlier) {
    throw new InputError(`${folder} holds no batch to continue. If it was moved, give its new place with --out`);
  }
  const kept = keptFrom(earlier, asked, given);
  for (const line of keptInWords(kept)) options.progress?.(line);
  const manifest = Object.keys(kept).length > 0 ? await loadManifest(path, { ...given, ...kept }) : asked;
  const flags = { ...flagsOf(options), model: manifest.model, dollars: dollars ?? kept.dollars, concurrency };
  return { manifest, folder, flags };
}

/** Whether paths differ only because their folders were moved. A run that has begun has its own copies. */
function hasMoved(before: unknown, now: unknown): boolean {
  const [old, paths] = [[before].flat(), [now].flat()];
  const isMoved = (path: unknown, index: number) =>
    typeof path === 'string' &&
    isAbsolute(path) &&
    !existsSync(path) &&
    basename(path) === basename(String(paths[index]));
  return old.length === paths.length && old.every(isMoved);
}

/** Where each task stands. Throws if a task is no longer the one that its folder was begun on. */
export async function readRows(manifest: Manifest, folder: string): Promise<Map<string, TaskRow>> {
  const rows = new Map<string, TaskRow>();
  for (const named of manifest.tasks) {
    const runFolder = join(folder, named.name);
    const asked = { ...named.task, repository: publicUrl(named.task.repository) };
    const begun = hasRun(runFolder) ? (await readRecord(runFolder)).task : asked;
    const changed = changedKeys(begun, inheriting(asked, begun), subjectSchema.keyof().options).filter(
      (key) => !hasMoved(begun[key as keyof Task], asked[key as keyof Task]),
    );
    if (changed.length > 0) {
      throw new InputError(
        `${runFolder} holds a run with another ${changed.join(' and ')}. Give the task a new name, or remove that folder`,
      );
    }
    rows.set(named.name, rowOf(named, await standingOf(runFolder)));
  }
  for (const hunt of manifest.hunts) rows.set(hunt.name, await readHuntRow(hunt, folder));
  return rows;
}

/** Runs the unfinished tasks of a manifest. Nothing is spent until all of it has been checked. */
export async function batch(path: string, options: BatchOptions = {}): Promise<BatchSummary> {
  const { model, dollars, until, concurrency, queue, out, continue: _, ...runOptions } = options;
  const { manifest, folder, flags } = await openBatch(path, options);
  const runner =
    queue !== undefined
      ? await (await import('./queue/dispatch.ts')).queueRunner(queue, manifest.until, options)
      : localRunner();
  try {
    const rows = await readRows(manifest, folder);
    for (const { name, task } of manifest.tasks.filter(({ name }) => !rows.get(name)?.finished)) {
      runner.check(task, join(folder, name));
      requireSandboxFor(task.repository, runOptions);
    }
    await tlcVersion(runOptions);
    const start = { manifest, folder, runner, flags: { ...flags, queue: queue ? publicQueue(queue) : undefined } };
    return await withFolder(folder, 'batch', SUMMARY_FILE, () => drive(start, runOptions));
  } finally {
    await runner.close();
  }
}

interface Start {
  manifest: Manifest;
  folder: string;
  runner: Runner;
  flags: BatchFlags;
}

async function drive({ manifest, folder, runner, flags }: Start, options: RunOptions): Promise<BatchSummary> {
  const rows = await readRows(manifest, folder);
  const until = manifest.until === undefined ? undefined : new Date(manifest.until).toISOString();
  const budget = { dollars: manifest.dollars, until };
  const head = {
    version: 1,
    manifest: manifest.path,
    folder,
    started: new Date().toISOString(),
    budget,
    flags,
  } as const;
  const inTurn = pLimit(1);
  const save = (ending: Partial<BatchSummary> = {}) =>
    inTurn(() =>
      writeSummary(
        { ...head, ...ending },
        manifest.names.flatMap((name) => rows.get(name) ?? []),
      ),
    );
  async function onChange({ name, outcome, reason }: TaskRow): Promise<void> {
    options.progress?.(`[${name}] ${outcome}${reason ? `: ${reason}` : ''}`);
    // The summary is made from the runs' folders, so one that cannot be written now is no reason to stop them.
    await save().catch((error) => options.progress?.(messageOf(error)));
  }

  await save();
  const schedule = { manifest, folder, runner, rows, onChange };
  const stopped = await runSchedule(schedule, options);
  // A hunt costs no money, so it goes on when the dollars or the provider have given out.
  const huntsStopped = await runHunts(schedule, options);
  const summary = await save({ stopped: stopped ?? huntsStopped, ended: new Date().toISOString() });
  await writeTaskPages(summary, summary.tasks.filter(lacksVerdict));
  return summary;
}
