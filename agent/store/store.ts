import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Logger, pino } from 'pino';
import type { z } from 'zod';
import { type RunRecord, type RunResult, recordSchema, resultSchema } from '../../report/run-schema.ts';
import type { Task } from '../../report/task-schema.ts';
import { commandLine } from '../../tools/base/commands.ts';
import { InputError } from '../../tools/base/errors.ts';
import { readJson, writeJson } from '../../tools/base/files.ts';
import { hold } from '../../tools/base/lock.ts';
import { redact } from '../../tools/base/process/redact.ts';
import { sourceSchema } from '../../tools/code/repo/source-schema.ts';
import { Journal, type JournalEntry } from './journal.ts';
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

export async function readStored<S extends z.ZodType>(path: string, schema: S): Promise<z.output<S> | undefined> {
  return existsSync(path) ? readJson(path, schema) : undefined;
}

/** Where the run's copy of the code came from, once it has one. */
export const readOrigin = ({ origin }: Layout) => readStored(origin, sourceSchema);

/** A folder's journal, read without holding the folder. */
export const readEntries = (folder: string) => readJournal<JournalEntry>(layoutOf(folder).transcript);

export const hasRun = (folder: string) => existsSync(layoutOf(folder).record);

export async function readRecord(folder: string): Promise<RunRecord> {
  if (!hasRun(folder)) throw new InputError(`${folder} is not a run's folder: it has no task.json`);
  return readJson(layoutOf(folder).record, recordSchema);
}

export async function readResult(folder: string): Promise<RunResult> {
  await readRecord(folder);
  const result = await readStored(layoutOf(folder).result, resultSchema);
  if (!result) throw new InputError(`${folder} has no result yet. Finish it with: ${commandLine('resume', folder)}`);
  return result;
}

/** A run's folder, held by this process alone. */
export class Store extends Journal {
  readonly log: Logger;

  private constructor(
    readonly paths: Layout,
    readonly record: RunRecord,
    readonly release: () => Promise<void>,
  ) {
    super(paths.transcript);
    mendJournal(paths.log);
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

  async change(changes: Partial<RunRecord>): Promise<void> {
    Object.assign(this.record, changes);
    await writeJson(this.paths.record, this.record);
  }
}
