import type { Effort } from '../../report/efforts.ts';
import { messageOf } from '../../tools/base/errors.ts';
import type { Provider, ProviderOptions, ToolCall, Turn } from './provider.ts';

export const DEFAULT_EFFORT: Effort = 'high';

/** Leaves room for a long spec after the model's reasoning. */
const MAX_OUTPUT_TOKENS = 32_000;
/** A reply may take up to this share of a small context. */
const OUTPUT_SHARE = 1 / 4;

export function limitsOf(options: ProviderOptions, defaultContext: number): Omit<Provider, 'complete'> {
  const contextTokens = options.contextTokens ?? defaultContext;
  const maxOutputTokens = Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens * OUTPUT_SHARE));
  return { price: options.price, contextTokens, maxOutputTokens };
}

/** An id for a call that came without one. It is the same when the turn is asked for again. */
export function callId(turn: number, index: number): string {
  return `call_${turn}_${index + 1}`;
}

/** Parses strictly: the SDKs' own helpers make a partial object of JSON that was cut off. */
export function parseCall(id: string, name: string, json: string): ToolCall {
  try {
    const input: unknown = JSON.parse(json.trim() || '{}');
    if (typeof input === 'object' && input !== null && !Array.isArray(input)) return { id, name, input };
    return { id, name, input: {}, malformed: 'The arguments must be a JSON object.' };
  } catch (error) {
    return { id, name, input: {}, malformed: `The arguments are not JSON: ${messageOf(error)}` };
  }
}

/** A reply that ended early keeps its text alone: its calls may be incomplete, and must be neither run nor resent. */
export function toTurn(reply: Omit<Turn, 'stop'>, early?: 'cut' | 'refusal' | 'context'): Turn {
  if (early) return { text: reply.text, calls: [], stop: early, usage: reply.usage };
  return { ...reply, stop: reply.calls.length > 0 ? 'tools' : 'end' };
}

/** The reply as `origin` gave it, or nothing when the run began with another model or the reply ended early. */
export function rawBody<Body>(turn: Turn, origin: string): Body | undefined {
  return turn.raw?.origin === origin ? (turn.raw.body as Body) : undefined;
}

/** The services refuse an empty message, and a reply that was all reasoning leaves one. */
export function spokenText({ text, calls }: Turn): string {
  return text.trim() || (calls.length > 0 ? '' : '(no reply)');
}
