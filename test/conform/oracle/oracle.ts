// What a binding means, by brute force over all states. It shares no code with the engine.
import { VALUES } from './systems.ts';

// A state may carry `broke`, the first line at which the way to it broke the property that is being watched.
const valuesOf = ({ x, l, e }) => `${x}${l}${e}`;
const keyOf = (state) => `${valuesOf(state)} ${state.broke} ${state.done}`;
const distinct = (states) => [...new Map(states.map((state) => [keyOf(state), state])).values()];
const UNWATCHED = (_, to) => to;

/** The states, and all that `next` leads to from them. */
function closure(states, next) {
  const seen = new Map(states.map((state) => [keyOf(state), state]));
  for (const state of seen.values()) for (const other of next(state)) seen.set(keyOf(other), other);
  return [...seen.values()];
}

export const silentSteps = ({ silent }, state) => (silent ? VALUES.flatMap((i) => silent.steps(state, i)) : []);

function withSilentSteps(system, states, watch = UNWATCHED) {
  let reached = states;
  const further = (from) => silentSteps(system, from).map((to) => watch(from, to));
  if (system.maxSilent === Infinity) return closure(states, further);
  for (let step = 0; step < system.maxSilent; step++) reached = distinct([...reached, ...reached.flatMap(further)]);
  return reached;
}

function partsOf({ actions }, { event }) {
  const [, form, letter] = /^(Some|From|Until|No)?([A-F])$/.exec(event) ?? [];
  return { form, action: actions.find((action) => action.letter === letter) };
}

/** Where a line can lead from a state, before what it says of the state after is compared. */
export function outcomes(system, state, line, watch = UNWATCHED) {
  const steps = (action, from, i = line.i) => action.steps(from, i).map((to) => watch(from, to));
  if (line.event === 'Look') return [state];
  if (line.event === 'Either') return system.actions.slice(0, 2).flatMap((action) => steps(action, state));
  const { form, action } = partsOf(system, line);
  if (!action || (form === 'From' && line.was !== state.x)) return [];
  if (form === 'Some') return VALUES.flatMap((k) => steps(action, state, k));
  if (form === 'No') return steps(action, state).every((next) => valuesOf(next) === valuesOf(state)) ? [state] : [];
  if (form !== 'Until') return steps(action, state);
  const ends = ({ x }) => x === line.x;
  return closure(steps(action, state), (from) => (ends(from) ? [] : steps(action, from))).filter(ends);
}

const agrees = (system, line) => (state) => system.observed.every((name) => state[name] === line[name]);

/**
 * Tries every order of the lines in which none comes before one that had ended when it began. Gives the first line that
 * no order gets past, or else, for each whole explanation, the line at which it first `breaks` a property, or 0.
 */
export function explain(system, events, breaks = () => false) {
  const bit = (index) => 1 << index;
  const precedes = (a, b) => b.since === undefined || a.seq < b.since || a.thread === b.thread;
  const needs = events.map((b, at) =>
    events.slice(0, at).reduce((all, a, index) => all | (precedes(a, b) ? bit(index) : 0), 0),
  );
  const endsOf = (state, line) => {
    const watch = (from, to) => ({ ...to, broke: from.broke || breaks(from, to) });
    const origins = withSilentSteps(system, [{ ...state, broke: false, done: 0 }], watch);
    return distinct(origins.flatMap((from) => outcomes(system, from, line, watch)).filter(agrees(system, line)));
  };
  const known = new Map();
  const take = (state, line, index) => {
    if (state.done & bit(index) || (state.done & needs[index]) !== needs[index]) return [];
    const done = state.done | bit(index);
    if (line.event === 'Noise') return [{ ...state, done }];
    const key = `${valuesOf(state)} ${index}`;
    if (!known.has(key)) known.set(key, endsOf(state, line));
    return known.get(key).map((end) => ({ ...end, broke: state.broke || (end.broke ? index + 1 : 0), done }));
  };
  const starts = system.initial.map((state) => ({ ...state, broke: Number(breaks(undefined, state)), done: 0 }));
  const reached = closure(starts, (state) => events.flatMap((line, index) => take(state, line, index)));
  const past = (count) => reached.filter(({ done }) => (done & (bit(count) - 1)) === bit(count) - 1);
  const mismatch = events.findIndex((_, index) => past(index + 1).length === 0) + 1;
  return { mismatch: mismatch || undefined, broke: past(events.length).map(({ broke }) => broke) };
}

/**
 * The lines that no state explains, and those with slack. After a mismatch it goes on from what the line observed,
 * which is the only sound choice if lines observe every variable.
 */
export function judge(system, events) {
  const verdict = { mismatches: [], slack: [] };
  let states = system.initial;
  for (const [index, event] of events.entries()) {
    if (event.event === 'Noise') continue;
    const reached = distinct(withSilentSteps(system, states).flatMap((state) => outcomes(system, state, event)));
    const explaining = reached.filter(agrees(system, event));
    if (explaining.length === 0) verdict.mismatches.push(index + 1);
    else if (/^(From)?[A-F]$/.test(event.event) && explaining.length < reached.length) verdict.slack.push(index + 1);
    if (explaining.length > 0) states = explaining;
    else if (event.event !== 'Unknown') states = [{ x: event.x, l: event.l, e: event.e }];
  }
  return verdict;
}
