/** Turns placed probes into the records that each function logs, and says what each record means. */
import { unique, uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { Emit, ProbedFunction, ProbeLanguage } from '../languages/language.ts';
import { oneLine } from '../languages/snippet.ts';
import type { Side } from '../languages/wraps.ts';
import { type FieldCode, leavesOf, type Probe } from '../probes-schema.ts';
import type { Placed } from './place.ts';

export interface Meaning extends Pick<ProbeLanguage, 'decode'> {
  /**
   * - `enter` and `leave` bracket a call, and `release` marks each time that it gives up its lock.
   * - `suspend` and `resume` mark where a call gives up its thread and gets one again.
   * - `entry` holds an exit probe's `entry` fields, and `fire` all of a probe's other values.
   * - `locked` holds what an exit probe read under the lock, and fixes its place in the trace. `late` completes it
   *   with what is known only on the way out.
   */
  role: 'enter' | 'leave' | 'suspend' | 'resume' | 'release' | 'entry' | 'fire' | 'locked' | 'late';
  probe: Probe;
  /** Names the function, the same for all its records. */
  call: string;
  /** The events that a call of the function can write. */
  events: string[];
  /** The dotted name of each value. */
  names: string[];
  /** For `locked`: it is no event without its `late`. */
  awaitsLate?: boolean;
}

const TAG_LENGTH = 10;
/** The name of the value that tells a call from others of its function. No field can have it. */
export const CALL_ID = '$call';

export const probesFor = (event: string, kind: Probe['kind'], all: readonly Probe[]) =>
  all.filter((probe) => probe.kind === kind && probe.event === event);
export const listsOf = (event: string, all: readonly Probe[]) =>
  unique(probesFor(event, 'collect', all).flatMap(({ fields }) => Object.keys(fields)));

const writesLater = ({ kind, at }: Probe) => kind === 'event' && at !== 'entry';

/** An interval must open before the thread waits for the lock. */
export function readsUnderLock({ probe, lock }: Placed): boolean {
  return lock !== undefined && (probe.at === 'exit' || (lock.always && probe.kind !== 'opens'));
}

/** Whether the records of each call must be told from those of other calls, and so be put between `enter` and `leave`. */
function needsBrackets({ probe, target, lock }: Placed, all: readonly Probe[]): boolean {
  const overlaps = target.suspends || target.body?.text.includes(`${lastName(target.name)}(`);
  if ((overlaps && probesFor(probe.event, 'opens', all).length > 0) || (lock && probe.at === 'exit')) return true;
  return writesLater(probe) && Object.keys(probe.entry).length + listsOf(probe.event, all).length > 0;
}

/** The records of one function, whose meanings it adds to `meanings`. `inAnyReading` has `placed` and their like. */
export function probeFunction(
  placed: [Placed, ...Placed[]],
  inAnyReading: Placed[],
  language: ProbeLanguage,
  all: readonly Probe[],
  meanings: Map<string, Meaning>,
): ProbedFunction {
  const [{ target, origin }] = placed;
  const { probe: first } = inAnyReading[0] ?? placed[0];
  const events = inAnyReading.flatMap(({ probe }) => (writesLater(probe) ? probe.event : []));
  const ofFunction = { call: `${first.file}:${origin}`, events, decode: language.decode };
  const bracketed = target.body && inAnyReading.some((one) => needsBrackets(one, all));
  const joined = (code: string) => oneLine(language, code, language.aroundExpression);
  const emit = (
    role: Meaning['role'],
    probe = first,
    read: FieldCode[] = [],
    when?: string,
    awaitsLate?: boolean,
  ): Emit => {
    // A statement may lie in a closure, which cannot see the id.
    const id = bracketed && (role !== 'fire' || typeof probe.at === 'string') && language.callId;
    const leaves = id ? [{ name: CALL_ID, code: id }, ...read] : read;
    // The tag changes with the probe, which is how a build that left old code in place is noticed.
    const tagOf = (...more: number[]) => sha256(JSON.stringify([role, probe, id, ...more])).slice(0, TAG_LENGTH);
    const isTakenByTwin = (meanings.get(tagOf())?.call ?? ofFunction.call) !== ofFunction.call;
    const tag = isTakenByTwin ? tagOf(origin) : tagOf();
    meanings.set(tag, { ...ofFunction, role, probe, names: leaves.map(({ name }) => name), awaitsLate });
    return { tag, probe: probe.id, when: when && joined(when), values: leaves.map(({ code }) => joined(code)) };
  };

  const [lock, rival] = uniqueBy(placed.filter(readsUnderLock), (one) => one.lock?.name).map((one) => one.lock);
  if (rival) throw new InputError(`the probes of ${target.name} name two locks, ${lock?.name} and ${rival.name}`);
  const [entry, acquired, release, exit, late]: [Emit[], Emit[], Emit[], Emit[], Emit[]] = [[], [], [], [], []];
  const statements: ProbedFunction['statements'] = [];
  const isLate = (code = '') => code.includes('$thrown') || (!lock?.heldToEnd && code.includes('$result'));

  for (const one of placed) {
    const { probe, statement } = one;
    const [isUnder, leaves] = [readsUnderLock(one), leavesOf(probe.fields)];
    const fire = emit('fire', probe, leaves, probe.when);
    if (statement) statements.push({ ...statement, emits: [fire] });
    else (probe.at === 'exit' ? exit : isUnder ? acquired : entry).push(fire);
    // An exit probe that ignores the lock runs on the way out, whether or not the lock was released before.
    if (probe.at === 'exit' && !isUnder) late.push(fire);
    if (probe.at === 'exit' && isUnder) {
      const [early, rest] = [false, true].map((wanted) => leaves.filter(({ code }) => isLate(code) === wanted));
      const [earlyWhen, lateWhen] = isLate(probe.when) ? [undefined, probe.when] : [probe.when];
      const awaitsLate = Boolean(rest?.length || lateWhen);
      release.push(emit('locked', probe, early, earlyWhen, awaitsLate));
      if (awaitsLate) late.push(emit('late', probe, rest, lateWhen));
    }
    if (Object.keys(probe.entry).length === 0) continue;
    const read = emit('entry', probe, leavesOf(probe.entry));
    if (!(isUnder && lock?.always)) entry.unshift(read);
    if (isUnder) acquired.unshift(read);
  }

  if (lock?.acquire && acquired.length > 0) statements.unshift({ at: lock.acquire, side: 'after', emits: acquired });
  // Of two wraps of one statement the first is outermost, so those after it are reversed to run in their order.
  const on = (wanted: Side) => statements.filter(({ side }) => side === wanted);
  const mark = (role: Meaning['role']) => (bracketed ? [emit(role)] : []);
  const releases = release.length > 0;
  return {
    ...target,
    entry: [...mark('enter'), ...entry],
    statements: [...on('before'), ...on('after').reverse()],
    suspend: mark('suspend'),
    resume: target.suspends ? mark('resume') : [],
    release: [...mark('release'), ...release],
    lock: releases ? lock : undefined,
    exit: [...exit, ...mark('leave')],
    late: releases ? [...late, ...mark('leave')] : [],
  };
}
