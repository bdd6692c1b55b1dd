import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { PassThrough, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { EnvironmentError } from '../errors.ts';
import { MAX_TIMER_MS, MEBIBYTE, memoryBytes } from '../machine.ts';
import type { ToolOptions } from '../options.ts';
import { cleanEnvironment } from './environment.ts';
import { collectOutput } from './output.ts';
import { askForStacks, LIFELINE, newMark, supervised, watchMemory } from './process-tree.ts';
import { findProgram } from './programs.ts';
import { redact } from './redact.ts';
import { type Confinement, confined, type Launch } from './sandbox.ts';

const DEFAULT_OUTPUT_BYTES = 16_000_000;
const DEFAULT_MEMORY_SHARE = 0.8;
/** How long an ended tree may take to close its pipes. */
const GRACE_MS = 5000;
/** How long stacks may take to print, and the silence that shows them to be whole. */
const STACKS_MS = 3000;
const STACKS_QUIET_MS = 250;

export interface ProcessSpec {
  command: string;
  args: string[];
  cwd: string;
  /** Added to an environment that holds no secrets. */
  env?: Record<string, string>;
  /** From `MAX_TIMER_MS` up there is no limit. */
  timeoutMs: number;
  /** At the time limit, JVMs and Go programs are asked for their stacks before they are ended. */
  dumpStacks?: boolean;
  /** The process is ended as `flooded` past this much output. */
  maxOutputBytes?: number;
  /** `false` gives lines to `onLine` alone. `output` stays empty, and `maxOutputBytes` caps each line. */
  keepOutput?: boolean;
  /** The process is ended as `flooded` when it and its descendants hold more. By default, most of the machine's. */
  maxMemoryBytes?: number;
  /** Omitted only for tlafit's own trusted commands, such as asking a tool for its version. */
  confine?: Confinement;
  /** Receives each line of standard output and standard error as it comes. */
  onLine?: (line: string) => void;
}

export interface ProcessResult {
  status: 'exited' | 'timeout' | 'flooded' | 'stopped';
  /** Which cap a `flooded` process went past. */
  exceeded?: 'output' | 'memory';
  /** Null when tlafit ended the process. If another signal did, 128 plus its number, as in a shell. */
  exitCode: number | null;
  /** Standard output and standard error, interleaved. */
  output: string;
  /** With `dumpStacks`, what was printed after the time limit. It is no part of `output`. */
  stacks?: string;
  ms: number;
}

export interface RunningProcess {
  stdin: Writable;
  /** Ends the process and all its descendants. */
  stop(): void;
  /** Lets Node exit while the process runs, which then ends it. A time limit that is still to come holds Node all the same. */
  unref(): void;
  ref(): void;
  done: Promise<ProcessResult>;
}

type Cutoff = Pick<ProcessResult, 'status' | 'exceeded'>;

/** Never throws: whatever goes wrong, even a missing program, rejects `done`. */
export function startProcess(spec: ProcessSpec, options: ToolOptions = {}): RunningProcess {
  let running: RunningProcess;
  try {
    options.signal?.throwIfAborted();
    running = supervise(launchOf(spec, options), spec, options);
  } catch (error) {
    const nothing = () => {};
    running = { stdin: new PassThrough(), stop: nothing, ref: nothing, unref: nothing, done: Promise.reject(error) };
  }
  // The caller may be busy with `stdin` when this fails, and look at `done` only later.
  running.done.catch(() => {});
  return running;
}

export function runProcess(spec: ProcessSpec, options: ToolOptions = {}): Promise<ProcessResult> {
  const running = startProcess(spec, options);
  running.stdin.end();
  return running.done;
}

function launchOf({ command, args, cwd, env: added, confine }: ProcessSpec, options: ToolOptions): Launch {
  const env = { ...cleanEnvironment({ network: !confine || confine.network === true }), ...added };
  if (!existsSync(cwd)) throw new EnvironmentError(`cannot run ${command} in ${cwd}, which does not exist`);
  const program = findProgram(command, env.PATH, cwd);
  if (!program) throw new EnvironmentError(`${command} is not installed, or not on the PATH`);
  const launch = { argv: [program, ...args], cwd, env, inputs: [] };
  const final = confine && options.sandbox !== false ? confined(launch, confine, options) : launch;
  return { ...final, env: { ...final.env, ...added } };
}

/** Starts the process so that, however it comes to end, its descendants end with it. */
function spawnTree({ argv, cwd, env, inputs }: Launch, mark: number, timeoutMs: number, signal?: AbortSignal) {
  const child = execa('/bin/sh', supervised(mark, argv), {
    cwd,
    env,
    extendEnv: false,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', ...inputs.map((input) => Buffer.from(input))],
    detached: true,
    // To execa, 0 is no limit.
    timeout: timeoutMs < MAX_TIMER_MS ? Math.max(1, timeoutMs) : 0,
    cancelSignal: signal,
    killSignal: 'SIGKILL',
    forceKillAfterDelay: false,
    // execa caps each stream apart, and a line not at all.
    buffer: false,
    reject: false,
  });
  const pipes = child.stdio as unknown as Socket[];
  child.once('exit', () => {
    pipes[LIFELINE]?.end();
    // A tree that has done away with its watcher could hold the pipes open for ever. What they hold is read first.
    const abandon = () => setImmediate(() => pipes.map((pipe) => pipe.destroy()));
    const lastResort = setTimeout(abandon, GRACE_MS).unref();
    child.once('close', () => clearTimeout(lastResort));
  });
  return { child, pipes };
}

function supervise(launch: Launch, spec: ProcessSpec, { signal }: ToolOptions): RunningProcess {
  const {
    maxOutputBytes = DEFAULT_OUTPUT_BYTES,
    maxMemoryBytes = DEFAULT_MEMORY_SHARE * memoryBytes(),
    keepOutput = true,
  } = spec;
  const mark = newMark();
  const { child, pipes } = spawnTree(launch, mark, spec.timeoutMs + (spec.dumpStacks ? STACKS_MS : 0), signal);
  // A process may end without reading what it was sent. Its status tells the caller.
  child.stdin.on('error', () => {});

  let ending: Cutoff | undefined;
  let failure: { error: unknown } | undefined;
  const end = (why: Cutoff) => {
    // The last of a flood may be read after the exit, and cut output must not pass for whole.
    if (child.kill() || why.exceeded === 'output') ending ??= why;
  };
  const stop = () => end({ status: 'stopped' });
  const unwatch = watchMemory(mark, maxMemoryBytes, () => end({ status: 'flooded', exceeded: 'memory' }));
  const kept = collectOutput([child.stdout, child.stderr], {
    maxBytes: maxOutputBytes,
    keep: keepOutput,
    onFlood: () => end({ status: 'flooded', exceeded: 'output' }),
    onLine(line) {
      try {
        if (!failure) spec.onLine?.(line);
      } catch (error) {
        failure = { error };
        stop();
      }
    },
  });

  let stacksFrom: number | undefined;
  const dumpAndEnd = async () => {
    ending ??= { status: 'timeout' };
    stacksFrom = kept().length;
    if (await askForStacks(mark)) {
      let seen: number;
      do {
        seen = kept().length;
        await sleep(STACKS_QUIET_MS);
      } while ((seen === stacksFrom || seen < kept().length) && child.exitCode === null && !child.signalCode);
    }
    child.kill();
  };
  const limit = spec.dumpStacks && spec.timeoutMs < MAX_TIMER_MS ? setTimeout(dumpAndEnd, spec.timeoutMs) : undefined;

  const done = child.then((result): ProcessResult => {
    unwatch();
    clearTimeout(limit);
    signal?.throwIfAborted();
    if (failure) throw failure.error;
    const code = result.signal ? 128 + constants.signals[result.signal] : result.exitCode;
    if (code === undefined) throw new EnvironmentError(`cannot start ${spec.command}: ${result.originalMessage}`);
    const { status, exceeded }: Cutoff = ending ?? { status: result.timedOut && result.signal ? 'timeout' : 'exited' };
    // A step that fetches may print a mirror's URL, password and all.
    const printed = spec.confine?.network ? redact(kept()) : kept();
    const note =
      exceeded === 'memory' ? `Ended for holding over ${Math.round(maxMemoryBytes / MEBIBYTE)} MiB of memory.\n` : '';
    const ms = Math.round(result.durationMs);
    const output = printed.slice(0, stacksFrom) + note;
    const stacks = stacksFrom === undefined ? {} : { stacks: printed.slice(stacksFrom) };
    return { status, exceeded, exitCode: status === 'exited' ? code : null, output, ...stacks, ms };
  });

  const all = (method: 'ref' | 'unref') => () => {
    for (const handle of [child, ...pipes.filter((pipe) => !pipe.destroyed)]) handle[method]();
  };
  return { stdin: child.stdin, stop, ref: all('ref'), unref: all('unref'), done };
}
