import { outcomes, silentSteps } from './oracle.ts';
import { VALUES } from './systems.ts';

const TRIES = 200;

function eventNames({ actions }) {
  const forms = ['', '', 'Some', 'From', 'Until', 'No', 'No'];
  return ['Either', 'Look', ...actions.flatMap(({ letter }) => forms.map((form) => form + letter))];
}

/** The record of one real behaviour of the system. */
export function honestTrace(system, random, length) {
  const events = [];
  let state = random.pick(system.initial);
  for (let tries = 0; events.length < length && tries < TRIES; tries++) {
    let from = state;
    for (let step = random.below(system.maxSilent + 1); step > 0; step--)
      from = random.pick([from, ...silentSteps(system, from)]);
    const line = {
      event: random.pick(eventNames(system)),
      i: random.pick([...VALUES, 3]),
      was: from.x,
      x: random.pick(VALUES),
    };
    const reached = outcomes(system, from, line);
    if (reached.length === 0) continue;
    state = random.pick(reached);
    if (random.chance(0.05)) events.push({ event: 'Noise', ts: 0.5 });
    events.push({ ...line, ...Object.fromEntries(system.observed.map((name) => [name, state[name]])) });
  }
  return events;
}

/** The same behaviour as three threads of two processes record it: each call spans the moment of its step. */
export function withIntervals(random, events) {
  const free = [0, 0, 0];
  const spans = events
    .filter(({ event }) => event !== 'Noise')
    .map((event, index) => {
      const moment = 100 * (index + 1);
      const thread = random.pick([0, 1, 2].filter((one) => free[one] < moment));
      const since = Math.max(free[thread] + 0.5, moment - random.below(180) - 0.5);
      const seq = moment + random.below(180);
      free[thread] = seq;
      return { ...event, thread, process: thread % 2, since, seq };
    });
  const stamps = spans
    .flatMap((span) => [
      [span, 'since'],
      [span, 'seq'],
    ])
    .sort(([a, p], [b, q]) => a[p] - b[q]);
  for (const [index, [span, stamp]] of stamps.entries()) span[stamp] = index + 1;
  return spans.sort((a, b) => a.seq - b.seq);
}

/** Plants one fault. It may happen to give another legal trace: the oracle decides. */
export function withFault(system, random, events) {
  const at = random.pick([...events.keys()].filter((index) => events[index].event !== 'Noise'));
  const changed = (fields) => events.with(at, { ...events[at], ...fields });
  return random.pick([
    () => changed({ [random.pick(system.observed)]: random.pick(VALUES) }),
    () => changed({ i: random.pick([...VALUES, 3]) }),
    () => changed({ was: random.pick(VALUES) }),
    () => changed({ event: random.pick(eventNames(system)) }),
    () => events.toSpliced(at, 0, { ...events[at], event: 'Unknown' }),
    () => events.toSpliced(at, 0, events[at]),
    () => events.toSpliced(at, 1),
    () => events.toSpliced(at, 2, ...events.slice(at, at + 2).reverse()),
  ])();
}
