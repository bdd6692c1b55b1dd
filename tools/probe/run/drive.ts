/** Runs the driver once for each seed and script, and writes the traces. */
import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { basename, join, parse, resolve } from 'node:path';
import { unique } from '../../base/collections.ts';
import { requireRoom } from '../../base/disk.ts';
import { InputError } from '../../base/errors.ts';
import { readText, withTempFolder, writeText } from '../../base/files.ts';
import { MEBIBYTE } from '../../base/machine.ts';
import type { ToolOptions } from '../../base/options.ts';
import { startProcess } from '../../base/process/run.ts';
import { clip, didYouMean, inLines, plural } from '../../base/text.ts';
import { lastName } from '../../code/parse/symbols.ts';
import { assemble } from '../assemble/assemble.ts';
import { buildFailure, type ProbedCopy, shellCommand, whyFailed } from '../build/build.ts';
import { failedToCompile, whatMatters } from '../build/build-output.ts';
import { watched } from '../build/integrity.ts';
import { badProbes } from '../failure.ts';
import { PROBES_FILE, type Probes } from '../probes-schema.ts';
import { readReached, switchVariables } from '../switches/reached.ts';
import type { TraceReport } from '../trace-schema.ts';
import { crashOf } from './crash.ts';
import { logBytes, logVariables, readLog } from './log.ts';

const RUN_TIMEOUT_MS = 120_000;
const SCRIPT_TIMEOUT_MS = 30_000;
const MAX_EVENTS = 100_000;
const MAX_LOG_BYTES = 64 * MEBIBYTE;
const FLOOD = `logged more than ${plural(MAX_EVENTS, 'event')} or ${MAX_LOG_BYTES / MEBIBYTE} MiB: bound its steps, or record less`;
/** What is kept of a flood, which later checks must still get through. */
const FLOOD_EVENTS = 5_000;
const FLOOD_LOG_BYTES = 4 * MEBIBYTE;
const POLL_MS = 200;
const MAX_FAULTS_PER_PROBE = 3;
const MAX_FAULT_LENGTH = 400;

export interface DriveRequest {
  /** Gets `seed-<seed>.ndjson` or `script-<name>.ndjson` for each run. */
  outFolder: string;
  seeds: number[];
  /** Files, each for one run of the `steer` command after those of the seeds. */
  scripts?: string[];
  /** The id of the one change to the code that is switched on. */
  mutant?: number;
  /** Runs this property's `reproduce` command in place of `run`. */
  reproduce?: string;
  /** For one run of the driver. */
  timeoutMs?: number;
  /** For all runs, without setup and build: no further run starts that would likely pass it. */
  budgetMs?: number;
}

/** One run of the driver. */
export interface Job {
  /** The key of its command in probes.yaml. */
  name: 'run' | 'reproduce' | 'steer';
  command: string;
  timeoutMs: number;
  seed: number;
  script?: { path: string; text: string };
  /** Where its trace goes. */
  path: string;
}

function commandFor({ run, reproduce }: Probes, property: string | undefined): string {
  const command = property === undefined ? run : new Map(Object.entries(reproduce)).get(property);
  if (command) return command;
  const message = `\`reproduce\` has no command for ${property}.${didYouMean(`${property}`, Object.keys(reproduce))}`;
  throw badProbes({ file: PROBES_FILE, message });
}

export async function jobsOf(probes: Probes, request: DriveRequest): Promise<Job[]> {
  const { outFolder, seeds, scripts = [], reproduce, timeoutMs } = request;
  const command = commandFor(probes, reproduce);
  const jobs = seeds.map((seed): Job => {
    const [name, path] = [
      reproduce === undefined ? 'run' : 'reproduce',
      resolve(outFolder, `seed-${seed}.ndjson`),
    ] as const;
    return { name, command, timeoutMs: timeoutMs ?? RUN_TIMEOUT_MS, seed, path };
  });
  for (const file of scripts) {
    if (!probes.steer) {
      const message = 'scripts need a `steer` command, which takes the steps in the file that TLAFIT_SCRIPT names';
      throw badProbes({ file: PROBES_FILE, message });
    }
    const path = resolve(outFolder, `script-${parse(file).name}.ndjson`);
    const rival = jobs.find((job) => job.path === path)?.script;
    if (rival) throw new InputError(`the scripts ${rival.path} and ${file} would both write ${basename(path)}`);
    const script = { path: file, text: await readText(file) };
    jobs.push({
      name: 'steer',
      command: probes.steer,
      timeoutMs: timeoutMs ?? SCRIPT_TIMEOUT_MS,
      seed: 1,
      script,
      path,
    });
  }
  return jobs;
}

function runDriver(probed: ProbedCopy, job: Job, { mutant }: DriveRequest, options: ToolOptions) {
  const { copy, probes, meanings, changes, marks = [] } = probed;
  return withTempFolder(async (folder) => {
    const [key, logFolder] = [randomUUID(), join(folder, 'log')];
    await mkdir(logFolder);
    const script = job.script && join(folder, 'script', basename(job.script.path));
    if (script) await writeText(script, job.script?.text ?? '');
    const env = {
      TLAFIT_SEED: String(job.seed),
      // Python orders its sets at random, and takes a file of the same size and second for the one that it has cached.
      PYTHONHASHSEED: String(job.seed % 2 ** 32),
      PYTHONDONTWRITEBYTECODE: '1',
      ...(script && { TLAFIT_SCRIPT: script }),
      ...logVariables(logFolder, key, probes.lockFree),
      ...(changes && (await switchVariables(folder, mutant))),
    };
    const shell = shellCommand(job.command, copy.folder, job.timeoutMs);
    const confine = { writable: [copy.folder, folder], buildCaches: true };
    const isFull = async () => (await logBytes(logFolder).catch(() => 0)) > MAX_LOG_BYTES;
    const running = startProcess({ ...shell, env, confine, dumpStacks: true }, options);
    running.stdin.end();
    const timer = setInterval(async () => (await isFull()) && running.stop(), POLL_MS);
    const result = await running.done.finally(() => clearInterval(timer));
    if (result.exitCode !== 0) requireRoom(folder);
    const stopped = await isFull();
    const records = await readLog(logFolder, key, meanings, stopped ? FLOOD_LOG_BYTES : MAX_LOG_BYTES);
    const trace = assemble(records, probes, MAX_EVENTS);
    const reached = changes && (await readReached(folder, [...changes, ...marks]));
    return { result, trace, reached, overfull: stopped || trace.lines.length > MAX_EVENTS };
  });
}

const textOf = (lines: { text: string }[]) => lines.map(({ text }) => `${text}\n`).join('');

export async function drive(probed: ProbedCopy, jobs: Job[], request: DriveRequest, options: ToolOptions) {
  const { copy, sites } = probed;
  const { budgetMs = Number.POSITIVE_INFINITY } = request;
  const runs: TraceReport['runs'] = [];
  const faults: TraceReport['faults'] = [];
  const counts = new Map(sites.map(({ event }) => [event, 0]));
  let idle = sites;
  const started = performance.now();
  let moreSeeds = true;
  for (const job of jobs) {
    const { name, seed, script, path, timeoutMs } = job;
    if (!script && !moreSeeds) continue;
    if (request.mutant === undefined)
      options.progress?.(`Running the driver with ${script ? basename(script.path) : `seed ${seed}`}`);
    const { result, trace, reached, overfull } = await watched(copy, job, () =>
      runDriver(probed, job, request, options),
    );
    const failure = overfull ? FLOOD : whyFailed(result, timeoutMs);
    const flooded = overfull || result.status === 'flooded';
    const status = flooded ? 'flooded' : result.status === 'timeout' ? 'hung' : failure ? 'failed' : 'ok';
    const crash = flooded ? undefined : crashOf(result, trace.faults.length > 0, probed);
    // An exit probe also fires as the crash unwinds its call, which is no whole step.
    const isUnwound =
      crash?.kind === 'crash' &&
      sites.some(
        ({ event, symbol }) => event === trace.lines.at(-1)?.event && result.output.includes(lastName(symbol)),
      );
    const lines = trace.lines.slice(0, flooded ? FLOOD_EVENTS : isUnwound ? -1 : undefined);
    if (status === 'failed' && lines.length === 0 && failedToCompile(result.output)) {
      throw buildFailure(probed, name, 'failed to compile the code', result.output);
    }
    const output = inLines(
      failure && `The driver ${failure}.`,
      trace.cutAt && `The trace ends early, at a call of ${trace.cutAt} that released its lock and never returned.`,
      whatMatters(result.output, copy.folder),
    );
    await writeText(path, textOf(lines));
    const threads = lines.map(({ thread }) => thread);
    const threadsFile = new Set(threads).size > 1 ? path.replace(/ndjson$/, 'threads') : undefined;
    if (threadsFile) await writeText(threadsFile, threads.join('\n'));
    if (isUnwound) {
      crash.withLastCall = path.replace(/ndjson$/, 'crashed');
      await writeText(crash.withLastCall, textOf(trace.lines));
      const own = probed.probes.probes.filter(
        ({ kind, event }) => kind === 'event' && event === trace.lines.at(-1)?.event,
      );
      if (own.every(({ at, when }) => at === 'entry' && !when)) crash.isAtEntry = true;
    }
    runs.push({
      seed,
      ...(script && { script: script.path }),
      path,
      status,
      events: lines.length,
      output,
      ms: result.ms,
      ...(reached && { reached }),
      ...(crash && { crash }),
      ...(threadsFile && { threadsFile }),
    });

    for (const { event } of lines) counts.set(event, (counts.get(event) ?? 0) + 1);
    idle = idle.filter(({ probe }) => !trace.fired.has(probe));
    for (const { probe, message: whole } of trace.faults) {
      const message = clip(whole, MAX_FAULT_LENGTH);
      const earlier = faults.filter((other) => other.probe === probe);
      const same = earlier.find((other) => other.message === message) ?? earlier[MAX_FAULTS_PER_PROBE - 1];
      const { file = '', line = 0 } = sites.find((site) => site.probe === probe) ?? {};
      if (same) same.count++;
      else faults.push({ probe, file, line, message, count: 1 });
    }
    const isSilent = runs.length > 1 && runs.every(({ events }) => events === 0);
    if (flooded || status === 'hung' || isSilent) moreSeeds = false;
    if (performance.now() - started + result.ms > budgetMs) break;
  }
  const neverFired = [...counts.keys()].filter((event) => counts.get(event) === 0);
  const idleProbes = unique(idle.filter(({ event }) => !neverFired.includes(event)).map(({ probe }) => probe));
  return { runs, faults, counts: Object.fromEntries(counts), neverFired, idleProbes };
}
