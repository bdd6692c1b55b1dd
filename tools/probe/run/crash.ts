/**
 * Reads from a run's output whether the target's own code crashed or deadlocked. What this finds is reported as a bug,
 * so each rule stays silent where the driver or a probe could be the cause.
 */
import { stripVTControlCharacters } from 'node:util';
import { unique } from '../../base/collections.ts';
import type { ProcessResult } from '../../base/process/run.ts';
import { clip, singleSpaced } from '../../base/text.ts';
import type { ProbedCopy } from '../build/build.ts';
import type { Crash } from '../trace-schema.ts';
import { type Frame, type Frames, framesOf } from './frames.ts';

const MAX_MESSAGE_LENGTH = 300;
/** Functions that fail on their caller's behalf. */
const WRAPPER =
  /(^|[.:])((panic|fatal)(f|ln|w)?|assert(f|True|False|That|Equals?)?|must|die|check(State|Argument|NotNull))(\[\.\.\.\])?$/i;

const GO_FAILURE = /^(?:panic|fatal error): .*/m;
const GO_STUCK = /all goroutines are asleep|^panic: test timed out/;
const GOROUTINE = /^goroutine \d+ [^[\n]*\[([^\]\n]*)\].*\n((?:.+\n)*)/gm;
const GO_FRAME = /^(?!created by )(\S+)\(.*\)\n\t(.+?):(\d+)(?: .*)?$/gm;
const GO_LOCK = /^sync\.\(\*(RW)?Mutex\)\.R?Lock$/;

const JAVA_UNCAUGHT = /Exception in thread ".*?" (.*\n(?:.*\n){0,50}?\tat .*\n(?:(?:\t|Caused by: ).*\n)*)/g;
const JAVA_FRAME = /^\tat (?:\S*\/)?(\S+)\(([^:()]+):(\d+)\)/gm;
/** A thread that is told to stop, a broken build and a small heap are no faults of the code. */
const JAVA_EXCUSED =
  /^[\w.]*\.(Interrupted\w*|ClosedByInterrupt\w*|OutOfMemory\w*|NoClassDef\w*|ClassNotFound\w*|NoSuch(Method|Field)Error|UnsatisfiedLink\w*)\b/;
const JAVA_CYCLE = /^Java stack information for the threads listed above:\n=+\n((?:["\t].*\n)+)/gm;

const RUST_PANIC = /^thread ('.*'(?: \(\d+\))?) panicked at (.+):(\d+):\d+:\n(.*)/gm;
/** How glibc, musl and macOS word it. */
const C_ASSERTIONS = [
  /^.*?: (?<file>[^:\n]+):(?<line>\d+): .*?(?<message>Assertion .* failed)\.$/m,
  /^(?<message>Assertion failed: .*) \((?<file>[^:\n]+): .*: (?<line>\d+)\)$/m,
  /^(?<message>Assertion failed: .*), function .*, file (?<file>.+), line (?<line>\d+)\.$/m,
];
const SANITIZER = /ERROR: (AddressSanitizer: \S+).*\n(?:.*\n)*?((?: +#\d+ .*\n)+)/;
const SANITIZER_FRAME = /^ +#\d+ \S+ in (.+) (\S+?):(\d+)(?::\d+)?$/gm;

const PYTHON_TRACEBACK =
  /^(Exception in thread .*\n|Task exception was never retrieved\n.*\n)?Traceback \(most recent call last\):\n((?: {2}.*\n)+)(.*)/gm;
const PYTHON_FRAME = /^ {2}File "(.+)", line (\d+), in (.+)/gm;
const NODE_UNCAUGHT = /^([\w.]+(?: \[\w+\])?(?:: .*)?)\n((?: +at .*\n)+)(?:.*\n)*?Node\.js v\d/m;
const NODE_FRAME = /^ +at (?:async )?(?:(.+?) \()?(?:file:\/\/)?(.+?):(\d+):\d+\)?(?: \{)?$/gm;
/** A missing package, a broken file and a driver that was told to stop. */
const SCRIPT_EXCUSED =
  /^([\w.]+\.)?(Import|ModuleNotFound|Syntax|Indentation|Memory|Cancelled)Error|^KeyboardInterrupt|MODULE_NOT_FOUND|Cannot find module/;

/** From the innermost frame outwards. */
type Stack = Frame[];

const stackIn = (text: string, pattern: RegExp, frameOf: Frames['go']): Stack =>
  [...text.matchAll(pattern)].map(([, name = '', file = '', line]) => frameOf(name, file, Number(line)));
const isIn = (owner: Frame['owner']) => (frame: Frame) => frame.owner === owner;
const innermost = (stack: Stack) => stack.find(({ owner, name }) => owner !== 'library' && !WRAPPER.test(name));

/** The target has called the driver, which may hold it up or call back in as no real caller would. */
function isInCallback(stack: Stack): boolean {
  return stack.slice(0, Math.max(0, stack.findLastIndex(isIn('target')))).some(isIn('driver'));
}

function blame(kind: Crash['kind'], message: string, frame: Frame | undefined): Crash | undefined {
  if (frame?.owner !== 'target') return undefined;
  return { kind, message: clip(singleSpaced(message), MAX_MESSAGE_LENGTH), file: frame.file, line: frame.line };
}

function deadlock(waiting: Frame[]): Crash | undefined {
  const sorted = waiting.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  const places = unique(sorted.map(({ file, line }) => `${file}:${line}`));
  return blame('deadlock', `blocked for good on a lock at ${places.join(', ')}`, sorted[0]);
}

function goroutinesIn(text: string, frames: Frames) {
  return [...text.matchAll(GOROUTINE)].map(([, state = '', lines = '']) => {
    const stack = stackIn(lines, GO_FRAME, frames.go);
    const isBlocked = /^(sync\.|semacquire)/.test(state) && stack.some(({ name }) => GO_LOCK.test(name));
    return { stack, isBlocked, isRunning: /^runn/.test(state) };
  });
}

/** Go does not say who holds a mutex, so a wait is for good only if nobody is left who could hold it and go on. */
function goDeadlock(text: string, frames: Frames): Crash | undefined {
  const all = goroutinesIn(text, frames);
  const waiters = all.filter(
    ({ stack, isBlocked }) =>
      isBlocked && innermost(stack)?.owner === 'target' && !isInCallback(stack) && !stack.some(isIn('tracer')),
  );
  const waiting = waiters.flatMap(({ stack }) => innermost(stack) ?? []);
  if (waiting.length === 0) return undefined;
  const awaited = waiting.map((frame) => frames.locksAt(frame)[0]);
  const holds = (frame: Frame) => frames.locksAt(frame).some((lock) => awaited.includes(lock));
  const mayGoOn = all
    .filter((one) => !waiters.includes(one))
    .some(({ stack, isRunning }) =>
      stack.filter(isIn('target')).some((frame) => isRunning || awaited.includes(undefined) || holds(frame)),
    );
  const driverHolds =
    frames.keptByDriver().some((lock) => awaited.includes(lock)) ||
    all.some(({ stack }) => stack.filter(isIn('driver')).some(holds));
  return mayGoOn || driverHolds ? undefined : deadlock(waiting);
}

function goCrash(output: string, frames: Frames): Crash | undefined {
  const failure = GO_FAILURE.exec(output);
  if (!failure || /out of memory/.test(failure[0])) return undefined;
  const dump = output.slice(failure.index);
  if (GO_STUCK.test(failure[0])) return goDeadlock(dump, frames);
  const whole = goroutinesIn(dump, frames).find(({ stack }) => innermost(stack))?.stack ?? [];
  // Above the first panic stands deferred code that panicked again, as `go test` does.
  const stack = whole.slice(whole.findLastIndex(({ name }) => name === 'panic') + 1);
  const message = failure[0].replace(/ \[recovered.*\]$/, '');
  return stack.some(isIn('tracer')) ? undefined : blame('crash', message, innermost(stack));
}

/** The first uncaught exception decides, by its root cause: later ones may only follow from it. */
function javaCrash(output: string, frames: Frames): Crash | undefined {
  for (const [, trace = ''] of output.matchAll(JAVA_UNCAUGHT)) {
    const causes = trace.split(/^Caused by: /m).reverse();
    if (causes.some((cause) => JAVA_EXCUSED.test(cause))) continue;
    const stack = causes.flatMap((cause) => stackIn(cause, JAVA_FRAME, frames.java));
    return blame('crash', causes[0]?.split('\n', 1)[0] ?? '', innermost(stack));
  }
  return undefined;
}

function javaDeadlock(dump: string, frames: Frames): Crash | undefined {
  const stackOf = (text: string) => stackIn(text, JAVA_FRAME, frames.java);
  const waitingIn = (thread: string) => {
    const lockers = thread.split(/^(?=\tat )/m).filter((part) => part.includes('- locked '));
    // A thread inside a probe holds the monitor of a string.
    const isForeign = lockers.flatMap(stackOf).some(isIn('driver')) || /- locked .*java.lang.String\)/.test(thread);
    return isForeign || isInCallback(stackOf(thread)) ? undefined : innermost(stackOf(thread));
  };
  const cycles = [...dump.matchAll(JAVA_CYCLE)].map(([, threads = '']) => threads.split(/^(?=")/m).map(waitingIn));
  const own = cycles.find((cycle) => cycle.every((frame) => frame?.owner === 'target'));
  return own && deadlock(own.flatMap((frame) => frame ?? []));
}

/** Rust prints a panic even if it is then caught, as one was if its thread panics again or `main` ends well. */
function rustCrash(output: string, exitCode: number | null, frames: Frames): Crash | undefined {
  const panics = [...output.matchAll(RUST_PANIC)];
  const mainDied = exitCode === 101 || exitCode === 134;
  const fatal = panics.find(
    ([, thread = ''], index) =>
      (mainDied || !thread.startsWith("'main'")) && !panics.slice(index + 1).some((later) => later[1] === thread),
  );
  const [, , file = '', line, message] = fatal ?? [];
  return fatal && blame('crash', `panic: ${message}`, frames.native('', file, Number(line)));
}

function cCrash(output: string, frames: Frames): Crash | undefined {
  const assertion = C_ASSERTIONS.map((pattern) => pattern.exec(output)?.groups).find(Boolean);
  const { file = '', line, message = '' } = assertion ?? {};
  if (assertion) return blame('crash', message, frames.native('', file, Number(line)));
  const [, error = '', lines = ''] = SANITIZER.exec(output) ?? [];
  // The tracer's frames lie around a probed body too, so only the innermost one counts.
  return blame('crash', error, innermost(stackIn(lines, SANITIZER_FRAME, frames.native)));
}

/** A driver may print an exception that it has caught, so one counts only if it ended a thread, a task or the program. */
function pythonCrash(output: string, failed: boolean, frames: Frames): Crash | undefined {
  const all = [...output.matchAll(PYTHON_TRACEBACK)];
  const [, , lines = '', message = ''] = all.find(([, unseen]) => unseen) ?? (failed ? all.at(-1) : undefined) ?? [];
  const stack = [...lines.matchAll(PYTHON_FRAME)].map(([, file = '', line, name = '']) =>
    frames.native(name, file, Number(line)),
  );
  return SCRIPT_EXCUSED.test(message) ? undefined : blame('crash', message, innermost(stack.reverse()));
}

function nodeCrash(output: string, frames: Frames): Crash | undefined {
  // Node prints the line that threw, and a caret under it, before the error that ends it.
  const [, message = '', lines = ''] = NODE_UNCAUGHT.exec(output.slice(Math.max(0, output.lastIndexOf('^\n')))) ?? [];
  return SCRIPT_EXCUSED.test(message)
    ? undefined
    : blame('crash', message, innermost(stackIn(lines, NODE_FRAME, frames.native)));
}

/** `probeThrew` matters in Rust and C, which print a failure inside a probe just as they print the target's own. */
export function crashOf(result: ProcessResult, probeThrew: boolean, probed: ProbedCopy): Crash | undefined {
  const { exitCode, stacks = '' } = result;
  const output = stripVTControlCharacters(result.output + stacks);
  const frames = framesOf(probed);
  const failed = exitCode !== 0;
  return (
    javaCrash(output, frames) ??
    (failed ? goCrash(output, frames) : undefined) ??
    (probeThrew ? undefined : rustCrash(output, exitCode, frames)) ??
    (failed && !probeThrew ? cCrash(output, frames) : undefined) ??
    pythonCrash(output, failed, frames) ??
    (failed ? nodeCrash(output, frames) : undefined) ??
    javaDeadlock(stacks, frames) ??
    goDeadlock(stacks, frames)
  );
}
