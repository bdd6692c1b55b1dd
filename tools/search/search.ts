import { availableParallelism } from 'node:os';
import { EnvironmentError } from '../base/errors.ts';
import { MEBIBYTE } from '../base/machine.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip, plural } from '../base/text.ts';
import type { ConfiguredSpec } from '../spec/calls.ts';
import type { Config } from '../spec/config.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import { type Operator, operatorsUsedBy } from '../spec/tree.ts';
import { isFailure, type Message } from '../tlc/messages.ts';
import { type Counts, runTlc, type TlcRequest, type TlcResult } from '../tlc/tlc.ts';
import { suspectsOf, type Verdict, verdictOf } from './verdict.ts';

/** Most searches end within this time, and gain from a warm JVM. The others start again in one made for long searches. */
const WARM_ATTEMPT_MS = 4000;
const PROGRESS_INTERVAL_MS = 15_000;
const MAX_OUTPUT_BYTES = 64 * MEBIBYTE;

export interface SearchLimits extends Pick<TlcRequest, 'timeoutMs' | 'maxMemoryMebibytes' | 'maxDiskMebibytes'> {
  /** Random behaviours in place of the breadth-first search. The same seed gives the same ones. */
  simulate?: { seed: number; traces: number; depth: number };
  /** The default is one for each core, in a search that is long and can be shared safely. */
  workers?: number;
}

export interface SearchResult extends TlcResult, Verdict {}

/**
 * Model-checks or simulates a spec, and gives TLC's messages in the user's own terms. A `repeatable` search keeps to
 * one worker in the warm JVM, so that a second run does just the same.
 */
export async function search(
  edited: EditedSpec,
  config: Config,
  limits: SearchLimits & { repeatable?: boolean },
  options: ToolOptions,
): Promise<SearchResult> {
  const { timeoutMs, simulate, maxMemoryMebibytes, maxDiskMebibytes } = limits;
  const configured = { spec: edited.configured.spec, config };
  const job = {
    timeoutMs,
    maxMemoryMebibytes,
    maxDiskMebibytes,
    maxOutputBytes: MAX_OUTPUT_BYTES,
    files: edited.files(config),
    module: configured.spec.name,
    args: [
      ...['-seed', `${simulate?.seed ?? 0}`],
      ...(simulate ? ['-simulate', `num=${simulate.traces}`, '-depth', `${simulate.depth}`] : []),
      // A simulation ignores the configuration's CHECK_DEADLOCK before 1.8.0.
      ...(config.checkDeadlock === false ? ['-deadlock'] : []),
    ],
  };
  const workers = () => (simulate || needsOneWorker(configured) ? 1 : (limits.workers ?? availableParallelism()));
  const run = await (limits.repeatable ? runTlc({ ...job, warm: true }, options) : runGrowing(job, workers, options));
  if (run.messages.length === 0 && run.status === 'exited') {
    throw new EnvironmentError(`TLC did not start:\n${clip(run.parserOutput, 2000)}`);
  }
  const result = { ...run, messages: edited.restore(run.messages) };
  return { ...result, ...verdictOf(result, configured, Boolean(simulate)) };
}

async function runGrowing(job: TlcRequest, workers: () => number, options: ToolOptions): Promise<TlcResult> {
  const deadline = performance.now() + job.timeoutMs;
  let searchingSince: number | undefined;
  let failed = false;
  let outgrown = false;
  const onMessage = (message: Message) => {
    failed ||= isFailure(message);
  };
  const onCounts = ({ states, queue }: Counts, stop: () => void) => {
    if (!states || queue === 0 || failed) return;
    const now = performance.now();
    searchingSince ??= now;
    outgrown = now - searchingSince > WARM_ATTEMPT_MS && deadline - now > 2 * WARM_ATTEMPT_MS;
    if (outgrown) stop();
  };
  const quick = await runTlc({ ...job, warm: true, onMessage, onCounts }, options);
  if (!outgrown) return quick;
  const timeoutMs = deadline - performance.now();
  return runTlc(
    { ...job, workers: workers(), timeoutMs, onCounts: reportingNowAndThen(options, describeCounts) },
    options,
  );
}

/** Liveness checking with more than one worker is unsound up to TLC 1.7.3, and workers do not share registers. */
function needsOneWorker(configured: ConfiguredSpec): boolean {
  const used = configured.spec.definitions.reduce((all, { body }) => operatorsUsedBy(body, all), new Set<Operator>());
  return suspectsOf(configured, 'liveness').length > 0 || [...used].some(({ name }) => name === 'TLCSet');
}

function describeCounts({ distinctStates, queue = 0, traces = 0 }: Counts): string {
  return distinctStates === undefined
    ? `TLC: ${plural(traces, 'behaviour')} so far`
    : `TLC: ${plural(distinctStates, 'distinct state')} so far, ${queue.toLocaleString('en-US')} still to explore`;
}

export function reportingNowAndThen<T>(
  { progress }: ToolOptions,
  describe: (counts: T) => string,
): (counts: T) => void {
  let last = performance.now();
  return (counts) => {
    if (performance.now() - last < PROGRESS_INTERVAL_MS) return;
    last = performance.now();
    progress?.(describe(counts));
  };
}
