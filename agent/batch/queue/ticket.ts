import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../../tools/base/files.ts';
import type { RunStatus } from '../../status.ts';

export const TICKET_FILE = 'queue.json';

/** Lies in a run's folder while the run is out on a queue, so that a batch that was killed can collect it. */
export interface Ticket {
  /** The job's id. */
  id: string;
  /** The last word from a worker. */
  report?: WorkerReport;
}

export interface WorkerReport {
  worker: string;
  status: RunStatus;
}

export const ticketIn = (folder: string) => join(folder, TICKET_FILE);
export const isQueued = (folder: string) => existsSync(ticketIn(folder));

export async function readTicket(folder: string): Promise<Ticket | undefined> {
  return isQueued(folder) ? (JSON.parse(await readText(ticketIn(folder))) as Ticket) : undefined;
}
