import OpenAI from 'openai';
import { type CacheMark, cachingOf, isClaude, withLastMarked } from './caching.ts';
import { splitUsage } from './cost.ts';
import type { ChatMessage, ModelRequest, Provider, ProviderOptions, Turn } from './provider.ts';
import { keyed, serviceProvider } from './service.ts';
import { callId, effortFor, parseCall, rawBody, spokenText, toTurn } from './turn.ts';

/** The fields in which compatible servers give reasoning. Some refuse a later request that leaves it out. */
const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const;
type Reasoning = Partial<Record<(typeof REASONING_FIELDS)[number], string>> & { reasoning_details?: Detail[] };

/** One block of reasoning as OpenRouter gives it, with the signature that the model behind it wants back. */
interface Detail {
  type: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string | null;
}

interface PartialCall {
  index?: number;
  id?: string;
  name: string;
  json: string;
  /** Gemini's signature of its reasoning, which must go back with the call. */
  extra_content?: unknown;
}

interface StreamedCompletion {
  text: string;
  refusal: string;
  reasoning: Reasoning;
  calls: PartialCall[];
  finish?: string;
  usage?: OpenAI.CompletionUsage;
}

/** A compatible server (llama.cpp, Ollama, vLLM, DeepSeek, Gemini, OpenRouter), through Chat Completions. */
export function open(model: string, given: ProviderOptions): Promise<Provider> {
  const origin = `openai-chat/${model}`;
  const { mark, options } = cachingOf(model, given);
  // Ollama honours only the old name of the limit, and OpenAI's reasoning models refuse it.
  let limit: 'max_tokens' | 'max_completion_tokens' = 'max_tokens';
  async function send(client: OpenAI, request: ModelRequest, signal: AbortSignal): Promise<Turn> {
    const body = {
      model,
      reasoning_effort: options.effort && effortFor(request, options.effort),
      [limit]: request.maxOutputTokens,
    };
    // Other makers' models cache by themselves, and their servers may refuse the mark.
    const params = paramsOf(request, origin, isClaude(model) ? mark : undefined);
    try {
      const chunks = await client.chat.completions.create({ ...body, ...params }, { signal });
      return turnOf(await collect(chunks), request.turn, origin);
    } catch (error) {
      const wrongName = error instanceof OpenAI.APIError && error.code === 'unsupported_parameter';
      if (!wrongName || error.param !== 'max_tokens' || limit !== 'max_tokens') throw error;
      limit = 'max_completion_tokens';
      return send(client, request, signal);
    }
  }
  return serviceProvider(options, keyed('OPENAI_API_KEY', OpenAI), send);
}

function paramsOf(
  request: ModelRequest,
  origin: string,
  mark?: CacheMark,
): Omit<OpenAI.ChatCompletionCreateParamsStreaming, 'model'> {
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: inputSchema },
  }));
  const messages = request.messages.flatMap((message) => messagesOf(message, origin));
  const system: typeof messages = request.system ? [{ role: 'system', content: request.system }] : [];
  return {
    messages: [system, messages].flatMap((prefix) => (mark ? withLastMarked(prefix, mark) : prefix)),
    tools: tools.length > 0 ? tools : undefined,
    stream: true,
    stream_options: { include_usage: true },
  };
}

function messagesOf(message: ChatMessage, origin: string): OpenAI.ChatCompletionMessageParam[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (message.role === 'assistant') return [assistantMessage(message.turn, rawBody(message.turn, origin))];
  return message.results.map(({ callId, text }) => ({ role: 'tool', tool_call_id: callId, content: text }));
}

/** What a reply held beyond its text and calls. */
interface Extras {
  reasoning: Reasoning;
  calls: Pick<PartialCall, 'extra_content'>[];
}

/** The arguments are written anew, because local servers parse the history and fail on a malformed call in it. */
function assistantMessage(turn: Turn, extras: Extras | undefined): OpenAI.ChatCompletionAssistantMessageParam {
  const calls = turn.calls.map(({ id, name, input }, index) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
    ...extras?.calls[index],
  }));
  const tool_calls = calls.length > 0 ? calls : undefined;
  return { role: 'assistant', content: spokenText(turn), tool_calls, ...extras?.reasoning };
}

async function collect(chunks: AsyncIterable<OpenAI.ChatCompletionChunk>): Promise<StreamedCompletion> {
  const reply: StreamedCompletion = { text: '', refusal: '', reasoning: {}, calls: [] };
  for await (const { choices, usage } of chunks) {
    const delta: OpenAI.ChatCompletionChunk.Choice.Delta & Reasoning = choices?.[0]?.delta ?? {};
    reply.usage = usage ?? reply.usage;
    reply.finish = choices?.[0]?.finish_reason || reply.finish;
    reply.text += delta.content ?? '';
    reply.refusal += delta.refusal ?? '';
    for (const field of REASONING_FIELDS) {
      if (delta[field]) reply.reasoning[field] = (reply.reasoning[field] ?? '') + delta[field];
    }
    for (const piece of delta.reasoning_details ?? []) addDetail(reply.reasoning, piece);
    for (const piece of delta.tool_calls ?? []) addPiece(reply.calls, piece);
  }
  return reply;
}

/** Text comes in pieces, up to its signature. An encrypted block comes whole. */
function addDetail(reasoning: Reasoning, piece: Detail): void {
  reasoning.reasoning_details ??= [];
  const last = reasoning.reasoning_details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' && 'summary';
  if (field && last?.type === piece.type && last.index === piece.index && !last.signature) {
    Object.assign(last, piece, { [field]: (last[field] ?? '') + (piece[field] ?? '') });
  } else reasoning.reasoning_details.push({ ...piece });
}

/** Some servers give every call the same index, or none, so a new id also begins a new call. */
function addPiece(
  calls: PartialCall[],
  piece: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall & Pick<PartialCall, 'extra_content'>,
): void {
  let call = calls.findLast(({ index }) => index === piece.index);
  if (!call || (piece.id && piece.id !== call.id)) {
    call = { index: piece.index, id: piece.id, name: '', json: '' };
    calls.push(call);
  }
  call.name ||= piece.function?.name ?? '';
  call.json += piece.function?.arguments ?? '';
  call.extra_content ??= piece.extra_content;
}

function turnOf(reply: StreamedCompletion, turn: number, origin: string): Turn {
  if (!reply.finish || reply.finish === 'error') throw new Error('the stream ended before the reply did');
  const complete = reply.finish === 'length' ? reply.calls.slice(0, -1) : reply.calls;
  const calls = complete.map(({ id, name, json }, index) => parseCall(id || callId(turn, index), name, json));
  const { prompt_tokens, completion_tokens, prompt_tokens_details } = reply.usage ?? {};
  const usage = splitUsage(prompt_tokens, completion_tokens, prompt_tokens_details);
  const body: Extras = {
    reasoning: reply.reasoning,
    calls: reply.calls.map(({ extra_content }) => ({ extra_content })),
  };
  const refused = reply.refusal !== '' || reply.finish === 'content_filter';
  const early = refused ? 'refusal' : reply.finish === 'length' ? 'cut' : undefined;
  return toTurn({ text: reply.refusal || reply.text, calls, usage, raw: { origin, body } }, early);
}
