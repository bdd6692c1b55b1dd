import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Logger, pino } from 'pino';
import type { RunRecord } from '../../report/run-schema.ts';
import { type RunResult, recordSchema, resultSchema } from '../../report/run-schema.ts';
import type { Task } from '../../report/task-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { readJson, writeJson } from '../../tools/base/files.ts';
import { hold } from '../../tools/base/lock.ts';
import { redact } from '../../tools/base/process/redact.ts';
import type { Entry, Fact } from './journal.ts';
import { appendLine, mendJournal, readJournal } from './jsonl.ts';

/** Where things lie in a run's folder. */
export function layoutOf(folder: string) {
  const at = (name: string) => join(folder, name);
  return {
    folder,
    record: at('task.json'),
    origin: at('origin.json'),
    original: at('original'),
    source: at('source'),
    scratch: at('scratch'),
    spec: at('spec'),
    revisions: at('revisions'),
    gates: at('gates'),
    traces: at('traces'),
    logs: at('logs'),
    fixed: at('fixed'),
    harness: at('harness'),
    transcript: at('transcript.jsonl'),
    log: at('log.jsonl'),
    result: at('result.json'),
    patch: at('instrumentation.patch'),
  };
}
export type Layout = ReturnType<typeof layoutOf>;

export async function readRecord(folder: string): Promise<RunRecord> {
  const { record } = layoutOf(folder);
  if (!existsSync(record)) throw new InputError(`${folder} is not a run's folder: it has no task.json`);
  return readJson(record, recordSchema);
}

export async function readResult(folder: string): Promise<RunResult> {
  await readRecord(folder);
  const { result } = layoutOf(folder);
  if (!existsSync(result)) throw new InputError(`${folder} has no result yet. Finish it with: tlafit resume ${folder}`);
  return readJson(result, resultSchema);
}

/** A run's folder, held by this process alone. */
export class Store {
  readonly entries: Entry[];
  readonly log: Logger;
  private readonly startedAt: number;

  private constructor(
    readonly paths: Layout,
    readonly record: RunRecord,
    readonly release: () => Promise<void>,
  ) {
    mendJournal(paths.transcript);
    mendJournal(paths.log);
    this.entries = readJournal<Entry>(paths.transcript);
    this.startedAt = Date.now() - (this.entries.at(-1)?.elapsedMs ?? 0);
    this.log = pino({ base: undefined }, { write: (line) => appendLine(paths.log, redact(line.trimEnd())) });
  }

  static async open(folder: string): Promise<Store> {
    const record = await readRecord(folder);
    const release = await hold(folder);
    try {
      return new Store(layoutOf(resolve(folder)), record, release);
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Holds a run's folder for as long as `use` takes. */
  static async with<T>(folder: string, use: (store: Store) => Promise<T>): Promise<T> {
    const store = await Store.open(folder);
    return use(store).finally(store.release);
  }

  get task(): Task {
    return this.record.task;
  }

  get elapsedMs(): number {
    return Date.now() - this.startedAt;
  }

  /** Journals a fact. It is on the disk before anything acts on it. */
  append(fact: Fact): void {
    const line = redact(JSON.stringify({ ...fact, at: new Date().toISOString(), elapsedMs: this.elapsedMs }));
    appendLine(this.paths.transcript, line);
    this.entries.push(JSON.parse(line) as Entry);
  }

  async change(changes: Partial<RunRecord>): Promise<void> {
    Object.assign(this.record, changes);
    await writeJson(this.paths.record, this.record);
  }
}
