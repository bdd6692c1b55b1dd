import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sumOf } from '../../tools/base/collections.ts';
import { conform } from '../../tools/conform/conform.ts';
import { folderWith } from '../support/folders.ts';
import { explain, judge } from './oracle/oracle.ts';
import { randomOf } from './oracle/random.ts';
import { bindingOf, systemOf } from './oracle/systems.ts';
import { honestTrace, withFault, withIntervals } from './oracle/traces.ts';

/** Set TLAFIT_TEST_SEEDS to search more systems. */
const SEEDS = Array.from({ length: Number(process.env.TLAFIT_TEST_SEEDS ?? 2) }, (_, index) => index + 1);
const HONEST = 40;
const FAULTY = 160;
const LENGTH = 12;

/** Checks one random system's traces in one call. `record` turns a behaviour into the lines that are checked. */
async function trial(seed, { hidden = false, faulty = FAULTY, record = (_, events) => events, ...input }) {
  const random = randomOf(2 * seed + Number(hidden));
  const system = systemOf(random, hidden);
  const traces = Array.from({ length: HONEST + faulty }, (_, index) => {
    let events = honestTrace(system, random, LENGTH);
    for (let faults = index < HONEST ? 0 : 1 + random.below(3); faults > 0; faults--)
      events = withFault(system, random, events);
    events = record(random, events, index);
    return { name: `${index}.ndjson`, events, text: events.map((event) => JSON.stringify(event)).join('\n') };
  });
  const folder = folderWith({
    ...system.files,
    'binding.yaml': JSON.stringify(bindingOf(system), null, 1),
    ...Object.fromEntries(traces.map(({ name, text }) => [`traces/${name}`, text])),
  });
  const report = await conform({ binding: join(folder, 'binding.yaml'), traces: [join(folder, 'traces')], ...input });
  const specs = Object.values(system.files).join('');
  const results = traces.map(({ name, events, text }) => {
    const own = (findings = []) => findings.filter(({ trace }) => basename(trace) === name);
    const found = { mismatches: own(report.mismatches), slack: own(report.slack), violations: own(report.violations) };
    return { events, found, mismatch: explain(system, events).mismatch, about: `${specs}\n${text}\n` };
  });
  // The trial says nothing unless honest traces pass and faults do damage.
  expect(results.slice(0, HONEST).filter(({ mismatch }) => mismatch)).toEqual([]);
  expect(results.filter(({ mismatch }) => mismatch).length).toBeGreaterThanOrEqual(faulty / 8);
  expect(report.events).toBe(traces.flatMap(({ events }) => events).length);
  expect(report.matched + report.mismatches.length).toBe(report.events);
  return { system, results, report, specs };
}

const linesOf = (findings) => findings.map(({ line }) => line);

/**
 * Where silent steps lead back to a known state, the engine also sees ways with more of them than `maxSilent`. Those
 * are behaviours of the spec too, so its answer may lie anywhere between the two readings.
 */
function expectViolations(system, { events, found, about }) {
  for (const [property, breaks] of Object.entries(system.breaks)) {
    const violation = found.violations.find((one) => one.property === property);
    const answer = violation ? (violation.certain ? 'all' : 'some') : 'none';
    const answerOf = ({ broke }) => (broke.every(Boolean) ? 'all' : broke.some(Boolean) ? 'some' : 'none');
    const bounded = explain(system, events, breaks);
    if (answer !== answerOf(bounded)) {
      const unbounded = explain({ ...system, maxSilent: Infinity }, events, breaks);
      expect([answer, answerOf(unbounded)], property + about).toEqual(['some', 'some']);
    } else if (answer === 'all' && !system.silent && events[0].since === undefined) {
      expect(violation.line, property + about).toBeGreaterThanOrEqual(Math.min(...bounded.broke));
      expect(violation.line, property + about).toBeLessThanOrEqual(Math.max(...bounded.broke));
    }
  }
}

describe.each(SEEDS)('conform agrees with a brute-force oracle (seed %i)', (seed) => {
  it('on the first mismatch and on violations, under hidden nondeterminism, silent steps and intervals', async () => {
    const record = (random, events, index) => (index % 3 === 0 ? withIntervals(random, events) : events);
    const { system, results } = await trial(seed, { hidden: true, invariants: true, record });
    for (const result of results) {
      const [first] = result.found.mismatches;
      expect(first?.line, result.about).toBe(result.mismatch);
      if (!first) expectViolations(system, result);
      else expect(first, result.about).toMatchObject({ provisional: false, kind: expect.not.stringMatching('error') });
    }
  });

  it('on every mismatch, slack and violation, when lines record the whole state', async () => {
    const { system, results } = await trial(seed, { strictness: true, invariants: true });
    for (const { events, found, about } of results) {
      const oracle = judge(system, events);
      // After a line that the spec has a step for, the engine also tries the spec's own state, in case the line was wrong.
      const previous = (line) =>
        events.slice(0, line - 1).findLastIndex((event) => 'x' in event && event.event !== 'Unknown') + 1;
      const isDisabled = (at) => found.mismatches.some(({ line, kind }) => line === at && kind === 'disabled');
      const isKnownAfter = (line) =>
        !oracle.mismatches.includes(line) || (isDisabled(line) && isKnownAfter(previous(line)));
      const certain = oracle.mismatches.filter((line) => isKnownAfter(previous(line)));
      expect(oracle.mismatches, about).toEqual(expect.arrayContaining(linesOf(found.mismatches)));
      expect(linesOf(found.mismatches), about).toEqual(expect.arrayContaining(certain));
      if (oracle.mismatches.length > 0) continue;
      const namesItsStep = (line) => /^(From)?[A-F]$/.test(events[line - 1].event);
      expect(linesOf(found.slack).filter(namesItsStep), about).toEqual(oracle.slack);
      expectViolations(system, { events, found, about });
    }
  });

  it('on the refusals that count for each action, also below a dispatcher', async () => {
    const { system, results, report, specs } = await trial(seed, { faulty: 0 });
    const lines = results.flatMap(({ events }) => events);
    for (const action of system.actions) {
      const refused = lines.filter((line) => line.event === `No${action.letter}`);
      const offered = (stateOf) =>
        refused.filter((line) => action.routes.some(({ offers }) => offers(stateOf(line), line.i))).length;
      const counts = [...new Set(action.routes.map(({ name }) => name ?? action.name))].map(
        (name) => report.coverage[name],
      );
      // A set that reads the state may also count for what it held earlier.
      const [least, most] = [offered((line) => line), offered(() => ({ x: 2, l: 2, e: 2 }))];
      const about = action.name + specs;
      expect(
        sumOf(counts, ({ refusals }) => refusals),
        about,
      ).toBeGreaterThanOrEqual(least);
      for (const { refusals } of counts) expect(refusals, about).toBeLessThanOrEqual(most);
      expect(
        sumOf(counts, ({ refusals, hollow = 0 }) => refusals + hollow),
        about,
      ).toBeGreaterThanOrEqual(refused.length);
    }
  });
});
