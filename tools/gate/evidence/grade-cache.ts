/** Keeps the gate's searches of a spec, so that a change to the code alone does not repeat them. */
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writableCache } from '../../base/disk.ts';
import { hashOfFile, readJson, sha256, writeJson } from '../../base/files.ts';
import { hashOf } from '../../base/folder.ts';
import type { ToolOptions } from '../../base/options.ts';
import { cacheFolder } from '../../base/paths.ts';
import { configFilesOf } from '../../grade/grade.ts';
import { type GradeReport, gradeReportSchema } from '../../grade/grade-schema.ts';
import { importsOf } from '../../spec/lexical.ts';
import type { ParseResult } from '../../spec/sany.ts';
import type { Spec } from '../../spec/tree.ts';
import { toolchainOf } from '../../tlc/toolchain.ts';
import { gradeForGate } from './grading.ts';

/** With these a search can depend on files and programs that no key covers. */
const READ_THE_WORLD = ['IOUtils', 'Json', 'CSV'];

let ownCode: Promise<string> | undefined;

/** Named by all that the searches depend on. tlafit's own code holds their limits and seeds. */
async function entryFor(path: string, { sources }: Spec, options: ToolOptions): Promise<string | undefined> {
  if (sources.some(({ text }) => importsOf(text).some((module) => READ_THE_WORLD.includes(module)))) return undefined;
  ownCode ??= hashOf(fileURLToPath(new URL('../..', import.meta.url)));
  const jars = [(await toolchainOf(options)).jar, ...(options.lib ?? []).filter((one) => one.endsWith('.jar'))];
  const key = [
    sources.map(({ module, text }) => [module, text]),
    (await configFilesOf(path)).map((config) => [basename(config.path), config.text]),
    await Promise.all([ownCode, ...jars.map(hashOfFile)]),
  ];
  return join(cacheFolder(), 'searches', `${sha256(JSON.stringify(key))}.json`);
}

/** A failure that a quieter machine might mend is not kept, and nor is an error, which names its folder. */
const isWorthKeeping = ({ configurations, diagnostics, timeouts, tier }: GradeReport) =>
  configurations[0]?.verdict !== 'bounded' && diagnostics.length === 0 && (tier !== 'gold' || timeouts.length === 0);

async function store(entry: string, report: GradeReport): Promise<void> {
  writableCache(dirname(entry));
  await writeJson(entry, report);
}

/** A cache that cannot be read or written only costs time. */
export async function cachedGrade(
  { path, parsed, mayReuse }: { path: string; parsed: ParseResult; mayReuse?: boolean },
  options: ToolOptions,
): Promise<{ report: GradeReport; isReused: boolean }> {
  const entry = parsed.ok ? await entryFor(path, parsed.spec, options) : undefined;
  const kept = entry && mayReuse && (await readJson(entry, gradeReportSchema).catch(() => undefined));
  if (kept) return { report: kept, isReused: true };
  const { report } = await gradeForGate(path, options, parsed);
  if (entry && isWorthKeeping(report)) await store(entry, report).catch(() => {});
  return { report, isReused: false };
}
