import type { RunEnding } from '../report/run-schema.ts';
import { briefing } from './briefing.ts';
import { allowance } from './budget.ts';
import { callTool, toolDefinitions } from './calls/toolbox.ts';
import { messagesOf, pendingCall, sizeOf } from './context.ts';
import { modellingGuide } from './prompts.ts';
import { costOf } from './providers/cost.ts';
import type { ModelRequest, Provider } from './providers/provider.ts';
import { stallOf } from './stall.ts';
import { entriesOf, lastOf, since, splitAtPendingCall, usageOf } from './store/journal.ts';
import type { Workbench } from './workbench.ts';

/** The share of the context at which it is rebuilt. The rest is room for a reply and for errors of estimate. */
const FULL = 0.75;
/** The share of the context that its first message may take. */
const BRIEFING_SHARE = 0.3;

/** Lets the model work until the gate accepts its spec, or something stops it. Each step is read from the journal. */
export async function loop(
  bench: Workbench,
  provider: Provider,
  signal: AbortSignal,
  checkpoint?: () => Promise<void>,
): Promise<RunEnding> {
  const { store } = bench;
  const { entries, task } = store;
  const system = bench.role?.guide ?? modellingGuide();
  const tools = toolDefinitions(bench.role?.tools);
  const freshContext = async (why: 'start' | 'full' | 'stall', reason?: string) => {
    const text = await briefing(bench, provider.contextTokens * BRIEFING_SHARE, reason);
    store.append({ type: 'context', text, why });
  };

  if (!lastOf(entries, 'context')) await freshContext('start');
  for (;;) {
    signal.throwIfAborted();
    const call = pendingCall(entries);
    if (lastOf(entries, 'verdict')?.final) {
      // A kill can come between the verdict and the answer. The gate is not asked again, since it might differ.
      if (call && lastOf(splitAtPendingCall(entries).pending, 'verdict')) {
        const result = { callId: call.id, text: 'The gate accepts the spec.', isError: false };
        store.append({ type: 'result', tool: call.name, result, ms: 0 });
      }
      return { stop: 'verdict', reason: 'the gate accepted the spec' };
    }

    if (call) {
      await callTool(bench, call);
      continue;
    }

    const inContext = entriesOf(
      since(entries, ({ type }) => type === 'context'),
      'turn',
    );
    const last = inContext.at(-1)?.turn;
    const stall = stallOf(entries, task.stallTurns);
    if (stall?.again) return { stop: 'stall', reason: stall.reason };
    if (stall || last?.stop === 'refusal') {
      await freshContext('stall', stall?.reason ?? 'it ended in a refusal');
      continue;
    }

    const spent = usageOf(entries);
    const request: ModelRequest = {
      turn: spent.turns + 1,
      system,
      tools,
      messages: messagesOf(entries),
      maxOutputTokens: 0,
    };
    const size = sizeOf(request);
    if (last && (last.stop === 'context' || size > provider.contextTokens * FULL)) {
      await freshContext('full', 'it was full');
      continue;
    }

    const allowed = allowance(task.budget, spent, provider, size);
    if ('exhausted' in allowed) return { stop: 'budget', reason: allowed.exhausted };
    if (size > provider.contextTokens * FULL) return tooSmall(size, provider);
    request.maxOutputTokens = allowed.maxOutputTokens;

    bench.announce();
    await checkpoint?.();
    const turn = await provider.complete(request, { signal, progress: bench.options.progress });
    if (turn.stop === 'exhausted') return { stop: 'recording', reason: 'the recording has no more turns' };
    store.append({ type: 'turn', turn, dollars: costOf(turn.usage, provider.price) });
    await checkpoint?.();
    if (turn.stop === 'refusal')
      return { stop: 'refusal', reason: `the model refused: ${turn.text || 'no reason given'}` };
    if (turn.stop === 'context' && !last) return tooSmall(size, provider, turn.text);
  }
}

function tooSmall(size: number, provider: Provider, advice = ''): RunEnding {
  const reason = `the first request, of about ${size} tokens, leaves no room in the model's context (taken to be ${provider.contextTokens}; see --context-tokens). ${advice}`;
  return { stop: 'context', reason: reason.trim() };
}
