import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { hashOfFile, sha256 } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import { shortFormsOf } from '../../code/parse/symbols.ts';
import type { Binding } from '../../conform/binding/binding.ts';
import { type Compiled, compile } from '../../conform/binding/compile.ts';
import type { Setting } from '../../conform/binding/setting.ts';
import { waiverFor } from '../../conform/binding/waivers.ts';
import { rejectedAmong } from '../../conform/rejections.ts';
import type { Rig } from '../../probe/trace.ts';
import type { CodeChange, TraceReport } from '../../probe/trace-schema.ts';
import type { CodeMutants } from '../gate-schema.ts';

type Run = TraceReport['runs'][number];

/** A larger system gets more, as its gate takes longer anyway. */
const COUNT = { share: 0.2, least: 10, most: 60 };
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
  /** Draws the sample from the changes that the usual one leaves out. */
  seed?: number;
}

export interface MutantEvidence {
  report: CodeMutants;
  /** For each mutant that was caught, the trace that the same run gives with the code unchanged. */
  catchers: string[];
}

/** A waiver can name a function, its file, or a folder above that. */
function ownersOf({ file, symbol }: Pick<CodeChange, 'file' | 'symbol'>): string[] {
  return [...shortFormsOf(symbol), ...file.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'))];
}

export const codeWaiverFor = ({ waive }: Binding, change: Pick<CodeChange, 'file' | 'symbol' | 'text'>) =>
  waiverFor(waive.code, ownersOf(change), change.text);

/**
 * The same code gives the same sample, so that waivers keep fitting. A waived change makes room for the next, so that
 * no sample can be waived away. Code that never ran is left out: the branch that leads to it stands for it.
 */
export function sampleOf(
  changes: CodeChange[],
  runs: Run[],
  { binding, count, seed }: { binding?: Binding; count?: number; seed?: number },
) {
  const waiverOf = (change: CodeChange) => binding && codeWaiverFor(binding, change);
  const reached = new Set(runs.flatMap((run) => run.reached ?? []));
  const evaluated = new Set(changes.flatMap(({ id, site }) => (reached.has(id) || reached.has(site) ? site : [])));
  const pool = changes.filter((change) => evaluated.has(change.site) && !waiverOf(change)?.isWhole);
  const ranked = (among: CodeChange[], salt = '') =>
    among
      .map((change) => ({ change, rank: sha256(`${salt}${change.symbol} ${change.change}`) }))
      .sort((a, b) => a.rank.localeCompare(b.rank))
      .map(({ change }) => change);
  /** The shortest start that holds so many changes with no waiver. */
  function startOf(order: CodeChange[], size: number): CodeChange[] {
    const last = order.filter((change) => !waiverOf(change))[size - 1];
    return last ? order.slice(0, order.indexOf(last) + 1) : order;
  }
  const usual = Math.min(COUNT.most, Math.max(COUNT.least, Math.round(COUNT.share * pool.length)));
  const order = ranked(pool);
  const drawn = seed === undefined ? order : ranked(order.slice(startOf(order, usual).length), `${seed} `);
  return { sample: startOf(drawn, count ?? usual), possible: pool.length };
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

/** Switches on small changes to the code, one at a time, to see which of them the spec notices. */
export async function tryCodeMutants(trial: Trial, options: ToolOptions): Promise<MutantEvidence> {
  const { rig, setting, tracing, kept, outFolder } = trial;
  const { binding } = setting;
  // A folder keeps no seed until a gate has chosen some, or if all seeds reach the same.
  const isSteady = kept.length > 0;
  const runs = tracing.runs.filter((run) => isSound(run) && (!isSteady || run.script || kept.includes(run.seed)));
  const { sample, possible } = sampleOf(tracing.changes ?? [], runs, { ...trial, binding });
  const all = sample.map((change): Standing => ({ change, reruns: 0 }));
  const tried = all.filter(({ change }) => !codeWaiverFor(binding, change));
  const compiled = await compile(setting, options);
  await tryOn(trial, compiled, tried, runs, options);
  if (isSteady && tried.some(({ caughtBy }) => !caughtBy)) {
    const seeds = STEADY_SEEDS.filter((seed) => !kept.includes(seed)).slice(0, trial.traces);
    const steady = await rig.drive({ outFolder: join(outFolder, 'steady'), seeds });
    if (steady.faults.length === 0) await tryOn(trial, compiled, tried, steady.runs.filter(isSound), options);
  }

  const uncaught = all
    .filter(({ caughtBy }) => !caughtBy)
    .sort((a, b) => a.change.file.localeCompare(b.change.file) || a.change.line - b.change.line)
    .map(({ change, reruns, hasAltered }) => {
      const { file, line, symbol, text } = change;
      const effect = { reached: reruns > 0, sameTraces: reruns > 0 && !hasAltered ? reruns : undefined };
      return {
        file,
        line,
        symbol,
        text,
        change: change.change,
        ...effect,
        reason: codeWaiverFor(binding, change)?.reason,
      };
    });
  const catchers = all.flatMap(({ caughtBy }) => caughtBy?.path ?? []);
  const idleWaivers = Object.entries(binding.waive.code).flatMap(([key, reason]) =>
    tracing.changes?.some((change) => waiverFor({ [key]: reason }, ownersOf(change), change.text)) ? [] : key,
  );
  const survivors = uncaught.filter(({ reason }) => !reason);
  const waived = uncaught.filter(({ reason }) => reason);
  return {
    report: { caught: catchers.length, tried: tried.length, possible, survivors, waived, idleWaivers },
    catchers,
  };
}
