import { type Command, Option } from 'commander';
import { parseUntil } from '../agent/batch/deadline.ts';
import { parsePrice } from '../agent/providers/cost.ts';
import { EFFORTS } from '../report/efforts.ts';
import type { Budget, ModelOptions } from '../report/task-schema.ts';
import { positiveNumber, positiveWholeNumber } from './flags.ts';

export interface ModelFlags extends ModelOptions {
  model?: string;
}

export interface BudgetFlags {
  maxDollars?: number;
  maxTokens?: number;
  maxTurns?: number;
  maxMinutes?: number;
  until?: number;
}

/** Adds the flags that say more about a model than its name. */
export function withModelOptions(command: Command): Command {
  return command
    .option('--base-url <url>', 'a compatible server, such as http://localhost:11434/v1')
    .addOption(new Option('--effort <level>', 'how hard the model reasons').choices(EFFORTS))
    .option('--context-tokens <n>', "the size of the model's context", positiveWholeNumber)
    .option('--price <in,out>', 'dollars per million tokens, for a model whose price is not known', parsePrice);
}

export function withModelFlags(command: Command): Command {
  return withModelOptions(command.option('--model <model>', 'anthropic/<id>, openai/<id>, manual or replay/<file>'));
}

export function withBudgetFlags(command: Command): Command {
  return command
    .option('--max-dollars <n>', 'the most that a run may cost (25 unless set)', positiveNumber)
    .option('--max-tokens <n>', 'the most tokens, cached ones included (20,000,000 unless set)', positiveNumber)
    .option('--max-turns <n>', 'the most calls of the model (150 unless set)', positiveWholeNumber)
    .option('--max-minutes <n>', 'the most time (120 unless set)', positiveNumber)
    .option('--until <time>', 'stop by this time, such as 07:00', (text) => parseUntil(text));
}

/** Drops the keys that were not given, so that they do not hide defaults when spread over them. */
function given<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

export function budgetOf(flags: BudgetFlags): Partial<Budget> {
  return given({
    dollars: flags.maxDollars,
    tokens: flags.maxTokens,
    turns: flags.maxTurns,
    minutes: flags.maxMinutes,
  });
}

export function settingsOf({ model, baseUrl, effort, contextTokens, price }: ModelFlags): ModelFlags {
  return given({ model, baseUrl, effort, contextTokens, price });
}

/** Aborts at the first Ctrl-C or SIGTERM, so that the work can end in order. A second one ends the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.once(name, () => controller.abort(new Error('it was interrupted')));
  }
  return controller.signal;
}
