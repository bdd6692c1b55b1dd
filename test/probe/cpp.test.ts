import { expect, it } from 'vitest';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { once } from './once.ts';
import { eventsOf, fieldsOf, onlyAddsTo, target, traceFixture, upTo } from './support.ts';

needs('c++');

const traced = once(() => traceFixture('cpp'));
const fields = async (event) => fieldsOf(eventsOf((await traced()).report.runs[0]), event);

it('builds as pedantic C++11 with -Werror, and moves no line', async () => {
  const { report, original, copy } = await traced();
  expect(report).toMatchObject({ status: 'traced', neverFired: [], runs: [{ status: 'ok' }, { status: 'ok' }] });
  for (const path of ['till.cpp', 'till.h']) expect(onlyAddsTo(original, copy, path)).toBe(true);
});

it('sees each return of a move-only result, and an exception', async () => {
  const rest = { seen: { $set: ['Buy'] }, serial: 7 };
  expect(await fields('Handle')).toEqual([
    { before: { $map: [['tea', 1]] }, order: ['Buy', 'tea'], left: 0, ...rest },
    { before: { $map: [['tea', 0]] }, order: ['Buy', 'jam'], left: null, ...rest },
    { before: { $map: [['tea', 0]] }, order: ['Refund', 'tea'], left: null, ...rest },
  ]);
});

it('probes a constructor, and a template that returns a reference', async () => {
  expect(await fields('Open')).toEqual([{ shift: 'OPEN' }]);
  expect((await fields('Put')).map(({ items }) => items)).toEqual([[null], [true, null]]);
});

it('records a container that may hold duplicates as a list', async () => {
  const [{ queue, debts, ...sets }] = await fields('Held');
  expect(sets).toEqual({ coins: [2, 5, 5], notes: [5, 10, 20, 20], days: { $set: [1, 2] } });
  expect(JSON.stringify([queue, debts])).toBe('[[[1,"tea"],[1,"jam"],[1,"tea"]],[[1,8],[2,7],[2,7]]]');
});

it('reads while a guard holds the lock, and adds the result afterwards', async () => {
  const counts = await fields('Count');
  expect(counts.map(({ visits }) => visits)).toEqual(upTo(200));
  expect(counts.filter(({ visits, returned }) => returned === visits)).toHaveLength(100);
});

it("keeps a probe's exception from the target", async () => {
  expect((await traced()).report.faults).toMatchObject([{ probe: 'Careless@1', count: 2 }]);
});

it.each([
  [{ in: 'twice' }, 'may run at compile time'],
  [{ in: 'reset', fields: { value: '$result' } }, 'returns nothing'],
  [{ in: 'reset', fields: { value: 'items.erase(items.begin())' } }, "changes the target's state"],
  [{ in: 'reset', fields: { value: 'missing' } }, 'missing'],
])('refuses %j', async (probe, message) => {
  const source = '\nconstexpr int twice(int n) { return 2 * n; }\nvoid reset() {}\n';
  const { problems } = await target(folderWith({ 'a.cc': source })).trace({
    build: 'c++ -fsyntax-only a.cc',
    run: 'true',
    probes: [{ event: 'Call', file: 'a.cc', at: 'exit', ...probe }],
  });
  expect(problems[0]).toMatchObject({ probe: 'Call@0', message: expect.stringContaining(message) });
});
