import { expect, it } from 'vitest';
import { tightnessRow } from '../../tools/gate/rows/tightness.ts';

it.each([
  ['the same function', 10, true],
  ['another function', 30, false],
])('a probe at a statement, beside an exit probe of its action in %s', (_, startLine, passed) => {
  const site = { kind: 'event', file: 'lock.rs' };
  const sites = [
    { ...site, event: 'Blocked', startLine: 10, everyCall: false },
    { ...site, event: 'Tried', startLine, everyCall: true },
  ];
  const binding = { events: {}, waive: { spontaneous: {}, nondeterministic: {} } };
  const coverage = { Try: { events: ['Blocked', 'Tried'], taken: 5, changed: 5, refusals: 0 } };
  expect(tightnessRow({ binding, tracing: { sites } }, { coverage })).toMatchObject({ passed });
});
