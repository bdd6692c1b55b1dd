import { isWasted } from './providers/turn.ts';
import { entriesOf, type JournalEntry, since } from './store/journal.ts';
import { meritOf, revisionsOf } from './store/revisions.ts';

/** This many turns in a row with the very same calls on the same files, or with none, are a stall. */
const REPEATS = 4;
/** Each of these costs the longest reply there is, and a fresh context would only begin at the first again. */
const WASTED_REPLIES = 3;

/** The entries since a revision last measured better than all before it, or since the user last resumed the run. */
function sinceProgress(entries: readonly JournalEntry[]): JournalEntry[] {
  let best = 0;
  let mark = -1;
  entries.forEach((entry, index) => {
    if (entry.type === 'end') mark = index;
    if (entry.type !== 'measured') return;
    const merit = Math.max(...revisionsOf(entries.slice(0, index + 1)).map(meritOf));
    if (merit > best) [best, mark] = [merit, index];
  });
  return entries.slice(mark + 1);
}

/** Each turn's calls, with the files that they left. */
function turnsIn(entries: readonly JournalEntry[]): string[] {
  const turns: unknown[][] = [];
  for (const entry of entries) {
    if (entry.type === 'turn') turns.push(entry.turn.calls.map(({ name, input }) => [name, input]));
    if (entry.type === 'result') turns.at(-1)?.push(entry.asked);
  }
  return turns.map((turn) => JSON.stringify(turn));
}

/** Why the run is stalled, if it is, and whether a fresh context is past helping. */
export function stallOf(
  entries: readonly JournalEntry[],
  stallTurns: number,
): { reason: string; again: boolean } | undefined {
  const isRetry = (entry: JournalEntry) => entry.type === 'context' && entry.why === 'stall';
  const fruitless = sinceProgress(entries);
  const turns = turnsIn(since(fruitless, isRetry));
  const again = fruitless.some(isRetry);
  const replies = entriesOf(fruitless, 'turn').slice(-WASTED_REPLIES);
  if (replies.filter(({ turn }) => isWasted(turn)).length === WASTED_REPLIES)
    return { reason: `${WASTED_REPLIES} replies in a row were cut before any call was complete`, again: true };
  const stalled = (reason: string) => ({ reason: again ? `${reason}, even in a fresh context` : reason, again });
  const latest = turns.slice(-REPEATS);
  if (latest.length === REPEATS && new Set(latest).size === 1) {
    return stalled(`${REPEATS} turns in a row made ${latest[0] === '[]' ? 'no call' : 'the same calls'}`);
  }
  return turns.length >= stallTurns ? stalled(`${stallTurns} turns brought no better revision`) : undefined;
}
