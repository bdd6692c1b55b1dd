import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { sumOf } from '../../base/collections.ts';
import { EnvironmentError, InputError } from '../../base/errors.ts';
import { withTempFolder } from '../../base/files.ts';
import { MAX_TIMER_MS } from '../../base/machine.ts';
import type { ToolOptions } from '../../base/options.ts';
import { startProcess } from '../../base/process/run.ts';
import { clip } from '../../base/text.ts';
import { formatConfig } from '../../spec/config.ts';
import { filesOf } from '../../spec/sources.ts';
import { compileJava } from '../../tlc/javac.ts';
import { javaCommand, SHORT_JOB_FLAGS } from '../../tlc/jdk.ts';
import { jvmSpecOf, toolchainOf } from '../../tlc/toolchain.ts';
import { type Compiled, withoutHarnessPlaces } from '../binding/compile.ts';
import { bindingError } from '../binding/expressions.ts';
import type { Line, Reply, Request } from './protocol.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
/** The engine keeps its own time limit. The process is ended only if it fails to. */
const GRACE_MS = 60_000;
/** From this many events on, the optimising compiler repays its cost. */
const LONG_JOB_EVENTS = 20_000;
/** Saved states from which corruptions start. Each can hold its own copy of a growing set. */
const MAX_CHECKPOINTS = 5000;
const MAX_MESSAGE_LENGTH = 2000;
const REQUEST_FILE = 'request.json';
const REPLY_FILE = 'reply.ndjson';

/** A reply's records for each trace, by the trace's index, and those that came before any trace. */
export interface Answer {
  general: Reply[];
  traces: Map<number, Reply[]>;
  timedOut: boolean;
}

export interface Job {
  compiled: Compiled;
  traces: Line[][];
  timeoutMs?: number;
}

export type Ask = (request: Request) => Promise<Answer>;

/** The engine's classes, compiled on first use. */
async function engineJar(options: ToolOptions): Promise<string> {
  return compileJava(new URL('../../tlc/java/replay/', import.meta.url), (await toolchainOf(options)).jar, options);
}

/** Starts the replay engine on a harness and its traces. After an answer that timed out, it must not be asked again. */
export async function withEngine<T>(job: Job, options: ToolOptions, use: (ask: Ask) => Promise<T>): Promise<T> {
  const { compiled, traces, timeoutMs = DEFAULT_TIMEOUT_MS } = job;
  const events = sumOf(traces, (lines) => lines.length);
  const flags = [...(events < LONG_JOB_EVENTS ? SHORT_JOB_FLAGS : ['-XX:+UseSerialGC']), '-XX:-StackTraceInThrowable'];
  const always = {
    plan: compiled.harness.plan,
    reply: REPLY_FILE,
    checkpointSpacing: Math.ceil(events / MAX_CHECKPOINTS),
  };
  const jvm = await jvmSpecOf({ classPath: [await engineJar(options)], flags }, options);
  return withTempFolder(async (folder) => {
    await writeInputs(job, folder);
    const deadline = Date.now() + timeoutMs;
    let answered = () => {};
    const running = startProcess(
      {
        ...javaCommand(jvm, folder, ['tlafit.conform.Engine']),
        timeoutMs: timeoutMs + GRACE_MS,
        onLine: (line) => line === REQUEST_FILE && answered(),
      },
      options,
    );
    const died = running.done.then(({ output }) => Promise.reject(deathOf(output)));
    died.catch(() => {});
    running.stdin.on('error', () => {});
    try {
      return await use(async (request) => {
        const files = request.traces.map((trace) => ({ ...trace, file: traceFile(trace.index) }));
        const left = Math.max(1, Math.min(deadline - Date.now(), MAX_TIMER_MS));
        const whole = { ...request, ...always, traces: files, timeoutMs: left };
        await writeFile(join(folder, REQUEST_FILE), JSON.stringify(whole));
        const done = new Promise<void>((resolve) => {
          answered = resolve;
        });
        running.stdin.write(`${REQUEST_FILE}\n`);
        await Promise.race([done, died]);
        return readAnswer(join(folder, REPLY_FILE), compiled);
      });
    } finally {
      running.stop();
      await running.done.catch(() => {});
    }
  });
}

const traceFile = (index: number) => `trace-${index}.ndjson`;

async function writeInputs({ compiled: { harness, setting }, traces }: Job, folder: string): Promise<void> {
  const files = filesOf([harness.source, ...setting.sources]);
  files[`${harness.source.module}.cfg`] = formatConfig(harness.config);
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  for (const [index, lines] of traces.entries()) {
    await writeFile(join(folder, traceFile(index)), lines.map((line) => JSON.stringify(line)).join('\n'));
  }
}

function deathOf(output: string): Error {
  if (!output.includes('OutOfMemoryError')) {
    return new EnvironmentError(`The replay engine ended without an answer:\n${clip(output, MAX_MESSAGE_LENGTH)}`);
  }
  return new InputError(
    'TLC ran out of memory during the replay. Look for a huge set that a constant, `choose` or an action lists.',
  );
}

async function readAnswer(path: string, compiled: Compiled): Promise<Answer> {
  const answer: Answer = { general: [], traces: new Map(), timedOut: false };
  let replies = answer.general;
  for await (const text of createInterface({ input: createReadStream(path) })) {
    const reply: Reply = JSON.parse(text);
    refuseIfFatal(reply, compiled);
    if (reply.type === 'timeout') answer.timedOut = true;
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
