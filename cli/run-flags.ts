import { Option } from '@commander-js/extra-typings';
import { parsePrice } from '../agent/providers/cost.ts';
import { parseUntil } from '../agent/time.ts';
import { APIS, EFFORTS } from '../report/model-choices.ts';
import { positiveNumber, positiveWholeNumber, toolCommand } from './flags.ts';

/** A command with the flags that say how to reach a model. */
export function serviceCommand<Usage extends string>(...args: Parameters<typeof toolCommand<Usage>>) {
  return toolCommand(...args)
    .optionsGroup('Model and budget:')
    .option('--base-url <url>', 'a compatible server, such as http://localhost:11434/v1')
    .addOption(
      new Option('--api <format>', 'for openai/<id>: responses, or chat with --base-url, unless set').choices(APIS),
    )
    .addOption(new Option('--effort <level>', 'how hard the model reasons').choices(EFFORTS));
}

/** A command that calls a model, with the flags for its budget and for all but the model's name. */
export function modelCommand<Usage extends string>(...args: Parameters<typeof toolCommand<Usage>>) {
  return serviceCommand(...args)
    .option('--context-tokens <n>', "the size of the model's context", positiveWholeNumber)
    .option('--price <in,out>', 'dollars per million tokens, for a model whose price is not known', parsePrice)
    .option('--max-dollars <n>', 'the most that a run may cost (25 unless set)', positiveNumber)
    .option('--max-tokens <n>', 'the most tokens, cached ones included (20,000,000 unless set)', positiveNumber)
    .option('--max-turns <n>', 'the most calls of the model (150 unless set)', positiveWholeNumber)
    .option('--max-minutes <n>', 'the most time (120 unless set)', positiveNumber)
    .option('--until <time>', 'stop by this time, such as 07:00', parseUntil)
    .optionsGroup('Options:');
}

type ModelFlags = ReturnType<ReturnType<typeof modelCommand<''>>['opts']>;

/** Drops the keys that were not given, so that they do not hide defaults when spread over them. */
function given<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

export function settingsOf({ baseUrl, api, effort, contextTokens, price, ...flags }: ModelFlags, model?: string) {
  const { maxDollars: dollars, maxTokens: tokens, maxTurns: turns, maxMinutes: minutes } = flags;
  return {
    ...given({ model, baseUrl, api, effort, contextTokens, price }),
    budget: given({ dollars, tokens, turns, minutes }),
  };
}

/** Aborts at the first Ctrl-C or SIGTERM, so that the work can end in order. A second one ends the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.once(name, () => controller.abort(new Error('it was interrupted')));
  }
  return controller.signal;
}
