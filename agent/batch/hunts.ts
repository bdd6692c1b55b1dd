import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type BatchStop, type TaskRow, taskRowSchema } from '../../report/batch-schema.ts';
import { huntInWords, writeHuntReports } from '../../report/hunt.ts';
import { afterHunt } from '../../report/next.ts';
import { toolFlags } from '../../tools/base/commands.ts';
import { InputError, messageOf } from '../../tools/base/errors.ts';
import { readJson, writeJson } from '../../tools/base/files.ts';
import { hashOf } from '../../tools/base/folder.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { BINDING_FILE } from '../../tools/gate/request.ts';
import { specIn } from '../../tools/gate/spec-folder.ts';
import { type LongHunt, longHuntSchema } from '../../tools/hunt/hunt-schema.ts';
import { isOpen, withRound } from '../../tools/hunt/long-hunt.ts';
import { configsOf } from '../../tools/spec/sources.ts';
import { flagsOf } from '../store/flags.ts';
import { hasRun } from '../store/store.ts';
import { deadlineAt, earliest } from '../time.ts';
import type { BatchHunt } from './manifest.ts';
import { type Schedule, STOPS } from './schedule.ts';

const HUNT_FILE = 'hunt.json';
/** What a kill can lose. Hunts take turns, so that a deadline leaves each with its share. */
const ROUND_SECONDS = 900;
/** Of the time before a deadline. The rest is for shrinking and checking what is found. */
const LAST_ROUND_SHARE = 0.8;
const SHORTEST_SECONDS = 1;

const isHunted = (file: string) => /\.(tla|cfg)$/.test(file) || file === BINDING_FILE;

async function groundsOf({ specFolder, traces: paths }: BatchHunt) {
  const spec = await specIn(specFolder);
  const traces = paths.length > 0 ? { binding: join(specFolder, BINDING_FILE), paths } : undefined;
  return { spec, configs: await configsOf(spec), traces };
}

/** Throws if the folder holds anything but a hunt in these very files. */
async function readHunt({ name, specFolder }: BatchHunt, batchFolder: string): Promise<LongHunt> {
  const folder = join(batchFolder, name);
  const hash = await hashOf(specFolder, isHunted);
  const fresh: LongHunt = {
    version: 1,
    specFolder,
    hash,
    seconds: 0,
    rounds: 0,
    finished: [],
    hunts: [],
    violations: [],
  };
  const begun = existsSync(join(folder, HUNT_FILE)) ? await readJson(join(folder, HUNT_FILE), longHuntSchema) : fresh;
  if (begun.hash === hash && !hasRun(folder)) return { ...begun, specFolder };
  throw new InputError(`${folder} holds work on another spec. Give the task a new name, or remove that folder`);
}

async function rowOf(task: BatchHunt, hunt: LongHunt): Promise<TaskRow> {
  const { configs, traces } = await groundsOf(task);
  const canGoOn = [...configs, ...(traces ? [traces.binding] : [])].some((path) => isOpen(hunt, path));
  const finished = hunt.rounds > 0 && (!canGoOn || hunt.seconds + SHORTEST_SECONDS > task.minutes * 60);
  const isFaulty = hunt.hunts.some(({ errors, skipped }) => errors.length > 0 || skipped);
  const unbroken = isFaulty ? 'incomplete' : finished ? 'bounded' : 'pending';
  return taskRowSchema.parse({
    name: task.name,
    repository: task.specFolder,
    model: 'none',
    outcome: hunt.violations.length > 0 ? 'violation' : unbroken,
    finished,
    reported: hunt.rounds > 0,
    reason: hunt.rounds > 0 ? huntInWords(hunt).text : undefined,
    findings: hunt.violations.map(({ violated }) => ({ invariant: violated, confirmed: false, suppliedBy: 'spec' })),
  });
}

export const readHuntRow = async (task: BatchHunt, batchFolder: string) =>
  rowOf(task, await readHunt(task, batchFolder));

async function takeRound(task: BatchHunt, batchFolder: string, most: number, options: ToolOptions): Promise<TaskRow> {
  const before = await readHunt(task, batchFolder);
  const seconds = Math.min(most, task.minutes * 60 - before.seconds);
  const progress = (line: string) => options.progress?.(`[${task.name}] ${line}`);
  const grounds = await groundsOf(task);
  const hunt = await withRound(before, { ...grounds, seconds }, { ...options, progress });
  await writeHuntReports(hunt, join(batchFolder, task.name), afterHunt(hunt, grounds, toolFlags(flagsOf(options))));
  await writeJson(join(batchFolder, task.name, HUNT_FILE), hunt);
  return rowOf(task, hunt);
}

/** Runs the unfinished hunts on this machine, one at a time, since each takes every core. */
export async function runHunts(
  { manifest, folder, rows, onChange }: Schedule,
  options: ToolOptions,
): Promise<BatchStop | undefined> {
  const signal = earliest(deadlineAt(manifest.until), options.signal);
  const waiting = manifest.hunts.filter(({ name }) => !rows.get(name)?.finished);
  for (let task = waiting.shift(); task; task = waiting.shift()) {
    const share = (LAST_ROUND_SHARE * ((manifest.until ?? Infinity) - Date.now())) / 1000 / (waiting.length + 1);
    const before = taskRowSchema.parse(rows.get(task.name));
    const row =
      signal.aborted || share < SHORTEST_SECONDS
        ? undefined
        : await takeRound(task, folder, Math.min(ROUND_SECONDS, share), { ...options, signal }).catch(
            (error): TaskRow | undefined =>
              signal.aborted ? undefined : { ...before, outcome: 'failed', reason: messageOf(error) },
          );
    if (!row) return options.signal?.aborted ? STOPS.interrupted : STOPS.deadline;
    rows.set(task.name, row);
    await onChange(row);
    if (!row.finished && row.outcome !== 'failed') waiting.push(task);
  }
  return undefined;
}
