import { delimiter } from 'node:path';
import { EnvironmentError } from '../base/errors.ts';
import { MEBIBYTE, memoryBytes } from '../base/machine.ts';
import { installCommand } from '../base/process/install.ts';
import { findProgram } from '../base/process/programs.ts';
import type { ProcessSpec } from '../base/process/run.ts';

export const OLDEST_JAVA = 17;
const DEFAULT_HEAP_MEBIBYTES = Math.floor(Math.min(4096, memoryBytes() / MEBIBYTE / 4));

/** A short job ends before the optimising compiler or a parallel collector would repay its cost. */
export const SHORT_JOB_FLAGS = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];
export const LONG_JOB_FLAGS = ['-XX:+UseParallelGC'];

/**
 * For the explorer, which has to be fast within seconds. Inlining TLC's recursive evaluator into itself keeps the
 * compiler busy for a quarter of a minute and gains nothing, and a heap grows only through a full collection.
 */
export const sprintFlags = (heapMebibytes = DEFAULT_HEAP_MEBIBYTES) => [
  ...LONG_JOB_FLAGS,
  '-XX:MaxInlineLevel=3',
  '-XX:MaxRecursiveInlineLevel=0',
  '-XX:FreqInlineSize=100',
  '-XX:InlineSmallCode=1000',
  '-XX:+UseTransparentHugePages',
  `-Xms${Math.min(heapMebibytes, DEFAULT_HEAP_MEBIBYTES)}m`,
];

const COMMON_FLAGS = [
  '-XX:+IgnoreUnrecognizedVMOptions',
  '-XX:+ExitOnOutOfMemoryError',
  '-XX:-UsePerfData',
  // Java 17 fails to read its control group from inside a sandbox. The heap and the workers are set here anyway.
  '-XX:-UseContainerSupport',
  // A warm JVM would verify the same classes again for every job.
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
  // TLC's evaluator reports by exceptions, and nobody reads their Java stacks.
  '-XX:-StackTraceInThrowable',
  '-XX:-PrintWarnings',
  '-Xlog:disable',
  `-Xmx${DEFAULT_HEAP_MEBIBYTES}m`,
  '-Xss16m',
  '-Dfile.encoding=UTF-8',
  '-Duser.language=en',
  '-Duser.country=US',
  '-Djava.rmi.server.hostname=localhost',
];

export interface JvmLaunch {
  classPath: string[];
  /** They come after the common flags, and so win. */
  flags: string[];
  readable?: string[];
  writable?: string[];
}

/** How to start a capped and confined JVM. `folder` must be private: it is its home and its temporary folder too. */
export function javaCommand(launch: JvmLaunch, folder: string, args: string[]): Omit<ProcessSpec, 'timeoutMs'> {
  const { classPath, flags, readable = [], writable = [] } = launch;
  const places = [`-Djava.io.tmpdir=${folder}`, `-Duser.home=${folder}`];
  return {
    command: 'java',
    args: [...COMMON_FLAGS, ...places, ...flags, '-cp', classPath.join(delimiter), ...args],
    cwd: folder,
    // Java decodes file names by the locale.
    env: { LC_ALL: 'C.UTF-8' },
    confine: { writable: [folder, ...writable], readable: [...classPath, ...readable] },
  };
}

export function jdkProgram(name: 'java' | 'javac'): string {
  const path = findProgram(name);
  if (path) return path;
  throw new EnvironmentError(
    `${name} is not on the PATH. TLC needs a JDK, version ${OLDEST_JAVA} or later: ${installCommand('java')}`,
  );
}
