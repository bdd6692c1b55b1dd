import { expect, it } from 'vitest';
import { intervalsOf } from '../../tools/trace/intervals.ts';
import { parseTrace } from '../../tools/trace/read.ts';

/** Each line is `process since seq`. Gives the index of the first line that the last one may come before. */
function lastOpens(...lines) {
  const text = lines.map((line) => line.replace(/(\w) (\d+) (\d+)/, '{"process":"$1","thread":1,"since":$2,"seq":$3}'));
  const events = parseTrace(text.join('\n'), 't').events.map(({ value }) => value);
  const { intervals, ownScales } = intervalsOf(events, () => true);
  return [intervals.get(lines.length - 1)?.opens, ownScales];
}

it.each([
  ['a shared counter', ['a 1 2', 'b 4 5', 'c 3 6'], [1, false]],
  ['a clock with ties', ['a 100 101', 'b 100 101', 'c 102 103'], [undefined, false]],
  [
    'nanoseconds',
    [
      'a 1700000000000000001 1700000000000000002',
      'b 1700000000000000004 1700000000000000005',
      'c 1700000000000000003 1700000000000000006',
    ],
    [1, false],
  ],
  ['a counter for each process', ['a 1 2', 'a 3 4', 'b 1 2', 'a 5 6'], [2, true]],
  ['such counters in step', ['a 1 2', 'b 1 2', 'a 3 4'], [1, true]],
])('orders the intervals of several processes by %s', (_, lines, expected) => {
  expect(lastOpens(...lines)).toEqual(expected);
});
