import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { clip } from '../tools/base/text.ts';
import { formatJson } from '../tools/trace/json.ts';
import type { Trace } from '../tools/trace/read.ts';

/** Copies a user's logs into two folders by turns, so that every second one is held back to judge the spec. */
export async function dealLogs(logs: Trace[], shown: string, heldBack: string): Promise<void> {
  for (const [index, { path }] of logs.entries()) {
    await cp(path, join(index % 2 === 0 ? shown : heldBack, `${index + 1}-${basename(path)}`));
  }
}

/** The start of a trace, for a model to read. */
export function firstLinesOf({ events }: Trace, count: number, maxLength: number): string[] {
  return events.slice(0, count).map(({ value }) => clip(formatJson(value), maxLength));
}
