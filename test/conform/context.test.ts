import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadBinding } from '../../tools/conform/binding/binding.ts';
import { LineContexts } from '../../tools/conform/explain/context.ts';
import { parseTrace } from '../../tools/trace/read.ts';
import { folderWith } from '../support/folders.ts';

const EVENTS =
  "events: { Set: { action: 'Set(e.key, e.by)', after: { 'own[e.by]': e.key }, before: { 'up[e.by]': true } }, Gc: { ignore: noise } }";

async function context(settings, ...events) {
  const binding = await loadBinding(
    join(folderWith({ 'S.tla': '', 'b.yaml': `spec: S.tla\n${settings}\n${EVENTS}` }), 'b.yaml'),
  );
  return new LineContexts(binding).at(
    parseTrace(events.map((event) => JSON.stringify(event)).join('\n'), 't'),
    events.length - 1,
  );
}

const set = (by, key, rest) => ({ event: 'Set', by, key, ...rest });
const history = [
  set('a', 1),
  set('a', 2, { seq: 2 }),
  set('b', 3),
  set('a', 2, { seq: 4 }),
  { event: 'Gc', by: 'a' },
  set('a', 3),
];

it("gives the node's earlier events, without ignored or repeated ones", async () => {
  expect(await context('', ...history)).toMatchObject({ node: 'by = "a"', recent: [{ line: 1 }, { line: 4 }] });
});

it('takes the node from the binding if it says, and gives a window no history', async () => {
  expect(await context('node: e.key', ...history)).toMatchObject({ node: 'key = 3', recent: [{ line: 3 }] });
  expect((await context('windows: true', ...history)).recent).toEqual([]);
});

it('shortens a long line by the fields that the binding does not name', async () => {
  expect((await context('', set('a', 1, { stack: 'x'.repeat(5000) }))).text).toBe(
    '{"event":"Set","by":"a","key":1} (shortened)',
  );
});
