import { once } from 'node:events';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { deadlineAt, earliest } from '../../agent/time.ts';

it('a deadline that only a joined signal refers to still comes, with its reason', async () => {
  setFlagsFromString('--expose-gc');
  const joined = earliest(deadlineAt(undefined), deadlineAt(Date.now() + 300, 'time is up'));
  await setImmediate();
  runInNewContext('gc')();
  const signal = earliest(joined, undefined);
  if (!signal.aborted) await once(signal, 'abort');
  expect(signal.reason.message).toBe('time is up');
});

it('a deadline in the past has come, and one beyond the range of timers has not', async () => {
  const signals = [deadlineAt(Date.now() - 1), deadlineAt(Date.now() + 2 ** 32)];
  await setTimeout(20);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
});
