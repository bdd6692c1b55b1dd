/** Writes the pages of a folder for the place where it lies now, and keeps a batch's up with those of its tasks. */
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { writeBatchReports } from '../report/batch.ts';
import type { BatchSummary, TaskRow } from '../report/batch-schema.ts';
import { writeComparisonReports } from '../report/compare.ts';
import type { Comparison } from '../report/comparison-schema.ts';
import { withCommands } from '../report/next.ts';
import { writeRunReports } from '../report/run.ts';
import type { Measures, RunResult } from '../report/run-schema.ts';
import { ifBadInput } from '../tools/base/errors.ts';
import { hold } from '../tools/base/lock.ts';
import { standingOf } from './batch/standing.ts';
import { readSummary, rowOf, summaryOf, writeSummary } from './batch/summary.ts';
import { entriesOf } from './store/journal.ts';
import { hasRun, readEntries, readResult, readStored } from './store/store.ts';

/** Where a path is now, if it was moved together with a folder. */
function movedWith(path: string, before: string, now: string): string | undefined {
  const moved = resolve(now, relative(before, path));
  return isAbsolute(path) && !existsSync(path) && existsSync(moved) ? moved : undefined;
}

/** A result that was written in the folder that it names, for the folder in which it was found. */
export function foundIn(folder: string, result: RunResult, earlier: Pick<RunResult, 'folder' | 'source'> = result) {
  const origin = earlier.source?.movedTo ?? result.source?.origin;
  const movedTo = (origin && movedWith(origin, earlier.folder, folder)) ?? earlier.source?.movedTo;
  return withCommands({ ...result, folder, source: result.source && { ...result.source, movedTo } });
}

async function batchIn(folder: string): Promise<BatchSummary | undefined> {
  const summary = await readSummary(folder);
  const manifest = summary && (movedWith(summary.manifest, summary.folder, folder) ?? summary.manifest);
  return summary && manifest ? { ...summary, folder, manifest } : undefined;
}

/** The batch that a run is a task of. Another program's summary.json may lie beside a run too. */
export async function batchAround(folder: string): Promise<BatchSummary | undefined> {
  const batch = await batchIn(dirname(folder)).catch(ifBadInput(() => undefined));
  return batch?.tasks.some(({ name }) => name === basename(folder)) ? batch : undefined;
}

const isFailure = ({ scores, checked, events = 0, matched = 0 }: Measures) =>
  scores.syntax === 0 || checked === false || matched < events;

export async function writePages(result: RunResult, batch: BatchSummary | undefined, out = result.folder) {
  const reports = entriesOf(readEntries(result.folder), 'measured').filter(({ revision }) => revision === result.kept);
  const lastReport = (reports.findLast(({ measures }) => isFailure(measures)) ?? reports.at(-1))?.report;
  await writeRunReports(result, out, { batch, lastReport });
}

/** What a task should do next depends on the rest of its batch. */
export async function writeTaskPages(batch: BatchSummary, rows: TaskRow[], out = batch.folder): Promise<void> {
  for (const { name } of rows) {
    const folder = join(batch.folder, name);
    const result = (await standingOf(folder))?.result;
    if (result) await writePages(foundIn(folder, result), batch, join(out, name));
  }
}

export const lacksVerdict = ({ outcome }: TaskRow) => outcome === 'incomplete' || outcome === 'failed';

/** The rows as the tasks' own folders have them, which `resume` may have changed. */
async function rowsNow({ folder, tasks }: BatchSummary): Promise<TaskRow[]> {
  const rows: TaskRow[] = [];
  for (const row of tasks) {
    const standing = await standingOf(join(folder, row.name));
    const { result } = standing ?? {};
    const isNewer = result && result.usage.seconds !== row.usage?.seconds;
    rows.push(isNewer ? rowOf({ name: row.name, task: result.task }, standing) : row);
  }
  return rows;
}

/** Brings a batch up to a task that was resumed alone. A batch that is running does that itself. */
export async function updateBatchAround(folder: string): Promise<void> {
  const batch = await batchAround(folder);
  const release = batch && (await hold(batch.folder).catch(ifBadInput(() => undefined)));
  if (!release) return;
  try {
    const now = await writeSummary(batch, await rowsNow(batch));
    await writeTaskPages(now, now.tasks.filter(lacksVerdict));
  } finally {
    await release();
  }
}

const comparisonSchema = z.custom<Comparison>((value) => z.object({ version: z.literal(1) }).safeParse(value).success);

/** Writes the pages of a run, a batch or a comparison again, from its results. */
export async function rewritePages(path: string, out = path): Promise<void> {
  const folder = resolve(path);
  const batch = hasRun(folder) ? undefined : await batchIn(folder);
  const comparison = await readStored(join(folder, 'comparison.json'), comparisonSchema);
  if (batch) {
    const now = summaryOf(batch, await rowsNow(batch));
    await writeBatchReports(now, out);
    await writeTaskPages(now, now.tasks, out);
  } else if (comparison) await writeComparisonReports({ ...comparison, folder }, out);
  else await writePages(foundIn(folder, await readResult(path)), await batchAround(folder), out);
}
