import type { ProviderOptions } from './provider.ts';

/** Claude's hour-long cache costs this many times the input to write. */
const LONG_WRITE = 2;

export const isClaude = (model: string) => /claude|^anthropic[/.]/.test(model);

/**
 * The mark that caches a prefix, and the options with its price. The five-minute cache runs out during a gate, and one
 * such miss costs more than the longer cache does in the whole run.
 */
export function cachingOf(model: string, options: ProviderOptions) {
  if (!options.isLong || !isClaude(model)) return { mark: { type: 'ephemeral' } as const, options };
  const { price } = options;
  const dearer = price && { ...price, cacheWrite: Math.max(price.cacheWrite, LONG_WRITE * price.input) };
  return { mark: { type: 'ephemeral', ttl: '1h' } as const, options: { ...options, price: dearer } };
}
export type CacheMark = ReturnType<typeof cachingOf>['mark'];

/** A message whose last part carries the mark. */
function marked<Message extends { content?: unknown }>(message: Message, cache_control: CacheMark): Message {
  const { content } = message;
  const parts: object[] = Array.isArray(content) ? content : [{ type: 'text', text: content }];
  return { ...message, content: [...parts.slice(0, -1), { ...parts.at(-1), cache_control }] };
}

export const withLastMarked = <Message extends { content?: unknown }>(messages: Message[], mark: CacheMark) =>
  messages.map((message, index) => (index === messages.length - 1 ? marked(message, mark) : message));
