import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { hunt } from '../../tools/hunt/hunt.ts';
import { specIn, tla } from '../support/specs.ts';

/** No walk guesses twelve keys in a row, and the fault lies three steps past the last. */
const VAULT = [
  'CONSTANT Keys',
  'VARIABLES door, lamp, loot',
  'Init == door = 0 /\\ lamp = FALSE /\\ loot = 0',
  "Turn(k) == door < 12 /\\ k = 1000 + 37 * door /\\ door' = door + 1 /\\ UNCHANGED <<lamp, loot>>",
  "Flick == lamp' = ~lamp /\\ UNCHANGED <<door, loot>>",
  "Grab == door = 12 /\\ loot' = loot + 1 /\\ UNCHANGED <<door, lamp>>",
  'Next == (\\E k \\in Keys : Turn(k)) \\/ Flick \\/ Grab',
  'Shallow == door < 2',
  'Modest == loot < 3',
];
const BINDING = `version: 1
spec: M.tla
constants: { Keys: Nat }
events:
  Turn: { action: Turn(e.key), after: { door: e.door } }
  Flick: { action: Flick }
`;
const OPENING = Array.from({ length: 12 }, (_, door) => [
  { event: 'Flick' },
  { event: 'Turn', key: 1000 + 37 * door, door: door + 1 },
]).flat();

function fromTraces(events, binding = BINDING, request = {}) {
  const spec = specIn({
    'M.tla': tla(VAULT),
    'M.cfg': 'INIT Init NEXT Next CONSTANT Keys = {1000} CONSTRAINT Shallow INVARIANT Modest',
    'binding.yaml': binding,
    't.ndjson': events.map((event) => JSON.stringify(event)).join('\n'),
  });
  const at = (file) => join(dirname(spec), file);
  return hunt({ spec, binding: at('binding.yaml'), traces: [at('t.ndjson')], seconds: 2, workers: 1, ...request });
}

it("goes on from a trace, past the configuration's bounds, and shrinks the traced steps too", async () => {
  const report = await fromTraces(OPENING, BINDING, { seconds: 600 });
  expect(report).toMatchObject({ violated: 'Modest', tracedStates: 24 });
  expect(report.counterexample.map(({ action }) => action)).toEqual([
    'Init',
    ...Array(12).fill('Turn'),
    ...Array(3).fill('Grab'),
  ]);
});

it('takes a trace only as far as it conforms', async () => {
  const report = await fromTraces(OPENING.with(5, { event: 'Turn', key: 7, door: 3 }));
  expect(report).toMatchObject({ verdict: 'bounded', tracedStates: 5 });
});

it('does not start from a state that Init cannot lead to', async () => {
  const report = await fromTraces([{ event: 'Flick' }], `${BINDING}start: { door: '12' }\n`);
  expect(report).toMatchObject({
    verdict: 'bounded',
    tracedStates: 0,
    warnings: [expect.stringContaining('Init alone')],
  });
});

it('refuses traces without a binding', async () => {
  await expect(fromTraces(OPENING, BINDING, { binding: undefined })).rejects.toThrow('--binding and --traces together');
});
