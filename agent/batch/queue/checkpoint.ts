import { randomUUID } from 'node:crypto';
import { realpath, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Redis } from 'ioredis';
import type { Task } from '../../../report/task-schema.ts';
import { EnvironmentError } from '../../../tools/base/errors.ts';
import { isRemote, publicUrl } from '../../../tools/code/repo/url.ts';
import { recordingOf } from '../../providers/open.ts';
import { layoutOf } from '../../store/store.ts';
import { pack, packEntry, stampsOf, unpack } from './parcel.ts';
import { keysOf } from './redis.ts';
import { TICKET_FILE } from './ticket.ts';

/** Where a worker finds the recording of a replayed task. */
export const RECORDING_FILE = 'recording.jsonl';

const names = layoutOf('.');
/** Sent out once, and never taken back: a worker's copies speak of its own paths. */
const INPUTS = [names.record, names.origin, names.original, RECORDING_FILE].map((path) => basename(path));
/** Made again wherever the run goes on. */
const LOCAL = [names.source, names.scratch, TICKET_FILE].map((path) => basename(path));
const isState = (name: string) =>
  !name.startsWith('.') && ![...INPUTS, ...LOCAL].some((other) => name.startsWith(other));

/** Changes a checkpoint all at once, and only for its owner. ARGV: the claim, then pairs; an empty value removes. */
const SAVE = `
  if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  for i = 2, #ARGV, 2 do
    if ARGV[i + 1] == '' then redis.call('HDEL', KEYS[2], ARGV[i])
    else redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
  end
  return 1`;

/** A worker clones such a repository for itself, and so has its history too. Any other is sent to it as files. */
function isReachable(repository: string): boolean {
  return isRemote(repository) && !repository.startsWith('file:') && publicUrl(repository) === repository;
}

/** Puts a prepared run into Redis. */
export async function sendRun(redis: Redis, id: string, folder: string, task: Task): Promise<void> {
  const keys = keysOf(id);
  const isSent = (name: string) => INPUTS.includes(name) && !(name === names.original && isReachable(task.repository));
  const inputs = await pack(folder, (await stampsOf(folder, isSent)).keys());
  const recording = recordingOf(task.model);
  if (recording) inputs[RECORDING_FILE] = await packEntry(await realpath(recording));
  await redis.hset(keys.inputs, inputs);
  await redis.hset(keys.checkpoint, await pack(folder, (await stampsOf(folder, isState)).keys()));
}

/**
 * Takes a run into an empty folder, from whoever had it, and returns the function that saves a checkpoint. That throws
 * once another has taken the run, so a worker that only seemed dead stops before its next call.
 */
export async function claimRun(redis: Redis, id: string, folder: string): Promise<() => Promise<void>> {
  const keys = keysOf(id);
  const claim = randomUUID();
  await redis.set(keys.owner, claim);
  for (const key of [keys.inputs, keys.checkpoint]) await unpack(await redis.hgetallBuffer(key), folder);
  let saved = await stampsOf(folder, isState);
  return async () => {
    const now = await stampsOf(folder, isState);
    const changed = [...now.keys()].filter((path) => now.get(path) !== saved.get(path));
    const removed = [...saved.keys()].filter((path) => !now.has(path)).map((path) => [path, '']);
    const values = [
      keys.owner,
      keys.checkpoint,
      claim,
      ...[...Object.entries(await pack(folder, changed)), ...removed].flat(),
    ];
    if (!(await redis.call('EVAL', [SAVE, 2, ...values])))
      throw new EnvironmentError('The task was taken from this worker');
    saved = now;
  };
}

/** Makes the batch's copy of a run equal to its last checkpoint. */
export async function collectRun(redis: Redis, id: string, folder: string): Promise<void> {
  const keys = keysOf(id);
  await redis.del(keys.owner);
  const state = await redis.hgetallBuffer(keys.checkpoint);
  if (Object.keys(state).length === 0) return;
  await unpack(state, folder);
  for (const path of (await stampsOf(folder, isState)).keys()) {
    if (!Object.hasOwn(state, path)) await rm(join(folder, path), { recursive: true, force: true });
  }
}
