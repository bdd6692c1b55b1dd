import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { type RunEnding, type RunResult, resultSchema } from '../report/run-schema.ts';
import { writeJson } from '../tools/base/files.ts';
import { hashOf, listFiles } from '../tools/base/folder.ts';
import { writeFittedSource } from '../tools/gate/fitted-schema.ts';
import { gateReportSchema, rowsNotReached } from '../tools/gate/gate-schema.ts';
import { batchAround, foundIn, updateBatchAround, writePages } from './pages.ts';
import { priceNoteOf } from './providers/open.ts';
import { outcomeOf } from './status.ts';
import { entriesOf, lastOf, usageOf } from './store/journal.ts';
import {
  bestRevision,
  diffOf,
  gateFile,
  isAuthored,
  replaceFolder,
  revisionFolder,
  revisionsOf,
  snapshot,
} from './store/revisions.ts';
import { readOrigin, readStored, type Store } from './store/store.ts';

const NO_SCORES = { syntax: null, runtime: null, conformance: null, invariants: null };

/** Ends a run: puts its best revision in spec/, and writes the result and the reports. */
export async function conclude(store: Store, ending: RunEnding): Promise<RunResult> {
  const { paths, entries } = store;
  const working = (await listFiles(paths.spec)).some(isAuthored) ? await snapshot(store) : undefined;
  store.append({ type: 'end', ending, kept: bestRevision(entries), working });
  return publish(store);
}

/** Writes out what the journal's last ending says. It can be repeated, as after a crash or a move to another machine. */
export async function publish(store: Store): Promise<RunResult> {
  const { paths, entries, record } = store;
  const end = lastOf(entries, 'end');
  if (!end) throw new Error('The run has not ended');
  const { kept, working, ending } = end;
  const source = await readOrigin(paths);
  if (kept && (await holdsRevision(store, working))) await replaceFolder(paths.spec, revisionFolder(paths, kept));
  const gated = kept ? await readStored(gateFile(paths, kept), gateReportSchema) : undefined;
  const rules = gated?.rules ?? record.rules;
  if (kept && source && existsSync(paths.original))
    await writeFittedSource(paths.spec, source, paths.original, rules, record.task);
  await rm(paths.scratch, { recursive: true, force: true });

  const revisions = revisionsOf(entries);
  const best = revisions.find(({ number }) => number === kept);
  const { events = 0, matched = 0 } = best ?? {};
  const stored: RunResult = {
    version: 1,
    outcome: outcomeOf(entries) ?? 'incomplete',
    ...ending,
    folder: paths.folder,
    task: record.task,
    flags: record.flags ?? record.tools,
    source: source && { origin: source.origin, commit: source.commit, dirty: source.dirty },
    kept,
    scores: gated?.scores ?? { ...NO_SCORES, ...best?.scores },
    tier: gated?.tier ?? null,
    mutants: gated?.mutants,
    unprotectedGuards: gated?.unprotectedGuards ?? [],
    branches: gated?.branches,
    conditions: gated?.conditions,
    codeMutants: gated?.codeMutants,
    hunts: gated?.hunts ?? [],
    huntSeconds: gated?.huntSeconds,
    rules,
    gate: gated?.gate ?? rowsNotReached('the gate was not asked about this revision'),
    findings: gated?.findings ?? [],
    loosenings: gated?.loosenings ?? [],
    actions: gated?.actions ?? [],
    eventRows: gated?.eventRows,
    properties: gated?.properties ?? [],
    figures: gated?.figures ?? { traces: 0, events, matched, states: null, strictness: null },
    revisions: await Promise.all(
      revisions.map(async (revision) => ({ ...revision, diff: await diffOf(paths, revision.number) })),
    ),
    usage: usageOf(entries),
    priceNote: lastOf(entries, 'turn') && priceNoteOf(record.task.model, record.task),
    versions: record.versions,
  };
  const earlier = await readStored(paths.result, resultSchema.pick({ folder: true, source: true })).catch(
    () => undefined,
  );
  const result = foundIn(paths.folder, stored, earlier);
  await writePages(result, await batchAround(paths.folder));
  await writeJson(paths.result, result);
  await updateBatchAround(paths.folder);
  return result;
}

/** Whether spec/ can be replaced with nothing lost: it is that revision, or a crash took it away. */
async function holdsRevision({ paths, entries }: Store, revision: number | undefined): Promise<boolean> {
  const hash = entriesOf(entries, 'revision').find(({ number }) => number === revision)?.hash;
  return !existsSync(paths.spec) || hash === (await hashOf(paths.spec, isAuthored));
}

/** Undoes an ending, so that the model finds the files as it left them. A user's own changes to them stay. */
export async function reopen(store: Store): Promise<void> {
  const { kept, working } = lastOf(store.entries, 'end') ?? {};
  if (working && (await holdsRevision(store, kept)))
    await replaceFolder(store.paths.spec, revisionFolder(store.paths, working));
  store.append({ type: 'resumed' });
}
