import { existsSync, statSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { redact } from '../../tools/base/process/redact.ts';
import type { Tier } from '../../tools/grade/grade-schema.ts';
import type { Graded, Lineage } from './draft.ts';
import { findFolders } from './find.ts';
import { Grader } from './grader.ts';
import { readComparison } from './read-comparison.ts';
import { readRun } from './read-run.ts';
import { type IsTarget, preferenceRows, repairRow, repairsOf, sftRows, specsOf, type Task, tasksOf } from './rows.ts';
import { type Skip, skipping } from './skip.ts';

const DATASETS = ['sft', 'preference', 'repair'] as const;
const GRADES_FILE = '.grades.jsonl';
const READERS = { run: readRun, comparison: readComparison };

export interface ExportRequest {
  /** Runs, comparisons, or folders that hold them. */
  folders: string[];
  out: string;
  /** Replaces the files of an earlier export. */
  force?: boolean;
  /** Only a spec that matched every event of its traces is shown as the one to write. */
  conforming?: boolean;
}

export interface ExportReport {
  files: Record<(typeof DATASETS)[number], { path: string; rows: number }>;
  tasks: number;
  /** Distinct specs in each tier. */
  specs: Record<Tier, number>;
  /** How many specs had to be graded. */
  graded: number;
  skipped: { path: string; reason: string }[];
}

const fileIn = (out: string, dataset: string) => join(out, `${dataset}.jsonl`);

function checkOut({ out, force }: ExportRequest): void {
  if (existsSync(out) && !statSync(out).isDirectory()) throw new InputError(`${out} is not a folder`);
  const taken = DATASETS.map((dataset) => fileIn(out, dataset)).find((file) => existsSync(file));
  if (taken && !force) throw new InputError(`${taken} exists. Give another --out, or --force to replace it.`);
}

async function readAll({ folders, out }: ExportRequest, skip: Skip, options: ToolOptions): Promise<Lineage[]> {
  const lineages: Lineage[] = [];
  for (const { kind, folder } of await findFolders(folders, out, skip)) {
    const read = await READERS[kind](folder, basename(resolve(folder)), skip, options).catch(skipping(folder, skip));
    lineages.push(...(read ?? []).filter(({ drafts }) => drafts.length > 0));
  }
  return lineages;
}

async function withTiers(lineages: Lineage[], grader: Grader, skip: Skip): Promise<Lineage<Graded>[]> {
  const result: Lineage<Graded>[] = [];
  for (const { statement, drafts } of lineages) {
    const graded: Graded[] = [];
    for (const draft of drafts) {
      const tier = await grader.tierOf(draft).catch(skipping(draft.origin, skip));
      if (tier) graded.push({ ...draft, tier });
    }
    if (graded.length > 0) result.push({ statement, drafts: graded });
  }
  return result;
}

async function repairRows(tasks: Task[], isTarget: IsTarget, grader: Grader, skip: Skip): Promise<object[]> {
  const rows: object[] = [];
  for (const task of tasks) {
    for (const [broken, mended] of repairsOf(task, isTarget)) {
      const grade = await grader.gradeOf(broken).catch(skipping(broken.origin, skip));
      if (grade?.tier === broken.tier) rows.push(repairRow(task, broken, mended, grade));
      else if (grade) skip(broken.origin, `as a repair task: it is ${broken.tier} on record, and ${grade.tier} now`);
    }
  }
  return rows;
}

/** Every row repeats its task's source, so a file can outgrow the longest string: it is written line by line. */
async function writeRows(path: string, rows: object[]): Promise<{ path: string; rows: number }> {
  function* lines() {
    for (const row of rows) yield `${redact(JSON.stringify(row))}\n`;
  }
  const partial = join(dirname(path), `.${basename(path)}.${process.pid}`);
  await writeFile(partial, lines());
  await rename(partial, path);
  return { path, rows: rows.length };
}

/** Writes finished runs and comparisons as datasets for Hugging Face TRL. It only reads their folders. */
export async function exportDatasets(request: ExportRequest, options: ToolOptions = {}): Promise<ExportReport> {
  const { out, conforming } = request;
  checkOut(request);
  const skipped: ExportReport['skipped'] = [];
  const skip: Skip = (path, reason) => skipped.push({ path, reason: redact(reason) });
  const nothing = () =>
    new InputError(['Found no spec to export.', ...skipped.map(({ path, reason }) => `${path}: ${reason}`)].join('\n'));

  const lineages = await readAll(request, skip, options);
  if (lineages.length === 0) throw nothing();
  await mkdir(out, { recursive: true });
  const drafts = lineages.flatMap((lineage) => lineage.drafts);
  const grader = new Grader(drafts, join(out, GRADES_FILE), options);
  const tasks = tasksOf(await withTiers(lineages, grader, skip));
  if (tasks.length === 0) throw nothing();

  const isTarget: IsTarget = ({ fit }) => !conforming || fit === 'conforms';
  const sft = tasks.flatMap((task) => sftRows(task, isTarget));
  const preference = tasks.flatMap((task) => preferenceRows(task, isTarget));
  const repair = await repairRows(tasks, isTarget, grader, skip);
  const files = {
    sft: await writeRows(fileIn(out, 'sft'), sft),
    preference: await writeRows(fileIn(out, 'preference'), preference),
    repair: await writeRows(fileIn(out, 'repair'), repair),
  };
  const specs = { bronze: 0, silver: 0, gold: 0, diamond: 0 };
  for (const { tier } of tasks.flatMap(specsOf)) specs[tier]++;
  return { files, tasks: tasks.length, specs, graded: grader.graded, skipped };
}
