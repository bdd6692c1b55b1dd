import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readText, writeJson } from '../../../tools/base/files.ts';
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

export function isQueued(folder: string): boolean {
  return existsSync(join(folder, TICKET_FILE));
}

export async function readTicket(folder: string): Promise<Ticket | undefined> {
  return isQueued(folder) ? (JSON.parse(await readText(join(folder, TICKET_FILE))) as Ticket) : undefined;
}

export function writeTicket(folder: string, ticket: Ticket): Promise<void> {
  return writeJson(join(folder, TICKET_FILE), ticket);
}

export function removeTicket(folder: string): Promise<void> {
  return rm(join(folder, TICKET_FILE), { force: true });
}
