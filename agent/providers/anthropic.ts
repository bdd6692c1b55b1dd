import Anthropic from '@anthropic-ai/sdk';
import type { Effort } from '../../report/efforts.ts';
import type { TokenUsage } from '../../report/run-schema.ts';
import { NO_USAGE } from './cost.ts';
import type { ChatMessage, ModelRequest, Provider, ProviderOptions, ToolResult, Turn } from './provider.ts';
import { serviceProvider } from './service.ts';
import { DEFAULT_EFFORT, parseCall, rawBody, spokenText, toTurn } from './turn.ts';

/** Claude models before 4.6 refuse adaptive thinking. */
const OLDER_CLAUDE = /claude-(3|[a-z]+-4(-[015]|-\d{8})(\D|$))/;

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

export async function open(model: string, options: ProviderOptions): Promise<Provider> {
  const origin = `anthropic/${model}`;
  // The SDK adds the /v1 that people write for OpenAI-compatible servers.
  const baseUrl = options.baseUrl?.replace(/\/v1\/?$/, '');
  async function send(client: Anthropic, request: ModelRequest, signal: AbortSignal): Promise<Turn> {
    const body = { model, ...paramsOf(request, origin), ...thinkingOf(model, options.effort) };
    return turnOf(await collect(await client.messages.create({ ...body, stream: true }, { signal })), origin);
  }
  return serviceProvider({ ...options, baseUrl }, { keyName: 'ANTHROPIC_API_KEY', Sdk: Anthropic, send });
}

function thinkingOf(model: string, effort: Effort | undefined) {
  const thinks = effort !== undefined || (model.includes('claude') && !OLDER_CLAUDE.test(model));
  return thinks && ({ thinking: { type: 'adaptive' }, output_config: { effort: effort ?? DEFAULT_EFFORT } } as const);
}

function paramsOf(request: ModelRequest, origin: string): Omit<Anthropic.MessageCreateParams, 'model'> {
  const cache_control = { type: 'ephemeral' } as const;
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: { ...inputSchema, type: 'object' as const },
  }));
  return {
    max_tokens: request.maxOutputTokens,
    // The first mark caches the conversation so far. The second lets a fresh context reuse the tools and the prompt.
    cache_control,
    system: request.system ? [{ type: 'text', text: request.system, cache_control }] : undefined,
    tools: tools.length > 0 ? tools : undefined,
    messages: request.messages.map((message) => messageParam(message, origin)),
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

function turnOf({ blocks, json, usage, stop }: StreamedMessage, origin: string): Turn {
  if (!stop?.stop_reason) throw new Error('the stream ended before the reply did');
  const unusable = stop.stop_reason === 'schema_enforcement_failed' && {
    malformed: "The arguments did not match the tool's schema.",
  };
  const calls = blocks.flatMap((block, index) => {
    if (block.type !== 'tool_use') return [];
    const call = parseCall(block.id, block.name, json[index] ?? JSON.stringify(block.input ?? {}));
    block.input = call.input;
    return { ...call, ...unusable };
  });
  const said = blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const text = stop.stop_details?.explanation ?? said;
  // The service refuses the empty text blocks that it sometimes sends.
  const body = blocks.filter((block) => block.type !== 'text' || block.text.trim());
  const raw = said.trim() || calls.length > 0 ? { origin, body } : undefined;
  return toTurn({ text, calls, usage, raw }, EARLY_STOPS[stop.stop_reason]);
}
