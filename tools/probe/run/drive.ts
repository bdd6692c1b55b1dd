/** Runs the driver once for each seed, and writes the traces. */
import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { withTempFolder, writeText } from '../../base/files.ts';
import { MEBIBYTE } from '../../base/machine.ts';
import type { ToolOptions } from '../../base/options.ts';
import { type ProcessSpec, startProcess } from '../../base/process/run.ts';
import { clip, inLines, plural } from '../../base/text.ts';
import { assemble } from '../assemble/assemble.ts';
import { buildFailure, type ProbedCopy, shellCommand, whyFailed } from '../build/build.ts';
import { failedToCompile, whatMatters } from '../build/build-output.ts';
import { watched } from '../build/integrity.ts';
import type { TraceReport } from '../trace-schema.ts';
import { logBytes, logVariables, readLog } from './log.ts';

const RUN_TIMEOUT_MS = 120_000;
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
  /** Gets `seed-<seed>.ndjson` for each run. */
  outFolder: string;
  seeds: number[];
  /** Runs this property's `reproduce` command in place of `run`. */
  reproduce?: string;
  /** For one run of the driver. */
  timeoutMs?: number;
  /** For all runs, without setup and build: no further run starts that would likely pass it. */
  budgetMs?: number;
}

function runDriver(probed: ProbedCopy, shell: ProcessSpec, seed: number, options: ToolOptions) {
  const { copy, probes, meanings } = probed;
  return withTempFolder(async (logFolder) => {
    const key = randomUUID();
    const env = { TLAFIT_SEED: String(seed), ...logVariables(logFolder, key, probes.lockFree) };
    const confine = { writable: [copy.folder, logFolder], buildCaches: true };
    const isFull = async () => (await logBytes(logFolder).catch(() => 0)) > MAX_LOG_BYTES;
    const running = startProcess({ ...shell, env, confine }, options);
    running.stdin.end();
    const timer = setInterval(async () => (await isFull()) && running.stop(), POLL_MS);
    const result = await running.done.finally(() => clearInterval(timer));
    const stopped = await isFull();
    const records = await readLog(logFolder, key, meanings, stopped ? FLOOD_LOG_BYTES : MAX_LOG_BYTES);
    const trace = assemble(records, probes.probes, MAX_EVENTS);
    return { result, trace, overfull: stopped || trace.lines.length > MAX_EVENTS };
  });
}

export async function drive(probed: ProbedCopy, command: string, request: DriveRequest, options: ToolOptions) {
  const { copy, sites } = probed;
  const { seeds, budgetMs = Number.POSITIVE_INFINITY, timeoutMs = RUN_TIMEOUT_MS } = request;
  const name = request.reproduce === undefined ? 'run' : 'reproduce';
  const shell = shellCommand(command, copy.folder, timeoutMs);
  const runs: TraceReport['runs'] = [];
  const faults: TraceReport['faults'] = [];
  const counts = new Map(sites.map(({ event }) => [event, 0]));
  let idle = sites;
  const started = performance.now();
  for (const seed of seeds) {
    options.progress?.(`Running the driver with seed ${seed}`);
    const { result, trace, overfull } = await watched(copy, name, () => runDriver(probed, shell, seed, options));
    const failure = overfull ? FLOOD : whyFailed(result, timeoutMs);
    const flooded = overfull || result.status === 'flooded';
    const status = flooded ? 'flooded' : result.status === 'timeout' ? 'hung' : failure ? 'failed' : 'ok';
    const lines = flooded ? trace.lines.slice(0, FLOOD_EVENTS) : trace.lines;
    if (status === 'failed' && lines.length === 0 && failedToCompile(result.output)) {
      throw buildFailure(probed, name, 'failed to compile the code', result.output);
    }
    const output = inLines(
      failure && `The driver ${failure}.`,
      trace.cutAt && `The trace ends early, at a call of ${trace.cutAt} that released its lock and never returned.`,
      whatMatters(result.output, copy.folder),
    );
    const path = resolve(request.outFolder, `seed-${seed}.ndjson`);
    await writeText(path, lines.map(({ text }) => `${text}\n`).join(''));
    runs.push({ seed, path, status, events: lines.length, output, ms: result.ms });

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
    if (flooded || status === 'hung' || isSilent || performance.now() - started + result.ms > budgetMs) break;
  }
  const neverFired = [...counts.keys()].filter((event) => counts.get(event) === 0);
  const idleProbes = idle.filter(({ event }) => !neverFired.includes(event)).map(({ probe }) => probe);
  return { runs, faults, counts: Object.fromEntries(counts), neverFired, idleProbes };
}
