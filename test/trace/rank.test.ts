import fc from 'fast-check';
import { expect, it } from 'vitest';
import { rankTrace } from '../../tools/trace/rank.ts';
import { parseTrace } from '../../tools/trace/read.ts';

const ranked = (groups, ...lines) =>
  rankTrace(parseTrace(lines.join('\n'), 't'), groups).events.map(({ value }) => value);

it('keeps the exact order of all 64-bit integers, even neighbours', () => {
  const base = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 64n - 4n });
  const property = fc.property(fc.array(base, { minLength: 1 }), (bases) => {
    const numbers = bases.flatMap((number) => [number + 2n, number, number + 1n, number]);
    const sorted = [...new Set(numbers)].sort((a, b) => (a < b ? -1 : 1));
    const ranks = ranked([[['z']]], ...numbers.map((number) => `{"z":${number}}`)).map(({ z }) => z);
    expect(ranks).toEqual(numbers.map((number) => sorted.indexOf(number)));
  });
  fc.assert(property, { seed: 1 });
});

it('ranks a group together, through arrays, sets and maps, and leaves other fields alone', () => {
  const line = '{"z":900,"log":[{"z":100},{"z":null}],"seen":{"$map":[[7,{"$set":[500]}]]},"ts":2.5,"n":900}';
  expect(ranked([[['z'], ['log', 'z'], ['seen']], [['ts']]], line)).toEqual([
    { z: 2, log: [{ z: 0 }, { z: null }], seen: { $map: [[7, { $set: [1] }]] }, ts: 0, n: 900 },
  ]);
});

it('gives one rank to the spellings of one number', () => {
  const lines = ['"1000"', '1e3', '"1000.0"', '"-0"', '0', '"0.0"'].map((z) => `{"z":${z}}`);
  expect(ranked([[['z']]], ...lines).map(({ z }) => z)).toEqual([1, 1, 1, 0, 0, 0]);
});

it('refuses what is no number, and warns of a field that no line has', () => {
  expect(() => ranked([[['m', 'z']]], '{}', '{"m":{"z":"high"}}')).toThrow('t:2: m.z is "high"');
  expect(rankTrace(parseTrace('{"z":1}', 't'), [[['zixd']]]).warnings).toEqual([
    't: no line has the ranked field zixd',
  ]);
});
