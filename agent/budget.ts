import type { Usage } from '../report/run-schema.ts';
import type { Budget } from '../report/task-schema.ts';
import { NO_USAGE, TOKENS_PER_PRICE } from './providers/cost.ts';
import type { Provider } from './providers/provider.ts';

/** A reply shorter than this could not hold a useful step, so it is not worth paying for the request. */
const SHORTEST_REPLY = 512;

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
  // Dollars set no limit to a model whose price is unknown.
  const { price = NO_USAGE } = provider;
  const left = (budget.dollars - (spent.dollars ?? 0)) * TOKENS_PER_PRICE;
  const afterRequest = left - inputTokens * Math.max(price.input, price.cacheWrite);
  const byDollars = price.output > 0 ? afterRequest / price.output : Number.POSITIVE_INFINITY;
  if (afterRequest < 0 || byDollars < SHORTEST_REPLY)
    return { exhausted: `the budget of ${budget.dollars} dollars cannot cover another turn` };
  return { maxOutputTokens: Math.floor(Math.min(provider.maxOutputTokens, byTokens, byDollars)) };
}
