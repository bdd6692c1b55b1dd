import type { Usage } from '../report/run-schema.ts';
import type { Budget, Task } from '../report/task-schema.ts';
import { rounded } from '../report/words.ts';
import { NO_USAGE, TOKENS_PER_PRICE } from './providers/cost.ts';
import type { Provider } from './providers/provider.ts';

/** A reply shorter than this could not hold a useful step, so it is not worth paying for the request. */
const SHORTEST_REPLY = 512;
/** Some servers refuse a request whose longest reply would not fit, and count its tokens otherwise than we do. */
const UNDERESTIMATE = 1.1;
/** `ofRest` leaves time for the gate before the hunt, and for checking what it finds. */
const HUNT = { ofBudget: 0.05, ofSpent: 0.25, ofRest: 0.25, leastSeconds: 1, lastResort: 0.1 };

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
    return { exhausted: rounded(`the budget of ${budget.dollars} dollars cannot cover another turn`) };
  const byContext = Math.max(SHORTEST_REPLY, provider.contextTokens - inputTokens * UNDERESTIMATE);
  return { maxOutputTokens: Math.floor(Math.min(provider.maxOutputTokens, byTokens, byDollars, byContext)) };
}

/** How long a run hunts before it ends validated. A run that was quick gets a hunt that is quick too. */
export function huntSecondsOf({ budget, huntSeconds }: Task, spentSeconds: number): number {
  const all = budget.minutes * 60;
  const wanted = huntSeconds ?? Math.min(HUNT.ofBudget * all, Math.max(HUNT.leastSeconds, HUNT.ofSpent * spentSeconds));
  return Math.max(HUNT.lastResort, Math.min(wanted, HUNT.ofRest * (all - spentSeconds)));
}
