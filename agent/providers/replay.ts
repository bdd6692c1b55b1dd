import { z } from 'zod';
import { InputError, messageOf } from '../../tools/base/errors.ts';
import { readText } from '../../tools/base/files.ts';
import { estimateUsage, NO_USAGE } from './cost.ts';
import type { Provider, ProviderOptions, Turn } from './provider.ts';
import { callId, limitsOf, toTurn } from './turn.ts';

const count = z.number().int().nonnegative().default(0);
const countsSchema = z.strictObject({ input: count, output: count, cacheRead: count, cacheWrite: count });

/** One line of a recording. It holds the model's side alone, so a replay runs every tool again. */
const recordedTurnSchema = z.strictObject({
  text: z.string().default(''),
  calls: z
    .array(z.strictObject({ name: z.string(), input: z.unknown().default({}), malformed: z.string().optional() }))
    .default([]),
  /** Given only where the calls do not imply it. */
  stop: z.enum(['cut', 'refusal', 'context']).optional(),
  usage: countsSchema.extend({ estimated: z.boolean().optional() }).optional(),
});
type RecordedTurn = z.output<typeof recordedTurnSchema>;

export function toRecording(turns: readonly Turn[]): string {
  const lines = turns.map(({ text, calls, stop, usage }) => {
    const early = recordedTurnSchema.shape.stop.safeParse(stop).data;
    return `${JSON.stringify({ text, calls: calls.map(({ id: _, ...call }) => call), stop: early, usage })}\n`;
  });
  return lines.join('');
}

export async function readRecording(path: string): Promise<RecordedTurn[]> {
  const lines = (await readText(path)).split('\n');
  const turns = lines.flatMap((line, index) => (line.trim() ? [parseTurn(line, `${path}:${index + 1}`)] : []));
  if (turns.length === 0) throw new InputError(`${path} holds no turns`);
  return turns;
}

function parseTurn(line: string, place: string): RecordedTurn {
  try {
    return recordedTurnSchema.parse(JSON.parse(line));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new InputError(`${place} is not a recorded turn (one JSON object a line, with text and calls): ${cause}`);
  }
}

/** Wide enough for a recording of any model, so that a replay starts no fresh context that the original did not. */
const CONTEXT_TOKENS = 1_000_000;

/** Answers turn N with the Nth turn of a recording, whatever was asked. */
export async function open(file: string, options: ProviderOptions): Promise<Provider> {
  const turns = await readRecording(file);
  return {
    ...limitsOf(options, CONTEXT_TOKENS),
    async complete(request, { signal }) {
      signal.throwIfAborted();
      const turn = turns[request.turn - 1];
      if (!turn) return { text: '', calls: [], stop: 'exhausted', usage: NO_USAGE };
      const calls = turn.calls.map((call, index) => ({ id: callId(request.turn, index), ...call }));
      return toTurn({ text: turn.text, calls, usage: turn.usage ?? estimateUsage(request, turn) }, turn.stop);
    },
  };
}
