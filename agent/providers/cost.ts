import type { TokenUsage } from '../../report/run-schema.ts';
import type { Price } from '../../report/task-schema.ts';
import { sumOf } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { estimateTokens } from '../../tools/base/text.ts';
import type { ChatMessage, ModelRequest, Turn } from './provider.ts';

export const TOKENS_PER_PRICE = 1_000_000;
export const TOKEN_KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

export const NO_USAGE: TokenUsage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Dollars, or null when the price is not known. */
export function costOf(usage: TokenUsage, price: Price | undefined): number | null {
  return price ? sumOf(TOKEN_KINDS, (kind) => usage[kind] * price[kind]) / TOKENS_PER_PRICE : null;
}

/** The whole size of a request, cached or not. */
export function promptTokens(usage: TokenUsage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

/** Reads `input,output[,cacheRead[,cacheWrite]]`, in dollars per million tokens. A cache rate left out is the input's. */
export function parsePrice(text: string): Price {
  const parts = text.split(',').map((part) => part.trim());
  const [input, output, cacheRead, cacheWrite] = parts.map(Number);
  if (input === undefined || output === undefined || parts.length > 4 || !parts.every((p) => /^\d*\.?\d+$/.test(p))) {
    throw new InputError(`"${text}" is not a price. Give dollars per million tokens as input,output, such as 3,15`);
  }
  return { input, output, cacheRead: cacheRead ?? input, cacheWrite: cacheWrite ?? input };
}

type Said = Pick<Turn, 'text'> & { calls: { name: string; input?: unknown }[] };

function replyText({ text, calls }: Said): string {
  return text + calls.map(({ name, input }) => name + JSON.stringify(input ?? {})).join('');
}

function messageText(message: ChatMessage): string {
  if (message.role === 'user') return message.text;
  return message.role === 'tool' ? message.results.map(({ text }) => text).join('') : replyText(message.turn);
}

export function estimatePrompt({ system, tools, messages }: ModelRequest): number {
  return estimateTokens(system + JSON.stringify(tools) + messages.map(messageText).join(''));
}

/** Usage by the length of the text, for a provider that counts no tokens. */
export function estimateUsage(request: ModelRequest, reply: Said): TokenUsage {
  return { ...NO_USAGE, input: estimatePrompt(request), output: estimateTokens(replyText(reply)), estimated: true };
}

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
