import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Revision } from '../../report/run-schema.ts';
import { differingFiles, diffOfFolders, hashOf } from '../../tools/base/folder.ts';
import { SOURCE_FILE } from '../../tools/gate/fitted-schema.ts';
import { entriesOf, type JournalEntry, lastOf, usageOf } from './journal.ts';
import type { Layout, Store } from './store.ts';

const label = (number: number) => String(number).padStart(3, '0');
export const revisionFolder = (paths: Layout, number: number) => join(paths.revisions, label(number));
export const gateFile = (paths: Layout, number: number) => join(paths.gates, `${label(number)}.json`);

/** The files that make a revision: all but the one that tlafit writes. */
export const isAuthored = (file: string) => file !== SOURCE_FILE;

/** Saves spec/ as a revision, unless it is the latest one already, and returns the number. */
export async function snapshot(store: Store): Promise<number> {
  const hash = await hashOf(store.paths.spec, isAuthored);
  const latest = lastOf(store.entries, 'revision');
  if (latest?.hash === hash) return latest.number;
  const number = (latest?.number ?? 0) + 1;
  await replaceFolder(revisionFolder(store.paths, number), store.paths.spec);
  store.append({ type: 'revision', number, hash });
  return number;
}

/** A crash leaves `folder` whole or absent, never half copied. */
export async function replaceFolder(folder: string, source: string): Promise<void> {
  const [incoming, outgoing] = [`${folder}.new`, `${folder}.old`];
  for (const path of [incoming, outgoing]) await rm(path, { recursive: true, force: true });
  await cp(source, incoming, { recursive: true });
  if (existsSync(folder)) await rename(folder, outgoing);
  await rename(incoming, folder);
  await rm(outgoing, { recursive: true, force: true });
}

export function revisionsOf(entries: readonly JournalEntry[]): Revision[] {
  const measured = entriesOf(entries, 'measured');
  return entriesOf(entries, 'revision').map((entry) => {
    const { number } = entry;
    const { turns, tokens, dollars } = usageOf(entries.slice(0, entries.indexOf(entry)));
    const promptedBy = measured.findLast(({ revision }) => revision === number - 1)?.report;
    const revision: Revision = { number, turn: turns, tokens, dollars, promptedBy, scores: {} };
    for (const { measures } of measured.filter(({ revision }) => revision === number)) {
      Object.assign(revision, measures, { scores: { ...revision.scores, ...measures.scores } });
    }
    return revision;
  });
}

/** Orders revisions by the evidence for them. Each kind of evidence outweighs those after it. */
export function meritOf({ gatePassed = 0, events, matched = 0, checked, scores }: Revision): number {
  return gatePassed * 100 + (events ? matched / events : 0) * 10 + (scores.syntax ?? 0) + (checked ? 0.01 : 0);
}

/** The revision that the gate last accepted, or else the latest of those with the best evidence. */
export function bestRevision(entries: readonly JournalEntry[]): number | undefined {
  const ranked = revisionsOf(entries).toSorted((a, b) => meritOf(a) - meritOf(b));
  return lastOf(entries, 'verdict')?.revision ?? ranked.at(-1)?.number;
}

/** What a revision changed, as a unified diff. */
export async function diffOf(paths: Layout, number: number): Promise<string> {
  const [before, after] = [revisionFolder(paths, number - 1), revisionFolder(paths, number)];
  return diffOfFolders(before, after, (await differingFiles(before, after)).filter(isAuthored));
}
