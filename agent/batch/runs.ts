import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../../tools/base/errors.ts';
import { type RunStatus, readStatus } from '../status.ts';
import { readTicket } from './queue/ticket.ts';
import { hasRun } from './standing.ts';

/** Runs lie in the runs folder, in a batch there, or a few levels into a comparison. */
const MAX_DEPTH = 4;

export interface ListedRun extends RunStatus {
  /** `dead`: its process ended without a word. `queued`: out on a queue, and shown as its worker last reported it. */
  state: NonNullable<RunStatus['outcome']> | 'live' | 'dead' | 'queued';
  worker?: string;
}

export interface RunList {
  runs: ListedRun[];
  unreadable: { folder: string; reason: string }[];
}

/** Every run in or below some folders. */
export async function listRuns(roots: string[]): Promise<RunList> {
  const list: RunList = { runs: [], unreadable: [] };
  for (const root of roots) {
    if (!existsSync(root) || !statSync(root).isDirectory()) throw new InputError(`${root} is not a folder`);
    for await (const folder of runFolders(resolve(root), MAX_DEPTH)) {
      await describe(folder).then(
        (run) => list.runs.push(run),
        (error) => list.unreadable.push({ folder, reason: messageOf(error) }),
      );
    }
  }
  return list;
}

async function* runFolders(folder: string, depth: number): AsyncGenerator<string> {
  if (hasRun(folder)) return yield folder;
  if (depth === 0) return;
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  for (const name of names.sort()) yield* runFolders(join(folder, name), depth - 1);
}

async function describe(folder: string): Promise<ListedRun> {
  const { live, ...status } = await readStatus(folder);
  const ticket = await readTicket(folder);
  if (!ticket) return { ...status, state: status.outcome ?? (live ? 'live' : 'dead') };
  return {
    ...status,
    ...ticket.report?.status,
    folder,
    model: status.model,
    state: 'queued',
    worker: ticket.report?.worker,
  };
}
