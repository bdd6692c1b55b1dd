import type { ToolOptions } from '../base/options.ts';
import type { JobCaps, JvmStatus } from './jvm.ts';
import { CODE, type Message, messageReader } from './messages.ts';
import { type JvmChoice, withJvm } from './pool.ts';

/** A short job would spend longer on making TLC's usual table of fingerprints than on filling it. */
const SHORT_JOB_ARGS = ['-fpmem', '0.01'];

/** What TLC has counted so far. */
export interface Counts {
  states?: number;
  distinctStates?: number;
  queue?: number;
  traces?: number;
  /** What the spec counted through TlafitNotes, by counter, and the action that it tried last, by depth. */
  counters?: Record<number, number>;
  tried?: Record<number, number>;
}

export interface TlcRequest extends JvmChoice, JobCaps {
  /** The modules, and the root module's .cfg. */
  files: Record<string, string>;
  module: string;
  /** TLC's own flags, such as `-continue`. */
  args?: string[];
  /** The default is 1, which liveness needs and which makes a run repeatable. */
  workers?: number;
  /** `stop` ends the run as `stopped`. */
  onMessage?: (message: Message, stop: () => void) => void;
  onCounts?: (counts: Counts, stop: () => void) => void;
}

export interface TlcResult {
  status: JvmStatus;
  /** Decide from the messages: TLC exits with 0 after some failures. */
  exitCode: number | null;
  messages: Message[];
  /** The lines outside TLC's messages once it has started: what the spec printed. A long value takes several. */
  printed: string[];
  /** The lines before that, which are SANY's. */
  parserOutput: string;
  counts: Counts;
}

export async function runTlc(request: TlcRequest, options: ToolOptions = {}): Promise<TlcResult> {
  const { module, warm, workers = 1, args = [], onCounts: onProgress } = request;
  const messages: Message[] = [];
  const printed: string[] = [];
  const parserLines: string[] = [];
  const read = messageReader();
  let parsed = false;
  const onLine = (line: string, stop: () => void) => {
    const item = read(line);
    if (typeof item === 'string') (parsed ? printed : parserLines).push(item);
    else if (item) {
      parsed ||= item.code === CODE.parsed;
      messages.push(item);
      request.onMessage?.(item, stop);
      // One build of TLC goes on after a failed ASSUME, and may then report success.
      if (item.code === CODE.assumptionFalse || item.code === CODE.assumptionError) stop();
    }
  };
  const always = ['-checkpoint', '0', '-fp', '0', '-workers', `${workers}`, ...(warm ? SHORT_JOB_ARGS : [])];
  const data = { module, args: [...always, ...args] };
  const { status, exitCode, progress } = await withJvm(request, options, (jvm) =>
    jvm.ask({ ...request, job: 'TlcJob', data, onLine, onProgress }, options),
  );
  return { status, exitCode, messages, printed, parserOutput: parserLines.join('\n'), counts: progress ?? {} };
}
