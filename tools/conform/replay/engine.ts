import { sumOf } from '../../base/collections.ts';
import { EnvironmentError, InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clip } from '../../base/text.ts';
import { filesOf } from '../../spec/sources.ts';
import { withJvm } from '../../tlc/pool.ts';
import { type Compiled, withoutHarnessPlaces } from '../binding/compile.ts';
import { bindingError } from '../binding/expressions.ts';
import type { Line, Reply, Request } from './protocol.ts';

export const REPLAY_TIMEOUT_MS = 600_000;
/** From this many events on, a JVM with the optimising compiler repays its start. */
const LONG_JOB_EVENTS = 20_000;
/** Saved states from which corruptions start. Each can hold its own copy of a growing set. */
const MAX_CHECKPOINTS = 5000;
const MAX_MESSAGE_LENGTH = 2000;

/** A reply's records for each trace, by the trace's index, and those that came before any trace. */
export interface Answer {
  general: Reply[];
  traces: Map<number, Reply[]>;
  timedOut: boolean;
}

export interface EngineInput {
  compiled: Compiled;
  traces: Line[][];
  timeoutMs?: number;
}

export type Ask = (request: Request) => Promise<Answer>;

const traceFile = (index: number) => `trace-${index}.ndjson`;

export const isShortJob = (traces: Line[][]) => sumOf(traces, (lines) => lines.length) < LONG_JOB_EVENTS;

export const traceFilesOf = (traces: Line[][]): Record<string, string> =>
  Object.fromEntries(
    traces.map((lines, index) => [traceFile(index), lines.map((line) => JSON.stringify(line)).join('\n')]),
  );

/** Loads a harness and its traces into the replay engine. After an answer that timed out, it must not be asked again. */
export function withEngine<T>(input: EngineInput, options: ToolOptions, use: (ask: Ask) => Promise<T>): Promise<T> {
  const { compiled, traces, timeoutMs = REPLAY_TIMEOUT_MS } = input;
  const { source, config, plan } = compiled.harness;
  const events = sumOf(traces, (lines) => lines.length);
  const inputs = { ...filesOf([source, ...compiled.setting.spec.sources], config), ...traceFilesOf(traces) };
  const always = { plan, checkpointSpacing: Math.ceil(events / MAX_CHECKPOINTS) };
  return withJvm({ warm: isShortJob(traces) }, options, (jvm) => {
    const deadline = performance.now() + timeoutMs;
    let asked = 0;
    return use(async (request) => {
      const resume = asked++ > 0;
      const printed: string[] = [];
      const replies: Reply[] = [];
      const named = request.traces.map((trace) => ({ ...trace, file: traceFile(trace.index) }));
      const { status, exitCode, progress } = await jvm.ask<{ line: number }, Reply>(
        {
          job: 'replay.Engine',
          resume,
          data: { ...request, ...always, traces: named },
          files: resume ? {} : inputs,
          timeoutMs: deadline - performance.now(),
          onLine: (line) => void printed.push(line),
          onReply: (reply) => void replies.push(reply),
        },
        options,
      );
      if (status === 'timeout') replies.push({ type: 'timeout', line: progress?.line ?? 0 });
      else if (exitCode !== 0) throw deathOf(status === 'out-of-memory', printed.join('\n'));
      return answerOf(replies, compiled);
    });
  });
}

function deathOf(outOfMemory: boolean, output: string): Error {
  if (!outOfMemory && !output.includes('OutOfMemoryError')) {
    return new EnvironmentError(`The replay engine ended without an answer:\n${clip(output, MAX_MESSAGE_LENGTH)}`);
  }
  return new InputError(
    'TLC ran out of memory during the replay. Look for a huge set that a constant, `choose` or an action lists.',
  );
}

function answerOf(all: Reply[], compiled: Compiled): Answer {
  const answer: Answer = { general: [], traces: new Map(), timedOut: all.at(-1)?.type === 'timeout' };
  let replies = answer.general;
  for (const reply of all) {
    refuseIfFatal(reply, compiled);
    if (reply.type === 'trace') {
      replies = [];
      answer.traces.set(reply.index, replies);
    } else replies.push(reply);
  }
  return answer;
}

function refuseIfFatal(reply: Reply, compiled: Compiled): void {
  if (reply.type !== 'notLoaded' && reply.type !== 'noStart') return;
  const { binding, init } = compiled.setting;
  const message = clip(withoutHarnessPlaces(reply.error, compiled.harness), MAX_MESSAGE_LENGTH);
  if (reply.type === 'notLoaded') {
    throw new InputError(`TLC cannot load ${binding.spec} with the constants of ${binding.path}: ${message}`);
  }
  if (reply.operator) throw bindingError(binding, compiled.operator(reply.operator).key, message);
  throw new InputError(`${init} gives no state to start from with the constants of ${binding.path}: ${message}`);
}
