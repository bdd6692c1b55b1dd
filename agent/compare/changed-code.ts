/** Traces of the code with one small change each. They are taken once, so every spec is tried on the very same. */
import { join, relative } from 'node:path';
import { z } from 'zod';
import type { Grading } from '../../report/comparison-schema.ts';
import { unique } from '../../tools/base/collections.ts';
import { ifBadInput } from '../../tools/base/errors.ts';
import { hashOfFile } from '../../tools/base/files.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { compile } from '../../tools/conform/binding/compile.ts';
import type { Setting } from '../../tools/conform/binding/setting.ts';
import { conformTo } from '../../tools/conform/conform.ts';
import type { ConformReport } from '../../tools/conform/conform-schema.ts';
import { rejectedAmong } from '../../tools/conform/rejections.ts';
import { isSound, rerun } from '../../tools/gate/evidence/code-mutants.ts';
import { sampleOf } from '../../tools/gate/evidence/code-sample.ts';
import type { Rig } from '../../tools/probe/trace.ts';
import type { TraceReport } from '../../tools/probe/trace-schema.ts';

/** A spec that passed the gate has been fitted to the gate's own sample, so this is drawn in another order. */
const SAMPLE = { seed: 1, count: 40 };

/** Paths are relative to the task's folder. */
export const changedTraceSchema = z.object({ change: z.string(), trace: z.string(), original: z.string() });
export type ChangedTrace = z.output<typeof changedTraceSchema>;

/** Leaves out a change that alters no trace, which no spec could notice, and one that crashes, which all would. */
export async function traceChanges(rig: Rig, scoring: TraceReport, folder: string, outFolder: string) {
  const runs = scoring.runs.filter(isSound);
  const { sample, pool } = sampleOf(scoring.changes ?? [], runs, SAMPLE);
  // The gate's sample is most of a small system, so it cannot be left out there.
  const changes =
    sample.length < SAMPLE.count
      ? sampleOf(scoring.changes ?? [], runs, { count: Math.min(pool.length, SAMPLE.count) }).sample
      : sample;
  const traces: ChangedTrace[] = [];
  for (const change of changes) {
    for (const original of runs.filter(({ reached }) => reached?.includes(change.id))) {
      const run = await rerun({ rig, outFolder }, change, original);
      if (!run || !isSound(run) || run.hasFaults) break;
      if ((await hashOfFile(run.path)) === (await hashOfFile(original.path))) continue;
      traces.push({
        change: `${change.file}:${change.line}: ${change.change}`,
        trace: relative(folder, run.path),
        original: relative(folder, original.path),
      });
      break;
    }
  }
  return traces;
}

/** A spec that rejects the unchanged run as well has noticed nothing. */
export async function noticedBy(
  setting: Setting,
  replay: ConformReport,
  { changed, folder }: { changed: ChangedTrace[]; folder: string },
  options: ToolOptions,
): Promise<Pick<Grading, 'codeMutants' | 'plantedBugs'>> {
  const failing = replay.mismatches.map(({ trace }) => trace);
  const broken = unique(replay.violations?.map(({ property }) => property) ?? []);
  const fair = changed.flatMap(({ trace, original }) =>
    failing.includes(join(folder, original)) ? [] : join(folder, trace),
  );
  const caught = await rejectedAmong(await compile(setting, options), fair, broken, options);
  const job = { traces: caught, invariants: true, pastMismatches: true };
  const past =
    caught.length > 0 ? await conformTo(setting, job, options).catch(ifBadInput(() => undefined)) : undefined;
  const sure = [
    ...(past?.violations?.filter(({ certain }) => certain) ?? []),
    ...(past?.breaches?.filter(({ unsure }) => unsure.length === 0) ?? []),
  ];
  const exposed = unique(sure.flatMap(({ property, trace }) => (broken.includes(property) ? [] : trace)));
  return {
    codeMutants: caught.length / changed.length,
    plantedBugs: past || caught.length === 0 ? exposed.length / changed.length : null,
  };
}
