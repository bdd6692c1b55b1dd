/** Turns placed probes into the records that each function logs, and says what each record means. */
import { InputError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { Emit, FunctionPlan, ProbeLanguage } from '../languages/language.ts';
import { type Fields, leavesOf, type Probe } from '../probes-schema.ts';
import type { Placed } from './place.ts';

/**
 * - `enter` and `leave` bracket a call, and `release` marks each time that it gives up its lock.
 * - `suspend` and `resume` mark where a call gives up its thread and gets one again.
 * - `entry` holds an exit probe's `entry` fields, and `fire` all of a probe's other values.
 * - `locked` holds what an exit probe read under the lock, and fixes its place in the trace. `late` completes it
 *   with what is known only on the way out.
 */
export type Role = 'enter' | 'leave' | 'suspend' | 'resume' | 'release' | 'entry' | 'fire' | 'locked' | 'late';

export interface Meaning {
  role: Role;
  probe: Probe;
  /** Names the function, the same for all its records. */
  call: string;
  /** The dotted name of each value. */
  names: string[];
  decode: ProbeLanguage['decode'];
  /** For `enter`: the events that the call can write. */
  events?: string[];
  /** For `locked`: it is no event without its `late`. */
  awaitsLate?: boolean;
}

export interface PlanContext {
  language: ProbeLanguage;
  probes: readonly Probe[];
  /** By tag. Planning adds to it. */
  meanings: Map<string, Meaning>;
  oneLine(code: string): string;
}

type Leaves = ReturnType<typeof leavesOf>;
const TAG_LENGTH = 10;
/** The name of the value that tells a call from others of its function. No field can have it. */
export const CALL_ID = '$call';

export const listsOf = (event: string, probes: readonly Probe[]): string[] => [
  ...new Set(
    probes.flatMap((probe) => (probe.kind === 'collect' && probe.event === event ? Object.keys(probe.fields) : [])),
  ),
];

const hasAny = (fields: Fields) => Object.keys(fields).length > 0;

/** An interval must open before the thread waits for the lock. */
export function readsUnderLock({ probe, lock }: Placed): boolean {
  return lock !== undefined && (probe.at === 'exit' || (lock.always && probe.kind !== 'opens'));
}

/** Whether the records of each call must be told from those of other calls, and so be put between `enter` and `leave`. */
function needsBrackets(placed: Placed, all: readonly Probe[]): boolean {
  const { probe, target } = placed;
  const callsItself = () => target.body?.text.includes(`${lastName(target.name)}(`);
  if (all.some(({ kind, event }) => kind === 'opens' && event === probe.event) && (target.suspends || callsItself()))
    return true;
  if (probe.at === 'exit' && readsUnderLock(placed)) return true;
  return (
    probe.kind === 'event' && probe.at !== 'entry' && (hasAny(probe.entry) || listsOf(probe.event, all).length > 0)
  );
}

/** Plans the probes of one function. */
export function planFunction(placed: [Placed, ...Placed[]], context: PlanContext): FunctionPlan {
  const [{ target, probe: first }] = placed;
  const call = `${first.file}:${target.node.startIndex}`;
  const { callId, decode } = context.language;
  const bracketed = target.body && placed.some((one) => needsBrackets(one, context.probes));
  const emit = (role: Role, probe: Probe, read: Leaves = [], when?: string, more?: Partial<Meaning>): Emit => {
    // A statement may lie in a closure, which cannot see the id.
    const hasId = bracketed && callId && (role !== 'fire' || typeof probe.at === 'string');
    const leaves = hasId ? [{ name: CALL_ID, code: callId }, ...read] : read;
    // The tag changes with the probe, which is how a build that left old code in place is noticed.
    const tag = sha256(JSON.stringify([role, probe, hasId])).slice(0, TAG_LENGTH);
    context.meanings.set(tag, { role, probe, call, decode, names: leaves.map(({ name }) => name), ...more });
    const values = leaves.map(({ code }) => context.oneLine(code));
    return { tag, probe: probe.id, when: when && context.oneLine(when), values };
  };
  const fire = (probe: Probe) => emit('fire', probe, leavesOf(probe.fields), probe.when);

  const plan: FunctionPlan = { target, entry: [], exit: [], suspend: [], resume: [], statements: [] };
  const [lock, rival] = [...new Map(placed.filter(readsUnderLock).map((one) => [one.lock?.name, one.lock])).values()];
  if (lock && rival)
    throw new InputError(`the probes of ${target.name} name two locks, ${lock.name} and ${rival.name}`);
  const guarded: FunctionPlan['guarded'] = lock && { lock, acquire: [], release: [], exit: [] };
  // An exit probe that ignores the lock runs on the way out, whether or not the lock was released before.
  const onExit = (emitted: Emit) => [plan.exit, guarded?.exit].map((list) => list?.push(emitted));

  for (const one of placed) {
    const { probe, statement } = one;
    const under = readsUnderLock(one) ? guarded : undefined;
    if (statement) plan.statements.push({ ...statement, emit: fire(probe) });
    else if (probe.at === 'entry') (under?.acquire ?? plan.entry).push(fire(probe));
    else if (!under) onExit(fire(probe));
    else {
      const isLate = (code = '') => code.includes('$thrown') || (!under.lock.heldToEnd && code.includes('$result'));
      const early = leavesOf(probe.fields).filter(({ code }) => !isLate(code));
      const late = leavesOf(probe.fields).filter(({ code }) => isLate(code));
      const awaitsLate = late.length > 0 || isLate(probe.when);
      const [earlyWhen, lateWhen] = isLate(probe.when) ? [undefined, probe.when] : [probe.when];
      under.release.push(emit('locked', probe, early, earlyWhen, { awaitsLate }));
      if (awaitsLate) under.exit.push(emit('late', probe, late, lateWhen));
      plan.exit.push(fire(probe));
    }
    if (hasAny(probe.entry)) {
      const entry = emit('entry', probe, leavesOf(probe.entry));
      if (!under?.lock.always) plan.entry.unshift(entry);
      under?.acquire.unshift(entry);
    }
  }

  const writers = placed.map(({ probe }) => probe).filter((probe) => probe.kind === 'event' && probe.at !== 'entry');
  if (bracketed) {
    plan.entry.unshift(emit('enter', first, [], undefined, { events: writers.map(({ event }) => event) }));
    onExit(emit('leave', first));
    plan.suspend.push(emit('suspend', first));
    if (target.suspends) plan.resume.push(emit('resume', first));
    if (guarded?.release.length) guarded.release.unshift(emit('release', first));
  }
  return { ...plan, guarded };
}
