import { resolve } from 'node:path';
import { messageOf } from '../../tools/base/errors.ts';
import { type RunStatus, readStatus } from '../status.ts';
import { findFolders } from '../store/folders.ts';
import { hasRun } from '../store/store.ts';
import { readTicket } from './queue/ticket.ts';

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
  for (const folder of (await findFolders(roots, hasRun)).filter(hasRun).map((path) => resolve(path))) {
    await describe(folder).then(
      (run) => list.runs.push(run),
      (error) => list.unreadable.push({ folder, reason: messageOf(error) }),
    );
  }
  return list;
}

async function describe(folder: string): Promise<ListedRun> {
  const { live, ...status } = await readStatus(folder);
  const ticket = await readTicket(folder);
  if (!ticket) return { ...status, state: status.outcome ?? (live ? 'live' : 'dead') };
  const { status: reported, worker } = ticket.report ?? {};
  return { ...status, ...reported, folder, model: status.model, state: 'queued', worker };
}
