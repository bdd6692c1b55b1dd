import { join } from 'node:path';
import { hashOfFile, sha256 } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { Binding } from '../../conform/binding/binding.ts';
import { compile } from '../../conform/binding/compile.ts';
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
  /** Draws the sample from the changes that the usual one leaves out. */
  seed?: number;
}

export interface MutantEvidence {
  report: CodeMutants;
  /** For each mutant that was caught, the trace that the same run gives with the code unchanged. */
  catchers: string[];
}

/** A waiver can name a function, its file, or a folder above that. */
export function codeWaiverFor(
  { waive }: Binding,
  { file, symbol, text }: Pick<CodeChange, 'file' | 'symbol' | 'text'>,
) {
  const paths = file.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'));
  return waiverFor(waive.code, [symbol, lastName(symbol), ...paths], text);
}

/**
 * The same code gives the same sample, so that waivers keep fitting. Code that never ran is left out: the branch that
 * leads to it stands for it.
 */
function sampleOf({ tracing, setting, count, seed }: Trial): { sample: CodeChange[]; possible: number } {
  const { changes = [], runs } = tracing;
  const reached = new Set(runs.flatMap((run) => run.reached ?? []));
  const evaluated = new Set(changes.flatMap(({ id, site }) => (reached.has(id) || reached.has(site) ? site : [])));
  const pool = changes.filter(
    (change) => evaluated.has(change.site) && !codeWaiverFor(setting.binding, change)?.isWhole,
  );
  const ranked = (among: CodeChange[], salt = '') =>
    among
      .map((change) => ({ change, rank: sha256(`${salt}${change.symbol} ${change.change}`) }))
      .sort((a, b) => a.rank.localeCompare(b.rank))
      .map(({ change }) => change);
  const usual = Math.min(COUNT.most, Math.max(COUNT.least, Math.round(COUNT.share * pool.length)));
  const drawn = seed === undefined ? ranked(pool) : ranked(ranked(pool).slice(usual), `${seed} `);
  return { sample: drawn.slice(0, count ?? usual), possible: pool.length };
}

async function rerun({ rig, outFolder }: Trial, { id }: CodeChange, { seed, script, ms }: Run) {
  const { runs, faults } = await rig.drive({
    outFolder: join(outFolder, `mutant-${id}`),
    seeds: script ? [] : [seed],
    scripts: script ? [script] : [],
    mutant: id,
    timeoutMs: PATIENCE.times * ms + PATIENCE.extraMs,
  });
  return runs[0] && { ...runs[0], hasFaults: faults.length > 0 };
}

/** Switches on small changes to the code, one at a time, and repeats the runs that reach each until the spec objects. */
export async function tryCodeMutants(trial: Trial, options: ToolOptions): Promise<MutantEvidence> {
  const { setting, tracing, kept, broken } = trial;
  const { sample, possible } = sampleOf(trial);
  const sound = tracing.runs.filter(({ status, events }) => status === 'ok' && events > 0);
  // What the folder keeps comes first, so that the verdicts rest on fresh seeds as little as they can.
  const ordered = sound.toSorted((a, b) => Number(kept.includes(b.seed)) - Number(kept.includes(a.seed)));
  const reasonFor = (change: CodeChange) => codeWaiverFor(setting.binding, change)?.reason;
  const runsOf = ({ id }: CodeChange) => {
    const reaching = ordered.filter(({ reached }) => reached?.includes(id));
    const seeded = reaching.filter(({ script }) => !script).slice(0, MOST_RUNS);
    return [...seeded.slice(0, 1), ...reaching.filter(({ script }) => script).slice(0, MOST_RUNS), ...seeded.slice(1)];
  };
  const compiled = await compile(setting, options);
  const caughtBy = new Map<CodeChange, Run>();
  for (let round = 0; ; round++) {
    const open = sample.filter((change) => !caughtBy.has(change) && !reasonFor(change) && runsOf(change)[round]);
    if (open.length === 0) break;
    options.progress?.(`Trying ${plural(open.length, 'change')} to the code`);
    const differing = new Map<string, [CodeChange, Run]>();
    for (const change of open) {
      const original = runsOf(change)[round];
      const run = original && (await rerun(trial, change, original));
      if (!run) continue;
      if (run.status !== 'ok' || run.events === 0 || run.hasFaults) caughtBy.set(change, original);
      else if ((await hashOfFile(run.path)) !== (await hashOfFile(original.path)))
        differing.set(run.path, [change, original]);
    }
    const rejected = await rejectedAmong(compiled, [...differing.keys()], broken, options);
    for (const [path, [change, original]] of differing) if (rejected.includes(path)) caughtBy.set(change, original);
  }

  const uncaught = sample
    .filter((change) => !caughtBy.has(change))
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map((change) => {
      const { file, line, symbol, text } = change;
      const reason = reasonFor(change);
      return { file, line, symbol, text, change: change.change, reached: runsOf(change).length > 0, reason };
    });
  const survivors = uncaught.filter(({ reason }) => !reason);
  const waived = uncaught.filter(({ reason }) => reason);
  const catchers = [...caughtBy.values()].map(({ path }) => path);
  return {
    report: { caught: caughtBy.size, tried: caughtBy.size + survivors.length, possible, survivors, waived },
    catchers,
  };
}
