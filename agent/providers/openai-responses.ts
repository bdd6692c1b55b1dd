import OpenAI from 'openai';
import type { Responses } from 'openai/resources/responses/responses';
import type { Effort } from '../../report/model-choices.ts';
import { sha256 } from '../../tools/base/files.ts';
import { splitUsage } from './cost.ts';
import { StreamError } from './failures.ts';
import type { ChatMessage, ModelRequest, Provider, ProviderOptions, Turn } from './provider.ts';
import { keyed, serviceProvider } from './service.ts';
import { beforeLastCall, effortFor, parseCall, rawBody, spokenText, toTurn } from './turn.ts';

const REASONING_MODEL = /^(gpt-([5-9]|\d\d)|o\d)(?!.*chat)/;

/** OpenAI's own service or Azure's, through the Responses API. Nothing is stored there: each request has the whole context. */
export function open(model: string, options: ProviderOptions): Promise<Provider> {
  const origin = `openai-responses/${model}`;
  const prompt_cache_key = sha256(options.folder);
  let reasons = options.effort !== undefined || REASONING_MODEL.test(model);
  async function send(client: OpenAI, request: ModelRequest, signal: AbortSignal): Promise<Turn> {
    const reasoning = reasons ? reasoningOf(effortFor(request, options.effort)) : {};
    const body = { model, prompt_cache_key, ...paramsOf(request, origin), ...reasoning };
    const events = await client.responses.create({ ...body, store: false, stream: true }, { signal });
    const response = await finalResponse(events);
    const turn = turnOf(response, request, origin);
    // A deployment's name need not show that its model reasons. Reasoning that came as a mere id cannot be sent back.
    if (!response.output.some((item) => item.type === 'reasoning' && !item.encrypted_content && !item.content?.length))
      return turn;
    reasons = true;
    return { ...turn, raw: undefined };
  }
  return serviceProvider(options, keyed('OPENAI_API_KEY', OpenAI), send);
}

function reasoningOf(effort: Effort): Partial<Responses.ResponseCreateParams> {
  return { reasoning: { effort }, include: ['reasoning.encrypted_content'] };
}

function paramsOf(request: ModelRequest, origin: string): Responses.ResponseCreateParams {
  return {
    instructions: request.system || undefined,
    max_output_tokens: request.maxOutputTokens,
    input: request.messages.flatMap((message) => itemsOf(message, origin)),
    // Strict mode would make every optional argument required.
    tools: request.tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      name,
      description,
      parameters: inputSchema,
      strict: false,
    })),
  };
}

function itemsOf(message: ChatMessage, origin: string): Responses.ResponseInputItem[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (message.role === 'assistant') return rawBody(message.turn, origin) ?? rebuiltItems(message.turn);
  return message.results.map(({ callId, text }) => ({ type: 'function_call_output', call_id: callId, output: text }));
}

function rebuiltItems(turn: Turn): Responses.ResponseInputItem[] {
  const content = spokenText(turn);
  const calls = turn.calls.map(({ id, name, input }) => ({
    type: 'function_call' as const,
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
  return content ? [{ type: 'message', role: 'assistant', content }, ...calls] : calls;
}

async function finalResponse(events: AsyncIterable<Responses.ResponseStreamEvent>): Promise<Responses.Response> {
  let response: Responses.Response | undefined;
  for await (const event of events) {
    if (event.type === 'error') throw new StreamError(event);
    if ('response' in event) response = event.response;
  }
  if (response?.error) throw new StreamError(response.error);
  if (response?.status === 'completed' || response?.status === 'incomplete') return response;
  throw new Error('the stream ended before the reply did');
}

function turnOf(response: Responses.Response, request: ModelRequest, origin: string): Turn {
  const { usage: counts } = response;
  const usage = splitUsage(counts?.input_tokens, counts?.output_tokens, counts?.input_tokens_details);
  // llama.cpp calls a reply complete when it was cut at the limit.
  const cut = response.status === 'incomplete' || usage.output >= request.maxOutputTokens;
  const output = cut ? beforeLastCall(response.output, ({ type }) => type === 'function_call') : response.output;
  const parts = response.output.flatMap((item) => (item.type === 'message' ? item.content : []));
  const text = parts.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('\n');
  const calls = output.flatMap((item) =>
    item.type === 'function_call' ? parseCall(item.call_id, item.name, item.arguments) : [],
  );
  const refused =
    response.incomplete_details?.reason === 'content_filter' || parts.some(({ type }) => type === 'refusal');
  // The service refuses a reasoning item that nothing follows.
  const raw = text || calls.length > 0 ? { origin, body: output } : undefined;
  return toTurn({ text, calls, usage, raw }, refused ? 'refusal' : cut ? 'cut' : undefined);
}
