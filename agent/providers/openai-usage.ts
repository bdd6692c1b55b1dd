import type { TokenUsage } from '../../report/run-schema.ts';

/** OpenAI counts cached tokens as part of the input, where a TokenUsage keeps them apart. */
export function splitUsage(
  input = 0,
  output = 0,
  details?: { cached_tokens?: number; cache_write_tokens?: number },
): TokenUsage {
  const cacheRead = details?.cached_tokens ?? 0;
  const cacheWrite = details?.cache_write_tokens ?? 0;
  return { input: Math.max(0, input - cacheRead - cacheWrite), output, cacheRead, cacheWrite };
}
