import type { TokenUsage, Usage } from '../report/run-schema.ts';
import type { Budget } from '../report/task-schema.ts';
import { MAX_TIMER_MS } from '../tools/base/machine.ts';
import { costOf, NO_USAGE, promptTokens } from './providers/cost.ts';
import type { Provider } from './providers/provider.ts';

/** A reply shorter than this could not hold a useful step, so it is not worth paying for the request. */
const SHORTEST_REPLY = 512;

export function tokensOf(usage: TokenUsage): number {
  return promptTokens(usage) + usage.output;
}

/** The longest reply that the budget can pay for even if nothing is cached, or else the budget that is spent. */
export function allowance(
  budget: Budget,
  spent: Pick<Usage, 'turns' | 'tokens' | 'dollars'>,
  provider: Provider,
  inputTokens: number,
): { maxOutputTokens: number } | { exhausted: string } {
  if (spent.turns >= budget.turns) return { exhausted: `the budget of ${budget.turns} turns is spent` };
  const byTokens = budget.tokens - spent.tokens - inputTokens;
  if (byTokens < SHORTEST_REPLY)
    return { exhausted: `the budget of ${budget.tokens} tokens cannot cover another turn` };
  let byDollars = Number.POSITIVE_INFINITY;
  if (provider.price) {
    const { price } = provider;
    const request = costOf(
      { ...NO_USAGE, [price.cacheWrite > price.input ? 'cacheWrite' : 'input']: inputTokens },
      price,
    );
    const left = budget.dollars - (spent.dollars ?? 0) - request;
    byDollars = left < 0 ? 0 : left / costOf({ ...NO_USAGE, output: 1 }, price);
  }
  if (byDollars < SHORTEST_REPLY)
    return { exhausted: `the budget of ${budget.dollars} dollars cannot cover another turn` };
  return { maxOutputTokens: Math.floor(Math.min(provider.maxOutputTokens, byTokens, byDollars)) };
}

export function deadlineIn(ms: number): AbortSignal {
  return ms > 0 ? AbortSignal.timeout(Math.ceil(Math.min(ms, MAX_TIMER_MS))) : AbortSignal.abort();
}
