import { fenced } from '../../tools/base/text.ts';
import { prompt } from '../prompts.ts';
import { END_MARKER } from './manual-reply.ts';
import type { ChatMessage, ModelRequest, ToolDefinition } from './provider.ts';

/**
 * A request as a page. `follows` says that the reader has seen the request before it, and so needs only what is new
 * in this context.
 */
export function renderRequest(request: ModelRequest, replyPath: string, follows: boolean): string {
  const lastReply = request.messages.findLastIndex(({ role }) => role === 'assistant');
  const start = follows ? lastReply + 1 : 0;
  const messages = request.messages.flatMap((message, index) =>
    index < start ? [] : renderMessage(message, request.messages[index - 1]),
  );
  const sections = [
    `# Request ${request.turn}`,
    ...(start === 0 ? opening(request) : []),
    ...messages,
    '# Your reply',
    `Write your reply to ${replyPath}, with \`${END_MARKER}\` as its last line.`,
  ];
  return `${sections.join('\n\n')}\n`;
}

function opening({ system, tools }: ModelRequest): string[] {
  return [
    'This request begins a new context and stands alone. Those that follow in it hold only what is new. When the work is over, no request follows, and the file `done` beside this one holds the outcome.',
    ...(system ? ['# System prompt', system] : []),
    ...(tools.length > 0 ? ['# Tools', ...tools.map(renderTool)] : []),
    '# How to reply',
    tools.length > 0 ? prompt('manual-reply') : 'There are no tools. Reply in plain text.',
  ];
}

function renderTool({ name, description, inputSchema }: ToolDefinition): string {
  return `## ${name}\n\n${description}\n\nArguments: ${JSON.stringify(inputSchema)}`;
}

function renderMessage(message: ChatMessage, previous: ChatMessage | undefined): string[] {
  if (message.role === 'user') return ['# Message', message.text];
  if (message.role === 'assistant') {
    const calls = message.turn.calls.map(({ name, input }) => `${name} ${JSON.stringify(input)}`);
    return ['# Your earlier reply', fenced([message.turn.text, ...calls].join('\n').trim())];
  }
  const calls = previous?.role === 'assistant' ? previous.turn.calls : [];
  return message.results.flatMap(({ callId, text, isError }, index) => [
    `# ${isError ? 'Error from' : 'Result of'} call ${index + 1}: ${calls.find(({ id }) => id === callId)?.name ?? callId}`,
    fenced(text),
  ]);
}
