import { createRequire } from 'node:module';
import type * as Catalogue from '@pydantic/genai-prices';
import type { Price } from '../../report/task-schema.ts';
import { TOKEN_KINDS } from './cost.ts';

/** Required on use: the catalogue is large, and most commands need no price. */
const catalogue = (): typeof Catalogue => createRequire(import.meta.url)('@pydantic/genai-prices');

/** The catalogue's name for the hosted service at this address. A local server or a gateway has none. */
export const serviceAt = (url: string) => catalogue().findProvider({ providerApiUrl: url })?.id;

export const windowOf = (service: string, id: string) =>
  catalogue().calcPrice({}, id, { providerId: service })?.model.context_window;

/** Where the rate rises with the size of the request, this is the highest that the context can reach. */
export function listPrice(service: string, id: string, contextTokens: number): Price | undefined {
  const found = catalogue().calcPrice({}, id, { providerId: service });
  const rate = (name: string) => {
    const rates = found?.model_price[`${name}_mtok`];
    if (typeof rates !== 'object') return rates;
    return Math.max(rates.base, ...rates.tiers.filter(({ start }) => start < contextTokens).map(({ price }) => price));
  };
  // A model that is listed with no rate is free.
  const [input = 0, output = 0] = [rate('input'), rate('output')];
  return found
    ? { input, output, cacheRead: rate('cache_read') ?? input, cacheWrite: rate('cache_write') ?? input }
    : undefined;
}

/** For each kind of token, the most that any of a service's models costs. */
export function highestPrice(service: string, contextTokens: number): Price {
  const models = catalogue().findProvider({ providerId: service })?.models ?? [];
  const prices = models.flatMap(({ id }) => listPrice(service, id, contextTokens) ?? []);
  return Object.fromEntries(
    TOKEN_KINDS.map((kind) => [kind, Math.max(0, ...prices.map((price) => price[kind]))]),
  ) as Price;
}
