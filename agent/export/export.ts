import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { redact } from '../../tools/base/process/redact.ts';
import type { Tier } from '../../tools/grade/grade-schema.ts';
import { TERMS_FILE } from '../compare/compare.ts';
import { findFolders } from '../store/folders.ts';
import { hasRun } from '../store/store.ts';
import type { Draft, Lineage, TieredDraft } from './draft.ts';
import { Grader } from './grader.ts';
import { readComparison } from './read-comparison.ts';
import { readRun } from './read-run.ts';
import {
  corporaOf,
  type IsTarget,
  preferenceRows,
  type Repair,
  repairRow,
  repairsOf,
  sftRows,
  specsOf,
} from './rows.ts';
import { Skips } from './skip.ts';

const DATASETS = ['sft', 'preference', 'repair'] as const;
const GRADES_FILE = '.grades.jsonl';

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
  skipped: Skips['list'];
}

const fileIn = (out: string, dataset: string) => join(out, `${dataset}.jsonl`);

function checkOut({ out, force }: ExportRequest): void {
  if (existsSync(out) && !statSync(out).isDirectory()) throw new InputError(`${out} is not a folder`);
  const taken = DATASETS.map((dataset) => fileIn(out, dataset)).find((file) => existsSync(file));
  if (taken && !force) throw new InputError(`${taken} exists. Give another --out, or --force to replace it.`);
}

const isComparison = (folder: string) => existsSync(join(folder, TERMS_FILE)) && existsSync(join(folder, 'tries'));

/** The export's own folder is passed over. */
async function readAll({ folders, out }: ExportRequest, skips: Skips, options: ToolOptions): Promise<Lineage[]> {
  const own = existsSync(out) && realpathSync(out);
  const enters = (folder: string) => !basename(folder).startsWith('.') && realpathSync(folder) !== own;
  const isOurs = (folder: string) => hasRun(folder) || isComparison(folder);
  const found = await findFolders(folders, isOurs, enters);
  for (const folder of found) if (!isOurs(folder)) skips.add(folder, 'it holds no run or comparison');
  const lineages = await skips.flatMap(found.filter(isOurs), String, (folder) =>
    (hasRun(folder) ? readRun : readComparison)(folder, basename(resolve(folder)), skips, options),
  );
  return lineages.filter(({ drafts }) => drafts.length > 0);
}

async function withTiers(lineages: Lineage[], grader: Grader, skips: Skips): Promise<Lineage<TieredDraft>[]> {
  const withTier = async (draft: Draft) => [{ ...draft, tier: await grader.tierOf(draft) }];
  const result: Lineage<TieredDraft>[] = [];
  for (const { statement, drafts } of lineages) {
    result.push({ statement, drafts: await skips.flatMap(drafts, ({ origin }) => origin, withTier) });
  }
  return result.filter(({ drafts }) => drafts.length > 0);
}

function repairRows(repairs: Repair[], grader: Grader, skips: Skips): Promise<object[]> {
  const rowsOf = async (repair: Repair) => {
    const [{ tier }, grade] = [repair.broken, await grader.gradeOf(repair.broken)];
    if (grade.tier !== tier) throw new InputError(`as a repair task: it is ${tier} on record, and ${grade.tier} now`);
    return [repairRow(repair, grade)];
  };
  return skips.flatMap(repairs, ({ broken }) => broken.origin, rowsOf);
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
  const skips = new Skips();
  const skipped = skips.list;
  const nothing = () =>
    new InputError(['Found no spec to export.', ...skipped.map(({ path, reason }) => `${path}: ${reason}`)].join('\n'));

  const lineages = await readAll(request, skips, options);
  if (lineages.length === 0) throw nothing();
  await mkdir(out, { recursive: true });
  const drafts = lineages.flatMap((lineage) => lineage.drafts);
  const grader = new Grader(drafts, join(out, GRADES_FILE), options);
  const tasks = corporaOf(await withTiers(lineages, grader, skips));
  if (tasks.length === 0) throw nothing();

  const isTarget: IsTarget = ({ fit }) => !conforming || fit === 'conforms';
  const sft = tasks.flatMap((task) => sftRows(task, isTarget));
  const preference = tasks.flatMap((task) => preferenceRows(task, isTarget));
  const repairs = tasks.flatMap((task) => repairsOf(task, isTarget));
  const repair = await repairRows(repairs, grader, skips);
  const files = {
    sft: await writeRows(fileIn(out, 'sft'), sft),
    preference: await writeRows(fileIn(out, 'preference'), preference),
    repair: await writeRows(fileIn(out, 'repair'), repair),
  };
  const specs = { bronze: 0, silver: 0, gold: 0, diamond: 0 };
  for (const { tier } of tasks.flatMap(specsOf)) specs[tier]++;
  return { files, tasks: tasks.length, specs, graded: grader.graded, skipped };
}
