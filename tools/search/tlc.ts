import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { ToolOptions } from '../base/options.ts';
import { type Config, formatConfig } from '../spec/config.ts';
import { readFiles } from '../spec/sources.ts';
import type { Counts, JobStatus } from '../tlc/jvm.ts';
import { CODE, type Message, messageReader } from '../tlc/messages.ts';
import { runJob } from '../tlc/pool.ts';
import { toolchainOf } from '../tlc/toolchain.ts';

const GENERATED_CONFIG = 'tlafit.cfg';
/** A short job would spend longer on making TLC's usual table of fingerprints than on filling it. */
const SHORT_JOB_ARGS = ['-fpmem', '0.01'];

export type TlcRequest = (
  | {
      /** Its .tla and .cfg files are copied for the run, so several runs can share it. Nothing is written to it. */
      folder: string;
    }
  | { files: Record<string, string> }
) & {
  module: string;
  /** The name of one of the files, or a configuration as data. The default is the module's own .cfg. */
  config?: string | Config;
  /** TLC's own flags, such as `-continue`. */
  args?: string[];
  /** Warm JVMs are shared between the jobs that pass the same flags. */
  jvmArgs?: string[];
  timeoutMs: number;
  /** The default is 1, which liveness needs and which makes a run repeatable. */
  workers?: number | 'auto';
  /** For a job of a few seconds: it starts several times sooner, and searches more slowly. */
  warm?: boolean;
  maxMemoryMebibytes?: number;
  maxDiskMebibytes?: number;
  maxOutputBytes?: number;
  /** `stop` ends the run as `stopped`. It costs the warm JVM, so let a run end by itself if it is about to. */
  onMessage?: (message: Message, stop: () => void) => void;
  /** Receives each line that the spec prints. */
  onPrint?: (line: string, stop: () => void) => void;
  /** Called twice a second, and once at the end. */
  onCounts?: (counts: Counts, stop: () => void) => void;
};

export interface TlcResult {
  status: JobStatus;
  /** Decide from the messages: TLC exits with 0 after some failures. */
  exitCode: number | null;
  messages: Message[];
  /** The lines outside TLC's messages once it has started: what the spec printed. A long value takes several. */
  printed: string[];
  /** The lines before that, which are SANY's. */
  parserOutput: string;
  counts: Counts;
  ms: number;
}

export async function tlcVersion(options: ToolOptions = {}): Promise<string> {
  return (await toolchainOf(options)).version;
}

export async function runTlc(request: TlcRequest, options: ToolOptions = {}): Promise<TlcResult> {
  const started = performance.now();
  const { module, config = `${module}.cfg`, warm = false, workers = 1, maxMemoryMebibytes } = request;
  const files = { ...('files' in request ? request.files : await readFiles(request.folder)) };
  if (typeof config !== 'string') files[GENERATED_CONFIG] = formatConfig(config);

  const messages: Message[] = [];
  const printed: string[] = [];
  const parserLines: string[] = [];
  const read = messageReader();
  let parsed = false;
  const onLine = (line: string, stop: () => void) => {
    const item = read(line);
    if (typeof item === 'string') {
      (parsed ? printed : parserLines).push(item);
      if (parsed) request.onPrint?.(item, stop);
    } else if (item) {
      parsed ||= item.code === CODE.parsed;
      messages.push(item);
      request.onMessage?.(item, stop);
      // One build of TLC goes on after a failed ASSUME, and may then report success.
      if (item.code === CODE.assumptionFalse || item.code === CODE.assumptionError) stop();
    }
  };
  const args = (folder: string) => [
    ...['TlcJob', '-tool', '-checkpoint', '0', '-fp', '0', '-metadir', join(folder, 'states')],
    ...['-workers', `${workers === 'auto' ? availableParallelism() : workers}`],
    ...['-config', typeof config === 'string' ? config : GENERATED_CONFIG],
    ...(warm ? SHORT_JOB_ARGS : []),
    ...(request.args ?? []),
    join(folder, `${module}.tla`),
  ];
  const jvmArgs = [...(maxMemoryMebibytes ? [`-Xmx${maxMemoryMebibytes}m`] : []), ...(request.jvmArgs ?? [])];
  const { status, exitCode, counts } = await runJob({ ...request, files, args, jvmArgs, warm, onLine }, options);
  const ms = Math.round(performance.now() - started);
  return { status, exitCode, messages, printed, parserOutput: parserLines.join('\n'), counts, ms };
}
