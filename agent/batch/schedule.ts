import { addAbortListener, setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { BatchStop, TaskRow } from '../../report/batch-schema.ts';
import { sumOf } from '../../tools/base/collections.ts';
import { messageOf } from '../../tools/base/errors.ts';
import { redact } from '../../tools/base/process/redact.ts';
import type { RunOptions } from '../run.ts';
import { readRecord } from '../store/store.ts';
import { deadlineAt } from '../time.ts';
import type { BatchTask, Manifest } from './manifest.ts';
import { isQueued } from './queue/ticket.ts';
import type { Runner } from './runner.ts';
import { standingOf } from './standing.ts';
import { rowOf } from './summary.ts';

export const STOPS = {
  deadline: { cause: 'deadline', reason: "the batch's deadline came" },
  interrupted: { cause: 'interrupted', reason: 'the batch was interrupted' },
} as const;

export interface Schedule {
  manifest: Manifest;
  folder: string;
  runner: Runner;
  /** Where each task stands. It is kept up to date, and `onChange` is called after each change. */
  rows: Map<string, TaskRow>;
  onChange(row: TaskRow): Promise<void>;
}

/**
 * Gives each unfinished task one turn, in order. Resolves when none is running, with the reason if it stopped early.
 *
 * It holds a batch to its dollars with no talk between runs: a run is granted its limit before it starts, keeps to that
 * limit itself, and gives back what it did not spend. So the grants of all runs, on any machine, never pass the total.
 */
export async function runSchedule(schedule: Schedule, options: RunOptions): Promise<BatchStop | undefined> {
  const { manifest, folder, runner, rows } = schedule;
  const concurrency = manifest.concurrency ?? runner.concurrency;
  /** By task: its grant while it runs, and otherwise what it has spent. */
  const held = new Map([...rows].map(([name, { usage }]) => [name, usage?.dollars ?? 0]));
  /** The highest limit that a task could have now, counting what it has already spent. */
  const offer = (name: string) =>
    (manifest.dollars ?? Infinity) - sumOf([...held], ([other, dollars]) => (other === name ? 0 : dollars));

  const halt = new AbortController();
  setMaxListeners(0, halt.signal);
  let stopped: BatchStop | undefined;
  const stop = ({ cause, reason }: BatchStop) => {
    stopped ??= { cause, reason };
    halt.abort(new Error(reason));
  };
  const outOfDollars = () => {
    stopped ??= { cause: 'budget', reason: `the batch's budget of $${manifest.dollars} cannot cover another turn` };
  };

  const running = new Set<Promise<void>>();
  function start(named: BatchTask, dollars: number): void {
    held.set(named.name, dollars);
    const ended = runTask(schedule, named, dollars, { ...options, signal: halt.signal }).then(
      async ({ row, result }) => {
        // A task that is still out on a queue may go on spending its grant.
        if (!isQueued(join(folder, named.name))) held.set(named.name, row.usage?.dollars ?? 0);
        if (result?.fatal) stop({ cause: 'provider', reason: result.reason });
        if (result?.stop === 'budget' && !row.finished && dollars < named.task.budget.dollars) outOfDollars();
        rows.set(named.name, row);
        await schedule.onChange(row);
        running.delete(ended);
      },
    );
    running.add(ended);
  }

  const timeUp = () => stop(STOPS.deadline);
  const deadline = deadlineAt(manifest.until);
  if (deadline.aborted) timeUp();
  deadline.addEventListener('abort', timeUp);
  const link = options.signal && addAbortListener(options.signal, () => stop(STOPS.interrupted));
  try {
    const waiting: BatchTask[] = [];
    for (const named of manifest.tasks) {
      const runFolder = join(folder, named.name);
      // A task that a killed batch left on a queue still has the grant that it was given then.
      if (isQueued(runFolder)) start(named, (await readRecord(runFolder)).task.budget.dollars);
      else if (!rows.get(named.name)?.finished) waiting.push(named);
    }
    for (const named of waiting) {
      const wanted = named.task.budget.dollars;
      const mustWait = () => running.size >= concurrency || offer(named.name) < wanted;
      while (running.size > 0 && mustWait()) await Promise.race(running);
      if (offer(named.name) <= 0) outOfDollars();
      if (stopped) break;
      start(named, Math.min(wanted, offer(named.name)));
    }
    await Promise.all(running);
    return stopped;
  } finally {
    link?.[Symbol.dispose]();
  }
}

/** Never rejects: whatever goes wrong belongs to this task alone. */
async function runTask({ folder, runner }: Schedule, named: BatchTask, dollars: number, options: RunOptions) {
  const { name, task } = named;
  const runFolder = join(folder, name);
  const progress = (line: string) => options.progress?.(`[${name}] ${line}`);
  let problem: string | undefined;
  try {
    progress('starting');
    await runner.run({ ...task, budget: { ...task.budget, dollars } }, runFolder, { ...options, progress });
  } catch (error) {
    if (!options.signal?.aborted) problem = redact(messageOf(error));
  }
  const standing = await standingOf(runFolder).catch((error) => {
    problem ??= messageOf(error);
    return undefined;
  });
  return { row: rowOf(named, standing, problem), result: problem ? undefined : standing?.result };
}
