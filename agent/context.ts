import { prompt } from './prompts.ts';
import { estimatePrompt, promptTokens } from './providers/cost.ts';
import type { ChatMessage, ModelRequest, ToolCall, ToolResult } from './providers/provider.ts';
import { entriesOf, type JournalEntry, lastOf, since } from './store/journal.ts';

/** The conversation since the context last began. */
export function messagesOf(entries: readonly JournalEntry[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  let results: ToolResult[] = [];
  for (const entry of entries.slice(entries.findLastIndex(({ type }) => type === 'context'))) {
    if (entry.type === 'context' || entry.type === 'hint') messages.push({ role: 'user', text: entry.text });
    if (entry.type === 'result') results.push(entry.result);
    if (entry.type !== 'turn') continue;
    const { turn } = entry;
    // Results follow their turn at once, even when a hint was journalled between them.
    results = [];
    messages.push({ role: 'assistant', turn });
    if (turn.calls.length > 0) messages.push({ role: 'tool', results });
    if (turn.stop === 'cut')
      messages.push({ role: 'user', text: prompt('cut', { tokens: String(turn.usage.output) }) });
    else if (turn.calls.length === 0) messages.push({ role: 'user', text: prompt('nudge') });
  }
  return messages;
}

/** The first call of the last turn that has no result yet. */
export function pendingCall(entries: readonly JournalEntry[]): ToolCall | undefined {
  const answered = entriesOf(
    since(entries, ({ type }) => type === 'turn'),
    'result',
  ).length;
  return lastOf(entries, 'turn')?.turn.calls[answered];
}

/** The size of a request: what the service counted for the last one, plus an estimate for what came after it. */
export function sizeOf(request: ModelRequest): number {
  const estimate = estimatePrompt(request);
  const index = request.messages.findLastIndex(({ role }) => role === 'assistant');
  const last = request.messages[index];
  if (last?.role !== 'assistant' || last.turn.usage.estimated) return estimate;
  const added = estimatePrompt({ ...request, system: '', tools: [], messages: request.messages.slice(index + 1) });
  return Math.max(estimate, promptTokens(last.turn.usage) + last.turn.usage.output + added);
}
