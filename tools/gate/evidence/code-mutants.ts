import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { hashOfFile } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import type { Binding } from '../../conform/binding/binding.ts';
import { type Compiled, compile } from '../../conform/binding/compile.ts';
import type { Setting } from '../../conform/binding/setting.ts';
import { rejectedAmong } from '../../conform/rejections.ts';
import { reachedIn } from '../../probe/switches/branches.ts';
import type { Rig } from '../../probe/trace.ts';
import type { CodeChange, TraceReport } from '../../probe/trace-schema.ts';
import type { CodeMutants } from '../gate-schema.ts';
import { codeWaiverAmong, codeWaiverFor, sampleOf } from './code-sample.ts';

type Run = TraceReport['runs'][number];

const MOST_RUNS = 8;
/** Seeds that stand in for the fresh ones, so that a change gets the same verdict each time. */
const STEADY_SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];
/** A mutant that takes this much longer than the code itself has hung. */
const PATIENCE = { times: 5, extraMs: 5000 };

export interface Trial {
  rig: Rig;
  setting: Setting;
  /** Of the code as it is. Every one of them conforms. */
  tracing: TraceReport;
  /** The seeds that the folder keeps. */
  kept: number[];
  /** Properties that it breaks already. */
  broken: string[];
  outFolder: string;
  count?: number;
  /** How many steady seeds to use. */
  traces?: number;
  /** The further sample to try in place of the first, and one to try beside it. */
  seed?: number;
  furtherSeed?: number;
}

export interface MutantEvidence {
  report: CodeMutants;
  /** For each mutant that was caught, the trace that the same run gives with the code unchanged. */
  catchers: string[];
}

/** Repeats a run with a change switched on. */
export async function rerun(
  { rig, outFolder }: Pick<Trial, 'rig' | 'outFolder'>,
  { id }: CodeChange,
  { seed, script, ms }: Run,
) {
  const { runs, faults } = await rig.drive({
    outFolder: join(outFolder, `mutant-${id}`),
    seeds: script ? [] : [seed],
    scripts: script ? [script] : [],
    mutant: id,
    timeoutMs: PATIENCE.times * ms + PATIENCE.extraMs,
  });
  return runs[0] && { ...runs[0], hasFaults: faults.length > 0 };
}

export const isSound = ({ status, events }: Run) => status === 'ok' && events > 0;

/** What is known of a change: the runs that were repeated with it, and the one in which the spec objected. */
interface Standing {
  change: CodeChange;
  reruns: number;
  hasAltered?: boolean;
  caughtBy?: Run;
}

/** Repeats the runs that reach each change until the spec objects. */
async function tryOn(trial: Trial, compiled: Compiled, open: Standing[], runs: Run[], options: ToolOptions) {
  const runsOf = ({ id }: CodeChange) => {
    const reaching = runs.filter(({ reached }) => reached?.includes(id));
    const seeded = reaching.filter(({ script }) => !script).slice(0, MOST_RUNS);
    return [...seeded.slice(0, 1), ...reaching.filter(({ script }) => script).slice(0, MOST_RUNS), ...seeded.slice(1)];
  };
  const rejected = (paths: string[]) => rejectedAmong(compiled, unique(paths), trial.broken, options);
  for (let round = 0; ; round++) {
    const due = open.flatMap((one) =>
      one.caughtBy
        ? []
        : runsOf(one.change)
            .slice(round, round + 1)
            .map((original) => ({ one, original })),
    );
    if (due.length === 0) return;
    options.progress?.(`Trying ${plural(due.length, 'change')} to the code`);
    const altered = [];
    for (const { one, original } of due) {
      const run = await rerun(trial, one.change, original);
      if (!run) continue;
      one.reruns++;
      if (!isSound(run) || run.hasFaults) one.caughtBy = original;
      else if ((await hashOfFile(run.path)) !== (await hashOfFile(original.path))) altered.push({ one, original, run });
    }
    const objected = await rejected(altered.map(({ run }) => run.path));
    const caught = altered.filter(({ run }) => objected.includes(run.path));
    // The gate has checked only its own traces, and one that is rejected anyway says nothing of a change.
    const unfit = await rejected(
      caught.flatMap(({ original }) => (trial.tracing.runs.includes(original) ? [] : original.path)),
    );
    for (const { one } of altered) one.hasAltered = true;
    for (const { one, original } of caught) if (!unfit.includes(original.path)) one.caughtBy = original;
  }
}

function listed(standings: Standing[], binding: Binding): CodeMutants['survivors'] {
  return standings
    .toSorted((a, b) => a.change.file.localeCompare(b.change.file) || a.change.line - b.change.line)
    .map(({ change, reruns, hasAltered }) => {
      const { file, line, symbol, text } = change;
      const effect = { reached: reruns > 0, sameTraces: reruns > 0 && !hasAltered ? reruns : undefined };
      const reason = codeWaiverFor(binding, change)?.reason;
      return { file, line, symbol, text, change: change.change, ...effect, reason };
    });
}

const untried = (change: CodeChange): Standing => ({ change, reruns: 0 });
const tallyOf = (some: Standing[]) => ({ caught: some.filter(({ caughtBy }) => caughtBy).length, tried: some.length });

/** Switches on small changes to the code, one at a time, to see which of them the spec notices. */
export async function tryCodeMutants(trial: Trial, options: ToolOptions): Promise<MutantEvidence> {
  const { rig, setting, tracing, kept, outFolder, furtherSeed: seed } = trial;
  const [{ binding }, { changes = [] }] = [setting, tracing];
  // A folder keeps no seed until a gate has chosen some, or if all seeds reach the same.
  const isSteady = kept.length > 0;
  const runs = tracing.runs.filter((run) => isSound(run) && (!isSteady || run.script || kept.includes(run.seed)));
  const { sample, pool } = sampleOf(changes, runs, { ...trial, binding });
  const more = seed ? sampleOf(changes, runs, { ...trial, binding, seed }).sample : [];
  const drawn = [...sample, ...more];
  const isOpen = ({ change }: Standing) => !codeWaiverFor(binding, change);
  const all = drawn.map(untried);
  const tried = all.filter(isOpen);
  const compiled = await compile(setting, options);
  await tryOn(trial, compiled, tried, runs, options);
  if (isSteady && tried.some(({ caughtBy }) => !caughtBy)) {
    const seeds = STEADY_SEEDS.filter((seed) => !kept.includes(seed)).slice(0, trial.traces);
    const steady = await rig.drive({ outFolder: join(outFolder, 'steady'), seeds });
    const sound = steady.faults.length === 0 ? steady.runs.filter(isSound) : [];
    await tryOn(trial, compiled, tried, sound, options);
    runs.push(...sound);
  }

  const reached = reachedIn(runs);
  const unreached = pool.filter((change) => !reached.has(change.id) && !drawn.includes(change)).map(untried);
  const later = tried.filter(({ change }) => more.includes(change));
  const report = {
    ...tallyOf(tried),
    further: seed && later.length > 0 ? { ...tallyOf(later), seed } : undefined,
    possible: pool.length,
    survivors: listed(
      tried.filter(({ caughtBy }) => !caughtBy),
      binding,
    ),
    waived: listed(
      all.filter((one) => !isOpen(one)),
      binding,
    ),
    unreached: listed(unreached.filter(isOpen), binding),
    idleWaivers: Object.entries(binding.waive.code).flatMap(([key, reason]) =>
      changes.some((change) => codeWaiverAmong({ [key]: reason }, change)) ? [] : key,
    ),
  };
  return { report, catchers: all.flatMap(({ caughtBy }) => caughtBy?.path ?? []) };
}
