import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { once } from './once.ts';
import { eventsOf, fieldsOf, onlyAddsTo, target, traceFixture, upTo } from './support.ts';

needs('cargo');

describe('a generic crate that denies warnings and unsafe code', () => {
  const traced = once(() => traceFixture('rust'));
  const fields = async (event) => fieldsOf(eventsOf((await traced()).report.runs[0]), event);

  it('moves no line', async () => {
    const { report, original, copy } = await traced();
    expect(report).toMatchObject({
      status: 'traced',
      neverFired: ['Careless'],
      runs: [{ status: 'ok' }, { status: 'ok' }],
    });
    expect(onlyAddsTo(original, copy, 'src/lib.rs')).toBe(true);
  });

  it('sees a tail expression, a return, a `?` and a return inside a macro', async () => {
    const tea = { tag: 'Buy', item: 'té "x"' };
    expect(await fields('Handle')).toEqual([
      { had: 1, order: tea, code: 1, sent: [200] },
      { had: 0, order: tea, code: 0, sent: [] },
      { had: 0, order: { tag: 'Buy', item: 'jam' }, code: null, sent: [] },
      { had: 0, order: { tag: 'Refund', v0: 2 }, code: null, sent: [] },
      { had: 0, order: 'Ping', code: 204, sent: [204] },
    ]);
  });

  it('probes a match arm, a function that returns a borrow, and an async one', async () => {
    expect(await fields('Pinged')).toEqual([{ total: 0 }]);
    expect(await fields('Put')).toEqual([{ count: 0 }]);
    expect(await fields('Later')).toEqual([{ item: 'jam', stock: null }]);
  });

  it('tells an empty set from an empty map, and keeps every digit', async () => {
    expect(await fields('Values')).toMatchObject([
      { stock: { $map: [['té "x"', 0]] }, seen: { $set: [] }, groups: { $map: [[1, { $set: [] }]] }, pair: [1, 0.5] },
    ]);
    expect(readFileSync((await traced()).report.runs[0].path, 'utf8')).toContain('"price":18446744073709551615');
  });

  it('reads through a guard until it is dropped, by `?`, `drop` or the end of its scope', async () => {
    const counted = upTo(200).map((visits) => ({ visits, returned: visits % 3 === 0 ? null : visits }));
    expect(await fields('Count')).toEqual([{ visits: null, returned: null }, ...counted]);
  });

  it('follows a guard through waits on a condition variable', async () => {
    expect(await fields('Waited')).toEqual([{ visits: 200 }]);
  });

  it("keeps a probe's panic from the target", async () => {
    expect((await traced()).report.faults).toMatchObject([
      { probe: 'Careless@4', message: 'panic: no entry found for key' },
    ]);
  });
});

describe('a mistake', () => {
  const source = `pub struct Slot(pub std::sync::atomic::AtomicU8);
    pub const fn zero() -> u8 { 0 }
    impl From<u8> for Slot { fn from(n: u8) -> Slot { return Slot(n.into()); } }
    impl std::str::FromStr for Slot { type Err = (); fn from_str(_: &str) -> Result<Slot, ()> { Err(()) } }
    impl Slot { pub fn from_str(&self) {} }`;
  const slot = target(folderWith({ 'lib.rs': source }));

  it.each([
    [{ in: 'zero' }, 'const fn'],
    [{ in: 'from', at: { after: 'return' } }, 'control never gets past'],
    [{ in: 'Slot::from_str', fields: { n: 'self.0.swap(1, order)' } }, "changes the target's state"],
    [{ in: 'Slot::FromStr::from_str', fields: { slot: '$result' } }, "`Slot` doesn't implement `Debug`"],
  ])('in %j is tied to its probe', async (probe, message) => {
    const { problems } = await slot.trace({
      build: 'rustc --crate-type lib --emit metadata lib.rs',
      run: 'true',
      probes: [{ event: 'Call', file: 'lib.rs', at: 'exit', ...probe }],
    });
    expect(problems[0]).toMatchObject({ probe: 'Call@0', message: expect.stringContaining(message) });
  });
});

it.each([
  'deny(warnings)',
  'deny(unused, unused_qualifications, rust_2018_idioms, single_use_lifetimes, unit_bindings, unreachable_pub)',
  'forbid(unused_must_use, unused_qualifications, unreachable_pub, elided_lifetimes_in_paths, missing_debug_implementations)',
])('adds no warning to a crate that says %s', async (lints) => {
  const source = `#![${lints}]
    #[derive(Debug)] pub struct Door(std::sync::Mutex<u8>);
    impl Door {
      pub fn enter(&self) { let mut inside = self.0.lock().unwrap(); *inside += 1; }
      pub async fn later(&self, n: u8) -> u8 { n + 1 }
    }`;
  const { status, output } = await target(folderWith({ 'lib.rs': source })).trace({
    build: 'rustc --edition 2021 --crate-type lib --emit metadata lib.rs 2>said; cat said; test ! -s said',
    run: 'true',
    helpers: { 'lib.rs': 'use std::fmt;\n#[inline]\nfn spare(n: u8) -> u8 { let mut m = 1; m }' },
    probes: [
      { event: 'Enter', file: 'lib.rs', in: 'enter', at: 'exit', fields: { inside: '*inside' } },
      { event: 'Later', file: 'lib.rs', in: 'later', at: 'exit', when: 'n > 0', fields: { n: '$result' } },
      { event: 'Sum', file: 'lib.rs', in: 'later', at: { after: 'n + 1' }, fields: { n: 'n' } },
    ],
  });
  expect({ status, output }).toEqual({ status: 'traced' });
});
