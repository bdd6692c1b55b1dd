import { createRequire } from 'node:module';
import type * as Catalogue from '@pydantic/genai-prices';
import type { ModelOptions } from '../../report/task-schema.ts';

/** Larger contexts cost more with every call, so one is used only when the user asks for it. */
const DEFAULT_CONTEXT_TOKENS = 200_000;

/**
 * What the bundled catalogue knows of a hosted model. Where the rate rises with the size of the request, the price is
 * the highest that the context can reach, so a budget is never passed through it.
 * The context is the user's choice, or else the default as far as the model allows.
 */
export function catalogued(
  service: string,
  id: string,
  chosenContext?: number,
): Pick<ModelOptions, 'contextTokens' | 'price'> {
  // Required on use: the catalogue is large, and most commands need no price.
  const { calcPrice }: typeof Catalogue = createRequire(import.meta.url)('@pydantic/genai-prices');
  const found = calcPrice({}, id, { providerId: service });
  const contextTokens = chosenContext ?? Math.min(DEFAULT_CONTEXT_TOKENS, found?.model.context_window ?? Infinity);
  const rate = (name: string) => {
    const rates = found?.model_price[`${name}_mtok`];
    if (typeof rates !== 'object') return rates;
    return Math.max(rates.base, ...rates.tiers.filter(({ start }) => start < contextTokens).map(({ price }) => price));
  };
  const [input, output] = [rate('input'), rate('output')];
  if (!input || !output) return { contextTokens };
  const price = { input, output, cacheRead: rate('cache_read') ?? input, cacheWrite: rate('cache_write') ?? input };
  return { contextTokens, price };
}
