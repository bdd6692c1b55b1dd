import { describe, expect, it } from 'vitest';
import { codeWaiverAmong, sampleOf } from '../../tools/gate/evidence/code-sample.ts';
import { codeMutantProblems, hasSpentSample } from '../../tools/gate/rows/reach.ts';

describe('samples of changes to the code', () => {
  const changes = Array.from({ length: 45 }, (_, n) => {
    return {
      id: 3 * n + 2,
      site: 3 * n + 1,
      file: 'a.go',
      symbol: 'T.f',
      text: `x${n}++`,
      change: `x${n}++ is dropped`,
    };
  });
  const runs = [{ reached: changes.map(({ id }) => id) }];
  const drawn = (seed, code = {}) =>
    sampleOf(changes, runs, { seed, binding: { waive: { code } } }).sample.map(({ text }) => text);

  it('share no change until all are used up, and never one with the first', () => {
    expect(new Set([undefined, 1, 2, 3].flatMap((seed) => drawn(seed))).size).toBe(40);
    expect(new Set([undefined, 1, 2, 3, 4].flatMap((seed) => drawn(seed))).size).toBe(45);
    for (const seed of [4, 5, 1000]) expect(new Set([...drawn(), ...drawn(seed)]).size).toBe(20);
  });

  it('stay new when what the earlier ones missed is waived', () => {
    const shown = [...drawn(), ...drawn(1)];
    const waivers = Object.fromEntries([shown[0], shown[15]].map((text) => [`f: ${text}`, 'unseen']));
    expect(new Set([...shown, ...drawn(2, waivers)]).size).toBe(30);
  });
});

it.each([
  [{ caught: 9, tried: 10 }, false, false],
  [{ caught: 8, tried: 10 }, true, true],
  [{ caught: 18, tried: 20, further: { caught: 9, tried: 10 } }, false, false],
  [{ caught: 18, tried: 20, further: { caught: 8, tried: 10 } }, true, true],
  [{ caught: 18, tried: 20, further: { caught: 10, tried: 10 } }, true, false],
])('each sample must reach 90%%, and only the latest is spent: %j', (report, fails, isSpent) => {
  expect(codeMutantProblems({ request: {}, codeMutants: { report } })).toHaveLength(Number(fails));
  expect(hasSpentSample(report)).toBe(isSpent);
});

it('a waiver names a function as a probe does', () => {
  const change = { file: 'src/a.rs', symbol: 'lock.Mutex.take', text: 'x > 1' };
  const fits = (key) => codeWaiverAmong({ [key]: 'why' }, change) !== undefined;
  expect(['take', 'Mutex.take', 'Mutex::take: x >', 'src/', 'Other::take', 'ake'].filter(fits)).toEqual([
    'take',
    'Mutex.take',
    'Mutex::take: x >',
    'src/',
  ]);
});

it('a waiver can single out one of the changes at a place', () => {
  const changes = ['`a < b` is never true', '`a < b` is never false', '`a < b` becomes `a <= b`'];
  const waived = (key) =>
    changes.filter((change) => codeWaiverAmong({ [key]: 'why' }, { file: 'a.c', symbol: 'f', text: 'a < b', change }));
  expect(waived('f: a<b')).toEqual(changes);
  expect(waived('f: a < b becomes')).toEqual([changes[2]]);
  expect(waived(`f: ${changes[0]}`)).toEqual([changes[0]]);
});
