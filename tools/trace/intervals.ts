import { type Json, valueAt } from './json.ts';
import { compareDigits, digitsOf } from './rank.ts';

/** When an event may have taken effect, as indexes into its trace. */
export interface Interval {
  /** The first event that it may come before. */
  opens: number;
  /** The event of its own thread that it must come after. */
  follows?: number;
}

interface Stamps {
  since?: string;
  seq?: string;
  thread?: Json;
  process?: Json;
}

function stampsOf(value: Json): Stamps {
  const [since, seq, thread, process] = ['since', 'seq', 'thread', 'process'].map((name) => valueAt(value, [name]));
  return { since: digitsOf(since ?? null), seq: digitsOf(seq ?? null), thread, process };
}

/**
 * Whether the stamps of all processes can be compared, as a tracer's or a shared clock's can. Where each process counts
 * for itself, `seq` falls somewhere along the lines, or it repeats and every process begins at 0 or 1.
 */
function onOneScale(all: Stamps[]): boolean {
  const stamped = all.filter(({ seq }) => seq !== undefined);
  const firsts = new Map(stamped.toReversed().map(({ process, since, seq }) => [process, Number(since ?? seq)]));
  const areCounters = [...firsts.values()].every((first) => first <= 1);
  const rises = stamped.slice(1).map(({ seq = '' }, index) => compareDigits(seq, stamped[index]?.seq ?? ''));
  return firsts.size < 2 || rises.every((rise) => rise > 0 || (rise === 0 && !areCounters));
}

/**
 * An event with `since` may come before any event that was written after that moment, except its thread's. With
 * `ownScales`, nothing says which events of other processes those are, so all since its process's last count.
 */
export function intervalsOf(
  events: Json[],
  takesPart: (event: Json) => boolean,
): { intervals: Map<number, Interval>; ownScales: boolean } {
  const intervals = new Map<number, Interval>();
  if (!events.some((event) => valueAt(event, ['since']) !== undefined)) return { intervals, ownScales: false };
  const all = events.map(stampsOf);
  const comparable = onOneScale(all);
  const lastOfThread = new Map<string, number>();
  for (const [index, { since, seq, thread, process }] of all.entries()) {
    if (thread === undefined || !takesPart(events[index] ?? null)) continue;
    const follows = lastOfThread.get(`${process} ${thread}`);
    lastOfThread.set(`${process} ${thread}`, index);
    if (since === undefined || seq === undefined) continue;
    const earliest = follows === undefined ? 0 : (intervals.get(follows)?.opens ?? follows + 1);
    const overlaps = (other: Stamps = {}) =>
      (other.process !== process && (!comparable || other.seq === undefined)) ||
      (other.seq !== undefined && compareDigits(other.seq, since) > 0);
    let opens = index;
    while (opens > earliest && overlaps(all[opens - 1])) opens--;
    if (opens < index) intervals.set(index, { opens, follows });
  }
  return { intervals, ownScales: !comparable && intervals.size > 0 };
}
