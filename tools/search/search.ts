import { availableParallelism } from 'node:os';
import { MEBIBYTE } from '../base/machine.ts';
import type { ToolOptions } from '../base/options.ts';
import { plural } from '../base/text.ts';
import { type Config, formatConfig } from '../spec/config.ts';
import { type Operator, operatorsUsedBy, type Spec } from '../spec/tree.ts';
import { isFailure } from '../tlc/messages.ts';
import type { Counts } from '../tlc/tlc.ts';
import { runTlc, type TlcResult } from '../tlc/tlc.ts';
import { livenessProperties } from './verdict.ts';

/** Most searches end within this time, and gain from a warm JVM. The others start again in one made for long searches. */
const WARM_ATTEMPT_MS = 4000;
const PROGRESS_INTERVAL_MS = 15_000;
const MAX_OUTPUT_BYTES = 64 * MEBIBYTE;

export interface SearchLimits {
  timeoutMs: number;
  /** Random behaviours in place of the breadth-first search. The same seed gives the same ones. */
  simulate?: { seed: number; traces: number; depth: number };
  /** The default is one for each core, in a search that is long and can be shared safely. */
  workers?: number;
  maxMemoryMebibytes?: number;
  maxDiskMebibytes?: number;
}

export async function search(
  { files, spec, config }: { files: Record<string, string>; spec: Spec; config: Config },
  { timeoutMs, simulate, workers, maxMemoryMebibytes, maxDiskMebibytes }: SearchLimits,
  options: ToolOptions,
): Promise<TlcResult> {
  const args = simulate
    ? [
        ...['-simulate', `num=${simulate.traces}`, '-depth', `${simulate.depth}`, '-seed', `${simulate.seed}`],
        // A simulation ignores the configuration's CHECK_DEADLOCK before 1.8.0.
        ...(config.checkDeadlock === false ? ['-deadlock'] : []),
      ]
    : [];
  const job = {
    files: { ...files, [`${spec.name}.cfg`]: formatConfig(config) },
    module: spec.name,
    args,
    maxMemoryMebibytes,
    maxDiskMebibytes,
    maxOutputBytes: MAX_OUTPUT_BYTES,
  };
  const deadline = performance.now() + timeoutMs;
  let searchingSince: number | undefined;
  let failed = false;
  let outgrown = false;
  const quick = await runTlc(
    {
      ...job,
      warm: true,
      timeoutMs,
      onMessage: (message) => {
        failed ||= isFailure(message);
      },
      onCounts: ({ states, queue }, stop) => {
        if (!states || queue === 0 || failed) return;
        const now = performance.now();
        searchingSince ??= now;
        outgrown = now - searchingSince > WARM_ATTEMPT_MS && deadline - now > 2 * WARM_ATTEMPT_MS;
        if (outgrown) stop();
      },
    },
    options,
  );
  if (!outgrown) return quick;
  return runTlc(
    {
      ...job,
      workers: simulate || needsOneWorker(spec, config) ? 1 : (workers ?? availableParallelism()),
      timeoutMs: deadline - performance.now(),
      onCounts: progressReporter(options),
    },
    options,
  );
}

/** Liveness checking with more than one worker is unsound up to TLC 1.7.3, and workers do not share registers. */
function needsOneWorker(spec: Spec, config: Config): boolean {
  const used = spec.definitions.reduce((found, { body }) => operatorsUsedBy(body, found), new Set<Operator>());
  return livenessProperties(spec, config).length > 0 || [...used].some(({ name }) => name === 'TLCSet');
}

function progressReporter({ progress }: ToolOptions): (counts: Counts) => void {
  let last = performance.now();
  return ({ distinctStates, queue = 0, traces = 0 }) => {
    if (performance.now() - last < PROGRESS_INTERVAL_MS) return;
    last = performance.now();
    progress?.(
      distinctStates === undefined
        ? `TLC: ${plural(traces, 'behaviour')} so far`
        : `TLC: ${plural(distinctStates, 'distinct state')} so far, ${queue.toLocaleString('en-US')} still to explore`,
    );
  };
}
