import { z } from 'zod';
import { InputError, messageOf } from '../../tools/base/errors.ts';
import { readText } from '../../tools/base/files.ts';
import type { Turn } from './provider.ts';

const count = z.number().int().nonnegative().default(0);

/** One line of a recording. It holds the model's side alone, so a replay runs every tool again. */
const recordedTurnSchema = z.strictObject({
  text: z.string().default(''),
  calls: z
    .array(z.strictObject({ name: z.string(), input: z.unknown().default({}), malformed: z.string().optional() }))
    .default([]),
  /** Given only where the calls do not imply it. */
  stop: z.enum(['cut', 'refusal', 'context']).optional(),
  usage: z
    .strictObject({
      input: count,
      output: count,
      cacheRead: count,
      cacheWrite: count,
      estimated: z.boolean().optional(),
    })
    .optional(),
});
export type RecordedTurn = z.output<typeof recordedTurnSchema>;

export function toRecording(turns: readonly Turn[]): string {
  return turns
    .flatMap(({ text, calls, stop, usage }): RecordedTurn[] =>
      stop === 'exhausted'
        ? []
        : [
            {
              text,
              calls: calls.map(({ name, input, malformed }) => ({ name, input, malformed })),
              stop: stop === 'tools' || stop === 'end' ? undefined : stop,
              usage,
            },
          ],
    )
    .map((turn) => `${JSON.stringify(turn)}\n`)
    .join('');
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
