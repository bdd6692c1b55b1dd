import Anthropic from '@anthropic-ai/sdk';
import type { Effort } from '../../report/model-choices.ts';
import type { TokenUsage } from '../../report/run-schema.ts';
import { type CacheMark, cachingOf, isClaude, withLastMarked } from './caching.ts';
import { NO_USAGE } from './cost.ts';
import type { ChatMessage, ModelRequest, Provider, ProviderOptions, ToolResult, Turn } from './provider.ts';
import { type Access, keyed, serviceProvider } from './service.ts';
import { beforeLastCall, effortFor, parseCall, rawBody, spokenText, toTurn } from './turn.ts';

/** Claude models before 4.6 refuse adaptive thinking. */
const OLDER_CLAUDE = /claude-(3|[a-z]+-4(-[015]|[-@]\d{8})(\D|$))/;

const EARLY_STOPS: Record<Anthropic.StopReason, Parameters<typeof toTurn>[1]> = {
  end_turn: undefined,
  stop_sequence: undefined,
  tool_use: undefined,
  // The paused reply goes back unchanged with the next request, which the loop first checks against the budget.
  pause_turn: undefined,
  // Its calls are answered as malformed.
  schema_enforcement_failed: undefined,
  max_tokens: 'cut',
  refusal: 'refusal',
  model_context_window_exceeded: 'context',
};

interface StreamedMessage {
  blocks: Anthropic.ContentBlock[];
  /** The arguments of each call as they came, by block. */
  json: string[];
  usage: TokenUsage;
  stop?: Anthropic.RawMessageDeltaEvent.Delta;
}

interface Client {
  baseURL: string;
  messages: Pick<Anthropic.Messages, 'create'>;
}

export function open(model: string, options: ProviderOptions): Promise<Provider> {
  // The SDK adds the /v1 that people write for OpenAI-compatible servers.
  const baseUrl = options.baseUrl?.replace(/\/v1\/?$/, '');
  const access = keyed('ANTHROPIC_API_KEY', Anthropic);
  return messagesProvider(model, { ...options, baseUrl }, access);
}

/** The Messages API, whoever serves it. */
export function messagesProvider(model: string, given: ProviderOptions, access: Access<Client>): Promise<Provider> {
  const origin = `anthropic/${model}`;
  const { mark, options } = cachingOf(model, given);
  async function send(client: Client, request: ModelRequest, signal: AbortSignal): Promise<Turn> {
    const body = {
      model,
      ...paramsOf(request, origin, mark, client instanceof Anthropic),
      ...thinkingOf(model, request, options.effort),
    };
    return turnOf(await collect(await client.messages.create({ ...body, stream: true }, { signal })), origin);
  }
  return serviceProvider(options, access, send);
}

function thinkingOf(model: string, request: ModelRequest, effort: Effort | undefined) {
  const thinks = effort !== undefined || (isClaude(model) && !OLDER_CLAUDE.test(model));
  return thinks && ({ thinking: { type: 'adaptive' }, output_config: { effort: effortFor(request, effort) } } as const);
}

function paramsOf(
  request: ModelRequest,
  origin: string,
  mark: CacheMark,
  hasTopMark: boolean,
): Omit<Anthropic.MessageCreateParams, 'model'> {
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: { ...inputSchema, type: 'object' as const },
  }));
  const messages = request.messages.map((message) => messageParam(message, origin));
  return {
    max_tokens: request.maxOutputTokens,
    // The first mark lets a fresh context reuse the tools and the prompt. The second caches the conversation so far.
    system: request.system ? [{ type: 'text', text: request.system, cache_control: mark }] : undefined,
    tools: tools.length > 0 ? tools : undefined,
    // The clouds take a mark only on a block.
    ...(hasTopMark ? { cache_control: mark, messages } : { messages: withLastMarked(messages, mark) }),
  };
}

function messageParam(message: ChatMessage, origin: string): Anthropic.MessageParam {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'user', content: message.results.map(resultBlock) };
  return { role: 'assistant', content: rawBody(message.turn, origin) ?? blocksOf(message.turn) };
}

function resultBlock({ callId, text, isError }: ToolResult): Anthropic.ToolResultBlockParam {
  return { type: 'tool_result', tool_use_id: callId, content: text || '(no output)', is_error: isError };
}

function blocksOf(turn: Turn): Anthropic.ContentBlockParam[] {
  const text = spokenText(turn);
  const calls = turn.calls.map(({ id, name, input }) => ({ type: 'tool_use' as const, id, name, input }));
  return text ? [{ type: 'text', text }, ...calls] : calls;
}

async function collect(events: AsyncIterable<Anthropic.RawMessageStreamEvent>): Promise<StreamedMessage> {
  const reply: StreamedMessage = { blocks: [], json: [], usage: NO_USAGE };
  for await (const event of events) {
    if (event.type === 'message_start') reply.usage = usageOf(event.message.usage, reply.usage);
    else if (event.type === 'content_block_start') reply.blocks[event.index] = event.content_block;
    else if (event.type === 'content_block_delta') append(reply, event);
    else if (event.type === 'message_delta') {
      reply.usage = usageOf(event.usage, reply.usage);
      reply.stop = event.delta;
    }
  }
  return reply;
}

function append({ blocks, json }: StreamedMessage, { index, delta }: Anthropic.RawContentBlockDeltaEvent): void {
  const block = blocks[index];
  if (delta.type === 'input_json_delta') json[index] = (json[index] ?? '') + delta.partial_json;
  else if (delta.type === 'text_delta' && block?.type === 'text') block.text += delta.text;
  else if (delta.type === 'thinking_delta' && block?.type === 'thinking') block.thinking += delta.thinking;
  else if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
}

/** Later counts replace earlier ones. */
function usageOf(usage: Anthropic.MessageDeltaUsage | undefined, earlier: TokenUsage): TokenUsage {
  return {
    input: usage?.input_tokens ?? earlier.input,
    output: usage?.output_tokens ?? earlier.output,
    cacheRead: usage?.cache_read_input_tokens ?? earlier.cacheRead,
    cacheWrite: usage?.cache_creation_input_tokens ?? earlier.cacheWrite,
  };
}

function turnOf({ blocks: all, json, usage, stop }: StreamedMessage, origin: string): Turn {
  if (!stop?.stop_reason) throw new Error('the stream ended before the reply did');
  const blocks = stop.stop_reason === 'max_tokens' ? beforeLastCall(all, ({ type }) => type === 'tool_use') : all;
  const unusable = stop.stop_reason === 'schema_enforcement_failed' && {
    malformed: "The arguments did not match the tool's schema.",
  };
  const calls = blocks.flatMap((block, index) => {
    if (block.type !== 'tool_use') return [];
    const call = parseCall(block.id, block.name, json[index] ?? JSON.stringify(block.input ?? {}));
    block.input = call.input;
    return { ...call, ...unusable };
  });
  const said = all.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const text = stop.stop_details?.explanation ?? said;
  // The service refuses the empty text blocks that it sometimes sends.
  const body = blocks.filter((block) => block.type !== 'text' || block.text.trim());
  const raw = said.trim() || calls.length > 0 ? { origin, body } : undefined;
  return toTurn({ text, calls, usage, raw }, EARLY_STOPS[stop.stop_reason]);
}
