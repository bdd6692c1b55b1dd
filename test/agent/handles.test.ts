import { once } from 'node:events';
import { expect, it } from 'vitest';
import { Handles } from '../../agent/handles.ts';

const untilStopped = ({ signal, progress }) => {
  progress('Searching');
  return once(signal, 'abort').then(() => signal.throwIfAborted());
};

it('slow work outlasts its call, and its answer comes whole in pages', async () => {
  const handles = new Handles(20);
  const text = `${'a line\n'.repeat(5000)}${'x'.repeat(30_000)}`;
  let finish;
  const first = await handles.begin(() => new Promise((resolve) => (finish = resolve)), {});
  expect(first.text).toMatch(/^Still running.*handle 1/s);
  finish({ text });
  const pages = await Promise.all([1, 2, 3, 4].map((page) => handles.result({ handle: 1, page }, {})));
  expect(pages.pop()).toMatchObject({ isError: true, text: 'That answer ends with page 3.' });
  expect(Math.max(...pages.map((page) => page.text.length))).toBeLessThan(24_100);
  expect(pages.map((page) => page.text.replace(/\n\[Page \d of 3.*page \d\.]$/, '')).join('')).toBe(text);
});

it('work behind a handle ends when it is told to, and not with the call that began it', async () => {
  const handles = new Handles(20);
  const call = new AbortController();
  await handles.begin(untilStopped, { signal: call.signal });
  call.abort();
  expect((await handles.result({ handle: 1, page: 1 }, {})).text).toContain('Still running: Searching');
  expect(await handles.result({ handle: 1, page: 1, stop: true }, {})).toEqual({
    isError: true,
    text: 'It was stopped.',
  });
  expect((await handles.result({ handle: 2, page: 1 }, {})).isError).toBe(true);
});
