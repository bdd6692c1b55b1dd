import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MAX_TIMER_MS, MEBIBYTE } from '../base/machine.ts';
import type { ToolOptions } from '../base/options.ts';
import { type RunningProcess, startProcess } from '../base/process/run.ts';
import { type JvmSpec, javaCommand } from './jdk.ts';

const DEFAULT_DISK_MEBIBYTES = 4096;
const DEFAULT_OUTPUT_BYTES = 256 * MEBIBYTE;
const DISK_POLL_MS = 1000;
const FOLDER_PREFIX = 'tlafit-jvm-';

/** What TLC has counted so far. */
export interface Counts {
  states?: number;
  distinctStates?: number;
  queue?: number;
  traces?: number;
  /** Steps by the number that marks.ts gave their action. */
  taken?: Record<string, number>;
}

export interface Job {
  /** Written into the job's own folder, which holds nothing else. */
  files: Record<string, string>;
  /** The job's class and its arguments. */
  args(folder: string): string[];
  timeoutMs: number;
  maxDiskMebibytes?: number;
  maxOutputBytes?: number;
  /** A file that the job writes into its folder, to be returned. */
  product?: string;
  onLine(line: string, stop: () => void): void;
  onCounts?(counts: Counts, stop: () => void): void;
}

export type JobStatus = 'exited' | 'timeout' | 'stopped' | 'flooded' | 'out-of-memory' | 'out-of-disk';

export interface JobResult {
  status: JobStatus;
  exitCode: number | null;
  counts: Counts;
  product?: string;
}

/** A confined JVM that runs jobs one after another, in a private folder that also serves as its home. */
export class Jvm {
  /** False once it has ended, or when a job has left it unfit for another. */
  reusable = true;
  jobs = 0;
  private readonly folder = makeFolder();
  private readonly tag = randomUUID();
  private readonly process: RunningProcess;
  private readonly ended: Promise<number | null>;
  private onLine: (line: string) => void = () => {};

  constructor(spec: JvmSpec, options: ToolOptions) {
    this.process = startProcess(
      {
        ...javaCommand(spec, this.folder, ['tlafit.Launcher', this.tag]),
        // Each job has its own time limit.
        timeoutMs: MAX_TIMER_MS,
        keepOutput: false,
        onLine: (line) => this.onLine(line),
      },
      // The JVM outlasts the call that starts it, so each job listens to its own signal.
      { ...options, signal: undefined },
    );
    this.process.stdin.on('error', () => {});
    this.ended = this.process.done
      .then(({ exitCode }) => exitCode)
      .finally(() => {
        this.reusable = false;
        removeFolder(this.folder);
      });
    this.ended.catch(() => {});
  }

  async run(job: Job, { signal }: ToolOptions): Promise<JobResult> {
    signal?.throwIfAborted();
    const folder = join(this.folder, `job-${++this.jobs}`);
    mkdirSync(folder);
    for (const [name, text] of Object.entries(job.files)) writeFileSync(join(folder, name), text);

    const result: JobResult = { status: 'exited', exitCode: null, counts: {} };
    const end = (status: JobStatus) => {
      if (result.status === 'exited') result.status = status;
      this.stop();
    };
    const stop = () => end('stopped');
    const maxDiskBytes = (job.maxDiskMebibytes ?? DEFAULT_DISK_MEBIBYTES) * MEBIBYTE;
    const deadline = setTimeout(end, Math.min(job.timeoutMs, MAX_TIMER_MS), 'timeout');
    const diskWatch = setInterval(() => sizeOf(this.folder) > maxDiskBytes && end('out-of-disk'), DISK_POLL_MS);
    signal?.addEventListener('abort', stop);
    this.process.ref();
    try {
      const finished = this.listen(job, result, end);
      this.process.stdin.write(`${job.args(folder).map(encodeURIComponent).join(' ')}\n`);
      result.exitCode = await Promise.race([finished, this.ended]);
      signal?.throwIfAborted();
      const product = job.product && join(folder, job.product);
      if (product && existsSync(product)) result.product = await readFile(product, 'utf8');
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
  private listen(job: Job, result: JobResult, end: (status: JobStatus) => void): Promise<number> {
    let bytesLeft = job.maxOutputBytes ?? DEFAULT_OUTPUT_BYTES;
    return new Promise((resolve, reject) => {
      const read = (line: string) => {
        // Output that ends without a line break shares its line with the launcher's.
        const [printed = '', own] = line.split(`${this.tag} `);
        bytesLeft -= printed.length + 1;
        if (bytesLeft < 0) end('flooded');
        else if (printed.startsWith('Terminating due to java.lang.OutOfMemoryError')) end('out-of-memory');
        else if (printed || own === undefined) job.onLine(printed, () => end('stopped'));
        const [kind, value = '', reusable] = own?.split(' ') ?? [];
        if (kind === 'progress') {
          result.counts = JSON.parse(value);
          job.onCounts?.(result.counts, () => end('stopped'));
        } else if (kind === 'done') {
          this.reusable &&= reusable === 'true';
          resolve(Number(value));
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

const folders = new Set<string>();
let swept = false;

function makeFolder(): string {
  if (!swept) {
    swept = true;
    process.once('exit', () => folders.forEach(removeFolder));
    removeOrphans();
  }
  const folder = mkdtempSync(join(tmpdir(), `${FOLDER_PREFIX}${process.pid}-`));
  folders.add(folder);
  mkdirSync(join(folder, '.tlaplus'));
  writeFileSync(join(folder, '.tlaplus/esc.txt'), 'NO_STATISTICS\n');
  return folder;
}

function removeFolder(folder: string): void {
  folders.delete(folder);
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Another user's folder, or one that a dying JVM still writes to: a later process removes it.
  }
}

/** A process that was killed could not remove its state files, which may be gigabytes. */
function removeOrphans(): void {
  for (const name of readdirSync(tmpdir()).filter((entry) => entry.startsWith(FOLDER_PREFIX))) {
    try {
      process.kill(Number.parseInt(name.slice(FOLDER_PREFIX.length), 10), 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ESRCH') removeFolder(join(tmpdir(), name));
    }
  }
}

/** Counts 0 when TLC removes a folder during the count. The next count sees what is left. */
function sizeOf(folder: string): number {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0)
      .reduce((sum, size) => sum + size, 0);
  } catch {
    return 0;
  }
}
