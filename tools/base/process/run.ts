import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { PassThrough, type Writable } from 'node:stream';
import { EnvironmentError, messageOf } from '../errors.ts';
import { MAX_TIMER_MS, MEBIBYTE, memoryBytes } from '../machine.ts';
import type { ToolOptions } from '../options.ts';
import { cleanEnvironment } from './environment.ts';
import { collectOutput } from './output.ts';
import { findProgram } from './programs.ts';
import { redact } from './redact.ts';
import { confined, type Launch } from './sandbox.ts';
import { LIFELINE, newMark, supervised, watchMemory } from './tree.ts';

const DEFAULT_OUTPUT_BYTES = 16_000_000;
const DEFAULT_MEMORY_SHARE = 0.8;
/** How long an ended tree may take to close its pipes. */
const GRACE_MS = 5000;

/** What a confined process may do. It can read the system's own files, and nothing private. */
export interface Confinement {
  /** Folders that it may write, besides a private temporary folder. */
  writable: string[];
  /** Paths that it may read and not write, even where they lie in a hidden or a writable folder. */
  readable?: string[];
  /** Gives it the user's mirror settings, and build caches that last from one process to the next. */
  buildCaches?: boolean;
  /** Lets it reach more than its own loopback. */
  network?: boolean;
}

export interface ProcessSpec {
  command: string;
  args: string[];
  cwd: string;
  /** Added to an environment that holds no secrets. */
  env?: Record<string, string>;
  timeoutMs: number;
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
  ms: number;
}

export interface RunningProcess {
  stdin: Writable;
  /** Ends the process and all its descendants. */
  stop(): void;
  /** Lets Node exit while the process runs, which then ends it. */
  unref(): void;
  ref(): void;
  done: Promise<ProcessResult>;
}

type Ending = Pick<ProcessResult, 'status' | 'exceeded'>;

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

function spawnTree({ argv, cwd, env, inputs }: Launch, mark: number) {
  const stdio = Array<'pipe'>(LIFELINE + 1 + inputs.length).fill('pipe');
  const child = spawn('/bin/sh', supervised(mark, argv), { cwd, env, stdio, detached: true });
  const pipes = child.stdio as unknown as [Socket, Socket, Socket, Socket, ...Socket[]];
  // A process may end without reading what it was sent. Its status tells the caller.
  for (const pipe of pipes) pipe.on('error', () => {});
  for (const pipe of pipes.slice(LIFELINE)) pipe.resume();
  for (const [index, input] of inputs.entries()) pipes[LIFELINE + 1 + index]?.end(input);
  return { child, pipes };
}

/** Closing the lifeline ends the tree. The rest is for a tree that has done away with its watcher. */
function endTree(child: ChildProcess, pipes: Socket[]): void {
  pipes[LIFELINE]?.end();
  const lastResort = setTimeout(() => {
    child.kill('SIGKILL');
    setImmediate(() => {
      for (const pipe of pipes) pipe.destroy();
    });
  }, GRACE_MS).unref();
  child.once('close', () => clearTimeout(lastResort));
}

function closed(child: ChildProcess, command: string): Promise<number> {
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new EnvironmentError(`cannot start ${command}: ${messageOf(error)}`)));
    child.on('close', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
}

function supervise(launch: Launch, spec: ProcessSpec, { signal }: ToolOptions): RunningProcess {
  const {
    maxOutputBytes = DEFAULT_OUTPUT_BYTES,
    maxMemoryBytes = DEFAULT_MEMORY_SHARE * memoryBytes(),
    keepOutput = true,
  } = spec;
  const started = performance.now();
  const mark = newMark();
  const { child, pipes } = spawnTree(launch, mark);
  const [stdin, stdout, stderr] = pipes;

  let ending: Ending | undefined;
  let failure: { error: unknown } | undefined;
  const end = (why: Ending) => {
    if (!ending) endTree(child, pipes);
    // The last of a flood may be read after the exit, and cut output must not pass for whole.
    if (!ending || (ending.status === 'exited' && why.exceeded === 'output')) ending = why;
  };
  const stop = () => end({ status: 'stopped' });
  const timer = setTimeout(end, Math.min(spec.timeoutMs, MAX_TIMER_MS), { status: 'timeout' });
  const unwatch = watchMemory(mark, maxMemoryBytes, () => end({ status: 'flooded', exceeded: 'memory' }));
  const kept = collectOutput([stdout, stderr], {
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
  signal?.addEventListener('abort', stop);
  child.on('exit', () => end({ status: 'exited' }));

  const done = closed(child, spec.command)
    .finally(() => {
      clearTimeout(timer);
      unwatch();
      signal?.removeEventListener('abort', stop);
    })
    .then((code): ProcessResult => {
      signal?.throwIfAborted();
      if (failure) throw failure.error;
      const { status, exceeded } = ending ?? { status: 'exited' };
      // A step that fetches may print a mirror's URL, password and all.
      const printed = spec.confine?.network ? redact(kept()) : kept();
      const note =
        exceeded === 'memory' ? `Ended for holding over ${Math.round(maxMemoryBytes / MEBIBYTE)} MiB of memory.\n` : '';
      const ms = Math.round(performance.now() - started);
      return { status, exceeded, exitCode: status === 'exited' ? code : null, output: printed + note, ms };
    });

  const all = (method: 'ref' | 'unref') => () => {
    for (const handle of [child, timer, ...pipes.filter((pipe) => !pipe.destroyed)]) handle[method]();
  };
  return { stdin, stop, ref: all('ref'), unref: all('unref'), done };
}
