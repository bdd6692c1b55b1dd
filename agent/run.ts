import { resolve } from 'node:path';
import type { RunEnding, RunResult } from '../report/run-schema.ts';
import { type Budget, modelOptionsOf, type Settings, type TaskInput } from '../report/task-schema.ts';
import { InputError, messageOf } from '../tools/base/errors.ts';
import { redact } from '../tools/base/process/redact.ts';
import { requireSandboxFor } from '../tools/code/repo/trust.ts';
import { tlcVersion } from '../tools/tlc/toolchain.ts';
import { CHARACTERS_PER_TOKEN } from './briefing.ts';
import { conclude, publish, reopen } from './conclude.ts';
import { create, newRunFolder, resolveTask } from './create.ts';
import { loop } from './loop.ts';
import { ProviderError } from './providers/failures.ts';
import { checkModel, openProvider, priceNoteOf } from './providers/open.ts';
import type { Patience, Provider } from './providers/provider.ts';
import { outcomeOf } from './status.ts';
import { flagsOf } from './store/flags.ts';
import { lastOf } from './store/journal.ts';
import { hasRun, Store } from './store/store.ts';
import { deadlineAt, earliest } from './time.ts';
import { openWorkbench, type Workbench, type WorkbenchOptions } from './workbench.ts';

/** The share of the context that one tool's answer may take. */
const ANSWER_SHARE = 0.1;

export interface RunOptions extends WorkbenchOptions {
  /** The run's folder. */
  out?: string;
  /** A deadline besides the task's own minutes, in milliseconds since 1970. */
  until?: number;
  patience?: Partial<Patience>;
  /** Awaited before and after each call of the model, when nothing else is writing to the run's folder. */
  checkpoint?: () => Promise<void>;
}

export interface ResumeOptions extends Omit<RunOptions, 'out'> {
  /** Limits for the whole run, which replace the earlier ones. */
  budget?: Partial<Budget>;
  settings?: Partial<Omit<Settings, 'budget'>>;
  /** A word from the user to the model. */
  hint?: string;
}

/** Models a repository. Bad input rejects and leaves nothing behind. Every other end is a result that can be resumed. */
export async function run(input: TaskInput, options: RunOptions = {}): Promise<RunResult> {
  const task = resolveTask(input);
  checkModel(task.model, task);
  requireSandboxFor(task.repository, { sandbox: options.sandbox });
  // Without Java nothing could be checked, so that is found out before a folder is made.
  await tlcVersion(options);
  const folder = resolve(options.out ?? newRunFolder(task.repository));
  await create(task, folder, options);
  return resume(folder, options);
}

/** Continues a run from its journal. One that has its verdict gives its result again. */
export function resume(folder: string, options: ResumeOptions = {}): Promise<RunResult> {
  return Store.with(folder, async (store) => {
    const hasEnded = outcomeOf(store.entries) !== undefined;
    if (hasEnded && lastOf(store.entries, 'verdict')?.final) return publish(store);
    const budget = { ...store.task.budget, ...options.budget };
    const task = resolveTask({ ...store.task, ...options.settings, budget });
    checkModel(task.model, task);
    const { tla2tools, lib } = store.record.tools;
    await store.change({
      task,
      flags: flagsOf({ ...options, tla2tools: options.tla2tools ?? tla2tools, lib: options.lib ?? lib }),
    });
    if (hasEnded) await reopen(store);
    if (options.hint) store.append({ type: 'hint', text: `The user says: ${options.hint}` });
    return drive(store, options);
  });
}

/** Begins a run in `folder`, or continues the one that is there under the task's settings. */
export function runOrResume(task: TaskInput, folder: string, options: RunOptions): Promise<RunResult> {
  if (!hasRun(folder)) return run(task, { ...options, out: folder });
  const { budget, model } = task;
  return resume(folder, { ...options, budget, settings: { model, ...modelOptionsOf(task) } });
}

/** How a run ends when its work rejects. Bad input is no ending, and is thrown again. */
function endingAfter(error: unknown, deadline: AbortSignal, interrupt: AbortSignal | undefined): RunEnding {
  if (deadline.aborted) return { stop: 'budget', reason: messageOf(deadline.reason) };
  if (interrupt?.aborted) return { stop: 'interrupted', reason: messageOf(interrupt.reason) };
  if (error instanceof InputError) throw error;
  const fatal = error instanceof ProviderError && error.fatal;
  return { stop: 'environment', reason: redact(messageOf(error)), fatal };
}

async function drive(store: Store, options: RunOptions): Promise<RunResult> {
  const { ending, bench, provider } = await work(store, options);
  const result = await conclude(store, ending);
  bench?.announce();
  await provider?.close?.(result.outcome);
  return result;
}

/** Lets the model work until something stops it. */
export async function work(store: Store, options: RunOptions, role?: Workbench['role']) {
  const { task, paths } = store;
  const deadline = earliest(store.deadlineOf(task.budget), deadlineAt(options.until));
  const signal = earliest(deadline, options.signal);
  let bench: Workbench | undefined;
  let provider: Provider | undefined;
  let ending: RunEnding;
  try {
    provider = await openProvider(task.model, {
      ...task,
      folder: paths.folder,
      patience: options.patience,
      isLong: true,
    });
    const note = priceNoteOf(task.model, task);
    if (note) options.progress?.(note);
    bench = { ...(await openWorkbench(store, { ...options, signal })), role };
    bench.answerLength = Math.min(bench.answerLength, provider.contextTokens * ANSWER_SHARE * CHARACTERS_PER_TOKEN);
    ending = await loop(bench, provider, signal, options.checkpoint);
  } catch (error) {
    ending = endingAfter(error, deadline, options.signal);
    store.log.warn(error, 'stopped');
  }
  return { ending, bench, provider };
}
