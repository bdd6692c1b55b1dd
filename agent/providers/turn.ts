import { EFFORTS, type Effort } from '../../report/model-choices.ts';
import { messageOf } from '../../tools/base/errors.ts';
import type { ModelRequest, Provider, ProviderOptions, ToolCall, Turn } from './provider.ts';

const DEFAULT_EFFORT: Effort = 'high';

/** The most that today's models write. A service whose model writes less says so, and service.ts then asks for that. */
const MAX_OUTPUT_TOKENS = 128_000;
/** A reply may take up to this share of a small context. */
const OUTPUT_SHARE = 2 / 3;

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

/** A refused reply keeps its text alone, and so does one that was cut before any call was complete. */
export function toTurn(reply: Omit<Turn, 'stop'>, early?: 'cut' | 'refusal' | 'context'): Turn {
  if (early === 'cut' && reply.calls.length > 0) return { ...reply, stop: early };
  if (early) return { text: reply.text, calls: [], stop: early, usage: reply.usage };
  return { ...reply, stop: reply.calls.length > 0 ? 'tools' : 'end' };
}

/** A cut reply's parts, up to its last call but one. The cut may have fallen in the last, though that parses. */
export const beforeLastCall = <Part>(parts: Part[], isCall: (part: Part) => boolean) =>
  parts.slice(0, parts.slice(0, Math.max(0, parts.findLastIndex(isCall))).findLastIndex(isCall) + 1);

/** One level lower for each reply in the context that was cut with nothing to show, as the same would be cut again. */
export function effortFor({ messages }: ModelRequest, effort: Effort = DEFAULT_EFFORT): Effort {
  const cuts = messages.filter((message) => message.role === 'assistant' && isWasted(message.turn)).length;
  return EFFORTS[EFFORTS.indexOf(effort) - cuts] ?? EFFORTS[0];
}

export const isWasted = ({ stop, calls }: Turn) => stop === 'cut' && calls.length === 0;

/** The reply as `origin` gave it, or nothing when the run began with another model or the reply ended early. */
export function rawBody<Body>(turn: Turn, origin: string): Body | undefined {
  return turn.raw?.origin === origin ? (turn.raw.body as Body) : undefined;
}

/** The services refuse an empty message, and a reply that was all reasoning leaves one. */
export function spokenText({ text, calls }: Turn): string {
  return text.trim() || (calls.length > 0 ? '' : '(no reply)');
}
