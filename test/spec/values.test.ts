import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toItf } from '../../tools/search/itf.ts';
import { renderCounterexample } from '../../tools/search/render.ts';
import { formatValue, parsePrinted, parseState, parseValue } from '../../tools/spec/values.ts';
import { runTlc } from '../../tools/tlc/tlc.ts';
import { tla } from '../support/specs.ts';

const text = fc.string({ unit: fc.constantFrom(...'ab "\\\n\t,<>{}[]|-é') });
const name = fc.stringMatching(/^[a-z][a-z0-9]{0,5}$/);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.boolean(),
      fc.integer(),
      text,
      name.map(($model) => ({ $model })),
    ),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(tie('value'), { maxLength: 4 }).map(($set) => ({ $set })),
    fc.array(fc.tuple(tie('value'), tie('value')), { minLength: 1, maxLength: 3 }).map(($map) => ({ $map })),
    fc.dictionary(name, tie('value'), { minKeys: 1, maxKeys: 3 }),
  ),
}));

it('reads back every value that it writes', () => {
  fc.assert(
    fc.property(value, (original) => {
      expect(parseValue(formatValue(original))).toEqual(original);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('ends on any text', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('<<', '>>', ...'{}[](),"1a .', '|->', ':>', '@@') }),
      (junk) => parseValue(junk) !== undefined,
    ),
    { seed: 1, numRuns: 1000 },
  );
});

it('reads what TLC prints, over as many lines as it takes', async () => {
  const long = Array.from({ length: 30 }, (_, n) => ({ id: n, text: `a "}>> \\ ${n}` }));
  const values = [long, { $map: [[0, { $set: [-1, 2] }]] }, { $map: [['odd key', true]] }];
  const prints = [...values.map((item) => formatValue(item)), '2..4', '<<Nat, 1>>'].map(
    (item) => `ASSUME PrintT(${item})`,
  );
  const { printed } = await runTlc({
    files: { 'M.tla': tla(prints), 'M.cfg': '' },
    module: 'M',
    warm: true,
    timeoutMs: 120_000,
  });
  expect(parsePrinted(printed)).toEqual([...values, { $set: [2, 3, 4] }, [{ $text: 'Nat' }, 1]]);
});

it('reads a state of one variable or of several', () => {
  expect(parseState('x = {}')).toEqual({ x: { $set: [] } });
  expect(parseState('/\\ x = << 1,\n   2 >>\n/\\ y = "/\\\\ z = 1"')).toEqual({ x: [1, 2], y: '/\\ z = 1' });
});

it('writes a behaviour in the Informal Trace Format', () => {
  const state = {
    n: 1,
    f: { $map: [[{ $model: 's1' }, { $set: [true] }]] },
    log: [{ term: 2 }],
    all: { $text: 'Nat' },
  };
  expect(toItf([{ action: 'Init', state, changed: [] }], { source: 'M.tla', description: 'why', loop: 0 })).toEqual({
    '#meta': { format: 'ITF', source: 'M.tla', description: 'why' },
    vars: ['n', 'f', 'log', 'all'],
    loop: 0,
    states: [
      {
        '#meta': { index: 0, action: 'Init' },
        n: { '#bigint': '1' },
        f: { '#map': [['s1', { '#set': [true] }]] },
        log: [{ term: { '#bigint': '2' } }],
        all: { '#unserializable': 'Nat' },
      },
    ],
  });
});

it('a counterexample shows what a set gained and lost, and a sequence whole', () => {
  const step = (state) => ({ action: 'Step', state, changed: ['node'] });
  const text = renderCounterexample([
    step({ node: { seen: { $set: [1, 2] }, log: [1], term: 1 } }),
    step({ node: { seen: { $set: [2, 3] }, log: [1, 1], term: 1 } }),
  ]);
  const lines = text.slice(text.indexOf('2. Step')).split(/\n +/);
  expect(lines).toEqual(['2. Step', 'node.seen gains 3', 'node.seen loses 1', 'node.log = <<1, 1>>']);
});
