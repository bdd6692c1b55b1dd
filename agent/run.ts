import { resolve } from 'node:path';
import type { Ending, RunResult } from '../report/run-schema.ts';
import type { Budget, Task, TaskInput } from '../report/task-schema.ts';
import { InputError, messageOf } from '../tools/base/errors.ts';
import { redact } from '../tools/base/process/redact.ts';
import { requireSandboxFor } from '../tools/code/repo/trust.ts';
import { tlcVersion } from '../tools/tlc/toolchain.ts';
import { CHARACTERS_PER_TOKEN } from './briefing.ts';
import { deadlineIn } from './budget.ts';
import { conclude, reopen, republish } from './conclude.ts';
import { create, newRunFolder, resolveTask, versionsOf } from './create.ts';
import { loop } from './loop.ts';
import { ProviderError } from './providers/errors.ts';
import { checkModel, openProvider } from './providers/open.ts';
import type { Patience, Provider } from './providers/provider.ts';
import { outcomeOf } from './status.ts';
import { lastOf } from './store/journal.ts';
import { Store } from './store/store.ts';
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
  settings?: Partial<Pick<Task, 'model' | 'baseUrl' | 'contextTokens' | 'price' | 'effort'>>;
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
    if (hasEnded && lastOf(store.entries, 'verdict')?.final) return republish(store);
    const budget = { ...store.task.budget, ...options.budget };
    const task = resolveTask({ ...store.task, ...options.settings, budget });
    checkModel(task.model, task);
    await store.change({ task });
    if (hasEnded) await reopen(store);
    if (options.hint) store.append({ type: 'hint', text: `The user says: ${options.hint}` });
    return drive(store, options);
  });
}

interface Deadline {
  signal: AbortSignal;
  reason: string;
}

/** The end of the task's minutes or the caller's own deadline, whichever comes first. */
function deadlineOf({ task, elapsedMs }: Store, until = Number.POSITIVE_INFINITY): Deadline {
  const budgetLeft = task.budget.minutes * 60_000 - elapsedMs;
  const timeLeft = until - Date.now();
  return timeLeft < budgetLeft
    ? { signal: deadlineIn(timeLeft), reason: 'the deadline has come' }
    : { signal: deadlineIn(budgetLeft), reason: `the budget of ${task.budget.minutes} minutes is spent` };
}

/** How a run ends when its work rejects. Bad input is no ending, and is thrown again. */
function endingAfter(error: unknown, deadline: Deadline, interrupt: AbortSignal | undefined): Ending {
  if (deadline.signal.aborted) return { stop: 'budget', reason: deadline.reason };
  if (interrupt?.aborted) return { stop: 'interrupted', reason: messageOf(interrupt.reason) };
  if (error instanceof InputError) throw error;
  const fatal = error instanceof ProviderError && error.fatal;
  return { stop: 'environment', reason: redact(messageOf(error)), fatal };
}

async function drive(store: Store, options: RunOptions): Promise<RunResult> {
  const { task, paths } = store;
  const deadline = deadlineOf(store, options.until);
  const signal = AbortSignal.any([deadline.signal, ...(options.signal ? [options.signal] : [])]);
  let bench: Workbench | undefined;
  let provider: Provider | undefined;
  let ending: Ending;
  try {
    provider = await openProvider(task.model, { ...task, folder: paths.folder, patience: options.patience });
    bench = await openWorkbench(store, { ...options, signal });
    await store.change({ versions: await versionsOf(bench.options) });
    bench.answerLength = Math.min(bench.answerLength, provider.contextTokens * ANSWER_SHARE * CHARACTERS_PER_TOKEN);
    ending = await loop(bench, provider, signal, options.checkpoint);
  } catch (error) {
    ending = endingAfter(error, deadline, options.signal);
    store.log.warn(error, 'stopped');
  }
  const result = await conclude(store, ending, bench?.source);
  bench?.announce();
  await provider?.close?.(result.outcome);
  return result;
}
