import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { diskFull, NO_ROOM, requireRoom } from '../base/disk.ts';
import { MAX_TIMER_MS, MEBIBYTE } from '../base/machine.ts';
import type { ToolOptions } from '../base/options.ts';
import { type RunningProcess, startProcess } from '../base/process/run.ts';
import { bytesIn, makeHome, removeHome } from './home.ts';
import { type JvmLaunch, javaCommand } from './jdk.ts';

const DEFAULT_DISK_MEBIBYTES = 4096;
const DEFAULT_OUTPUT_BYTES = 256 * MEBIBYTE;
const DISK_POLL_MS = 1000;
/** The launcher keeps the time limit. The JVM is ended from here only if it fails to. */
const GRACE_MS = 20_000;

export interface JobCaps {
  timeoutMs: number;
  maxDiskMebibytes?: number;
  maxOutputBytes?: number;
}

/** One request to java/Launcher.java. */
export interface JvmRequest<Progress, Reply> extends JobCaps {
  /** The class that answers, below the package `tlafit`. */
  job: string;
  /** Sends it to the job that answered last, which still has what it loaded. */
  resume?: boolean;
  /** What that class reads. */
  data: object;
  /** Written into the request's own folder, which holds nothing else. */
  files: Record<string, string>;
  /** A file that the job writes into that folder, to be returned. */
  product?: string;
  /** Receives each line that the job prints. `stop` costs the JVM, so let a job end by itself if it is about to. */
  onLine(line: string, stop: () => void): void;
  onReply?(reply: Reply): void;
  /** Called twice a second, and once at the end. */
  onProgress?(progress: Progress, stop: () => void): void;
}

export type JvmStatus = 'exited' | 'timeout' | 'stopped' | 'flooded' | 'out-of-memory' | 'out-of-disk';

export interface JvmResult<Progress> {
  status: JvmStatus;
  exitCode: number | null;
  progress?: Progress;
  product?: string;
}

/** A confined JVM that answers requests one after another. */
export class Jvm {
  /** False once it has ended, or when a request has left it unfit for another job. */
  reusable = true;
  requests = 0;
  private readonly folder = makeHome();
  private readonly tag = randomUUID();
  private readonly process: RunningProcess;
  private readonly ended: Promise<number | null>;
  private onLine: (line: string) => void = () => {};

  constructor(launch: JvmLaunch, options: ToolOptions) {
    this.process = startProcess(
      {
        ...javaCommand(launch, this.folder, ['tlafit.Launcher', this.tag]),
        timeoutMs: MAX_TIMER_MS,
        keepOutput: false,
        onLine: (line) => this.onLine(line),
      },
      // The JVM outlasts the call that starts it, so each request has its own time limit and signal.
      { ...options, signal: undefined },
    );
    this.ended = this.process.done
      .then(({ exitCode }) => exitCode)
      .finally(() => {
        this.reusable = false;
        removeHome(this.folder);
      });
    this.ended.catch(() => {});
  }

  async ask<Progress, Reply>(request: JvmRequest<Progress, Reply>, { signal }: ToolOptions) {
    signal?.throwIfAborted();
    const { job, resume, data, files, product } = request;
    const folder = join(this.folder, `job-${++this.requests}`);
    mkdirSync(folder);
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

    const result: JvmResult<Progress> = { status: 'exited', exitCode: null };
    const end = (status: JvmStatus) => {
      if (result.status === 'exited') result.status = status;
      this.stop();
    };
    const stop = () => end('stopped');
    const maxDiskBytes = (request.maxDiskMebibytes ?? DEFAULT_DISK_MEBIBYTES) * MEBIBYTE;
    const timeoutMs = Math.ceil(Math.min(request.timeoutMs, MAX_TIMER_MS - GRACE_MS));
    const deadline = setTimeout(end, timeoutMs + GRACE_MS, 'timeout');
    const diskWatch = setInterval(() => bytesIn(this.folder) > maxDiskBytes && end('out-of-disk'), DISK_POLL_MS);
    signal?.addEventListener('abort', stop);
    this.process.ref();
    try {
      const finished = this.listen(request, result, end);
      this.process.stdin.write(`${JSON.stringify({ ...data, job, resume, folder, product, timeoutMs })}\n`);
      result.exitCode = await Promise.race([finished, this.ended]);
      signal?.throwIfAborted();
      if (result.exitCode !== 0) requireRoom(dirname(this.folder));
      if (product && existsSync(join(folder, product))) result.product = await readFile(join(folder, product), 'utf8');
      return result;
    } catch (error) {
      this.stop();
      throw error;
    } finally {
      clearTimeout(deadline);
      clearInterval(diskWatch);
      signal?.removeEventListener('abort', stop);
      this.onLine = () => {};
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      this.process.unref();
    }
  }

  /** Resolves with the job's exit code, unless the JVM ends first. */
  private listen<Progress, Reply>(
    request: JvmRequest<Progress, Reply>,
    result: JvmResult<Progress>,
    end: (status: JvmStatus) => void,
  ): Promise<number> {
    let bytesLeft = request.maxOutputBytes ?? DEFAULT_OUTPUT_BYTES;
    const stop = () => end('stopped');
    // A spec may print those words itself.
    const isDiskFull = (line: string) =>
      NO_ROOM.test(line) && !Object.values(request.files).some((text) => NO_ROOM.test(text));
    return new Promise((resolve, reject) => {
      const read = (line: string) => {
        // Output that ends without a line break shares its line with the launcher's.
        const [printed = '', own] = line.split(`${this.tag} `);
        if (isDiskFull(line)) throw diskFull(this.folder);
        bytesLeft -= printed.length + Number(own === undefined);
        if (bytesLeft < 0) end('flooded');
        else if (printed.startsWith('Terminating due to java.lang.OutOfMemoryError')) end('out-of-memory');
        else if (printed || own === undefined) request.onLine(printed, stop);
        if (own === undefined || result.status !== 'exited') return;
        const [kind = ''] = own.split(' ', 1);
        const value = JSON.parse(own.slice(kind.length));
        if (kind === 'reply') request.onReply?.(value);
        else if (kind === 'progress') {
          result.progress = value;
          request.onProgress?.(value, stop);
        } else if (value.late) end('timeout');
        else {
          this.reusable &&= value.reusable;
          resolve(value.exitCode);
        }
      };
      this.onLine = (line) => {
        try {
          if (result.status === 'exited') read(line);
        } catch (error) {
          reject(error);
        }
      };
    });
  }

  stop(): void {
    this.reusable = false;
    this.process.stop();
  }

  /** Lets the JVM end by itself, as it must in order to write a class-data archive. */
  async close(): Promise<void> {
    this.process.ref();
    this.process.stdin.end();
    await this.ended;
  }
}
