/** Runs the commands of probes.yaml in a working copy. */
import { diskFull, NO_ROOM } from '../../base/disk.ts';
import { MEBIBYTE } from '../../base/machine.ts';
import type { ToolOptions } from '../../base/options.ts';
import { type ProcessResult, type ProcessSpec, runProcess } from '../../base/process/run.ts';
import { clip, singleSpaced } from '../../base/text.ts';
import { TraceFailure } from '../failure.ts';
import type { Instrumentation } from '../instrument/instrument.ts';
import type { Probes } from '../probes-schema.ts';
import type { CodeChange, Mark } from '../trace-schema.ts';
import { compileProblems, whatMatters } from './build-output.ts';
import { SKIP_FORMATTERS } from './formatters.ts';
import { watched } from './integrity.ts';
import type { WorkingCopy } from './working-copy.ts';

const STEP_TIMEOUT_MS = { setup: 30 * 60_000, build: 20 * 60_000 };
const MAX_OUTPUT_BYTES = 64 * MEBIBYTE;
const OFFLINE =
  /unknown ?host|could not (transfer|resolve)|dial tcp|network is unreachable|offline mode|name resolution|GOPROXY=off/i;

/** A target's working copy, with what probes.yaml adds to it. */
export interface ProbedCopy extends Instrumentation {
  copy: WorkingCopy;
  probes: Probes;
  /** Set if it is built with switches. */
  changes?: CodeChange[];
  marks?: Mark[];
}

export function shellCommand(command: string, cwd: string, timeoutMs: number): ProcessSpec {
  return { command: 'sh', args: ['-c', SKIP_FORMATTERS + command], cwd, timeoutMs, maxOutputBytes: MAX_OUTPUT_BYTES };
}

/** Why a command did not succeed. */
export function whyFailed({ status, exitCode, exceeded }: ProcessResult, timeoutMs: number): string | undefined {
  if (status === 'timeout') return `was still running after ${timeoutMs / 1000} s`;
  if (exceeded === 'memory') return 'used more memory than its limit';
  if (status === 'flooded') return `printed more than ${MAX_OUTPUT_BYTES / MEBIBYTE} MiB`;
  if (exitCode === 0) return undefined;
  return exitCode === null ? 'was killed by a signal' : `ended with exit code ${exitCode}`;
}

export function buildFailure(probed: ProbedCopy, name: string, failure: string, output: string): TraceFailure {
  if (NO_ROOM.test(output)) throw diskFull(probed.copy.folder);
  const problems = compileProblems(output, probed);
  const advice =
    name !== 'setup' && OFFLINE.test(output) ? '. Only `setup` has a network: fetch dependencies there' : '';
  return new TraceFailure({
    status: name === 'setup' ? 'setup-failed' : 'build-failed',
    problems: problems.length > 0 ? problems : [{ message: `the \`${name}\` command ${failure}${advice}` }],
    output: whatMatters(output, probed.copy.folder),
  });
}

async function runStep(probed: ProbedCopy, step: 'setup' | 'build', options: ToolOptions): Promise<void> {
  const { copy, probes, files, drivers } = probed;
  const command = probes[step];
  await copy.update([...files, ...drivers]);
  if (!command || copy.has(step, command)) return;
  options.progress?.(`Running ${step}: ${clip(singleSpaced(command), 100)}`);
  const confine = { writable: [copy.folder], buildCaches: true, network: step === 'setup' };
  const spec = { ...shellCommand(command, copy.folder, STEP_TIMEOUT_MS[step]), confine };
  await copy.remember({ [step]: undefined, build: undefined });
  const result = await watched(copy, { name: step, command }, () => runProcess(spec, options));
  const failure = whyFailed(result, spec.timeoutMs);
  if (failure) throw buildFailure(probed, step, failure, result.output);
  await copy.remember({ [step]: command });
}

export async function build(probed: ProbedCopy, options: ToolOptions): Promise<void> {
  const { setup } = probed.probes;
  // Without the probes, so that a broken one does not cost a long setup.
  if (setup && !probed.copy.has('setup', setup)) await runStep({ ...probed, files: [] }, 'setup', options);
  await runStep(probed, 'build', options);
}
