/** One run of the driver, and the trace that it gives. */

import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { withTempFolder } from '../../base/files.ts';
import { MEBIBYTE } from '../../base/machine.ts';
import type { ToolOptions } from '../../base/options.ts';
import { type ProcessResult, type ProcessSpec, startProcess } from '../../base/process/run.ts';
import { plural } from '../../base/text.ts';
import { type Assembled, assemble } from '../assemble/assemble.ts';
import { whatMatters } from '../build/diagnostics.ts';
import type { Meaning } from '../instrument/records.ts';
import type { Probes } from '../probes-schema.ts';
import type { DriverRun } from '../trace-schema.ts';
import { LOG_VARIABLES, logBytes, readLog } from './log.ts';

const MAX_EVENTS = 100_000;
const MAX_LOG_BYTES = 64 * MEBIBYTE;
const MAX_OUTPUT_BYTES = 64 * MEBIBYTE;
/** What is kept of a flood, which later checks must still get through. */
const FLOOD_EVENTS = 5_000;
const FLOOD_LOG_BYTES = 4 * MEBIBYTE;
const POLL_MS = 200;

export interface DriveRequest {
  command: string;
  copy: string;
  seed: number;
  probes: Probes;
  meanings: ReadonlyMap<string, Meaning>;
  timeoutMs: number;
}

export interface Driven extends Assembled, Pick<DriverRun, 'status' | 'output' | 'ms'> {
  fullOutput: string;
}

export function shellCommand(command: string, cwd: string, timeoutMs: number): ProcessSpec {
  return { command: 'sh', args: ['-c', command], cwd, timeoutMs, maxOutputBytes: MAX_OUTPUT_BYTES };
}

/** Why a command did not succeed. */
export function failureOf({ status, exitCode, exceeded }: ProcessResult, timeoutMs: number): string | undefined {
  if (status === 'timeout') return `was still running after ${timeoutMs / 1000} s`;
  if (exceeded === 'memory') return 'used more memory than its limit';
  if (status === 'flooded') return `printed more than ${MAX_OUTPUT_BYTES / MEBIBYTE} MiB`;
  if (exitCode === 0) return undefined;
  return exitCode === null ? 'was killed by a signal' : `ended with exit code ${exitCode}`;
}

async function runUntilFull(spec: ProcessSpec, logFolder: string, options: ToolOptions): Promise<ProcessResult> {
  const running = startProcess(spec, options);
  running.stdin.end();
  for (;;) {
    const result = await Promise.race([running.done, setTimeout(POLL_MS, undefined, { ref: false })]);
    if (result) return result;
    if ((await logBytes(logFolder).catch(() => 0)) > MAX_LOG_BYTES) running.stop();
  }
}

export function drive(
  { command, copy, seed, probes, meanings, timeoutMs }: DriveRequest,
  options: ToolOptions,
): Promise<Driven> {
  return withTempFolder(async (logFolder) => {
    const key = randomUUID();
    const env = {
      TLAFIT_SEED: String(seed),
      [LOG_VARIABLES.folder]: logFolder,
      [LOG_VARIABLES.key]: key,
      ...(probes.lockFree && { [LOG_VARIABLES.lockFree]: '1' }),
    };
    const confine = { writable: [copy, logFolder], buildCaches: true };
    const result = await runUntilFull({ ...shellCommand(command, copy, timeoutMs), env, confine }, logFolder, options);
    const stopped = (await logBytes(logFolder)) > MAX_LOG_BYTES;
    const records = await readLog(logFolder, key, meanings, stopped ? FLOOD_LOG_BYTES : MAX_LOG_BYTES);
    const trace = assemble(records, probes.probes, MAX_EVENTS);

    const overfull = stopped || trace.lines.length > MAX_EVENTS;
    const flood = `logged more than ${plural(MAX_EVENTS, 'event')} or ${MAX_LOG_BYTES / MEBIBYTE} MiB: bound its steps, or record less`;
    const failure = overfull ? flood : failureOf(result, timeoutMs);
    const flooded = overfull || result.status === 'flooded';
    const notes = [
      failure && `The driver ${failure}.`,
      trace.cutAt && `The trace ends early, at a call of ${trace.cutAt} that released its lock and never returned.`,
      whatMatters(result.output, copy),
    ];
    return {
      ...trace,
      lines: flooded ? trace.lines.slice(0, FLOOD_EVENTS) : trace.lines,
      status: flooded ? 'flooded' : result.status === 'timeout' ? 'hung' : failure ? 'failed' : 'ok',
      output: notes.filter(Boolean).join('\n'),
      fullOutput: result.output,
      ms: result.ms,
    };
  });
}
