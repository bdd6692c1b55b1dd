import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { instrument } from '../../tools/probe/instrument/instrument.ts';
import { probesSchema } from '../../tools/probe/probes-schema.ts';
import { fixture, folderWith } from '../support/folders.ts';

const PLACES = {
  java: { event: 'E', file: 'src/shop/Till.java', in: 'Till.handle', at: 'exit' },
  go: { event: 'E', file: 'lease/table.go', in: 'Table.Acquire', at: 'exit' },
};

function instrumented(language, probe, more = {}, specFiles = {}) {
  const probes = probesSchema.parse({ run: 'true', probes: [{ ...PLACES[language], ...probe }], ...more });
  return instrument(probes, folderWith(specFiles), fixture('probe', language, 'repo'));
}

const problemsOf = async (...args) => (await instrumented(...args)).problems.map(({ message }) => message).join('\n');
const withHelper = (language, code, call) =>
  problemsOf(language, { fields: { x: call } }, { helpers: { [PLACES[language].file]: code } });

describe('a probe that does not find its place', () => {
  it.each([
    ['java', { in: 'Till.handel' }, /Did you mean Till\.handle\?[\s\S]*shop\.Till\.handle\(Order\) at line 41/],
    ['java', { in: 'refund' }, /several functions[\s\S]*refund\(long\) at line 65\n.*refund\(long, int\) at line 67/],
    ['java', { in: 'refund(int)' }, /no function[\s\S]*refund\(long\)/],
    ['java', { file: 'Till.java' }, /no such file\. Did you mean src\/shop\/Till\.java\?/],
    [
      'java',
      { at: { before: 'outbox.add(' } },
      /starts 3 statements[\s\S]*nth: 3 is line 55: outbox\.add\("last one"\)/,
    ],
    ['java', { at: { before: 'outbox.add(', nth: 4 } }, /there is no `nth: 4`/],
    ['java', { at: { before: 'outbox.push(' } }, /no statement[^\n]*\n +line 48: outbox\.add\("thanks"\)/],
    ['java', { at: { before: 'stock++', within: 'case BUY' } }, /no statement of shop.Till.handle within `case BUY`/],
    ['java', { at: { before: 'stock++', within: 'case SELL' } }, /nothing in the function starts with `case SELL`/],
    ['java', { at: { after: 'break', nth: 1 } }, /control never gets past `break;` \(line 49\)/],
    ['java', { in: 'countInLock', at: { after: 'try' } }, /control never gets past/],
    ['java', { in: 'countInLock', lock: 'mutex' }, /It takes: lock/],
    ['java', { in: 'countInMethod', fields: { r: '$result' } }, /returns nothing/],
    ['java', { at: 'entry', fields: { r: '$result' } }, /exists only at exit/],
    ['go', { at: { after: 'panic(' } }, /control never gets past/],
    ['go', { in: 'Handlers' }, /has no exit[\s\S]*Handlers\.func1\(int\)/],
    ['go', { file: 'go.mod/table.go' }, /no such file/],
    ['go', { file: 'go.mod' }, /probes go only into/],
  ])('%s %j', async (language, probe, message) => {
    expect(await problemsOf(language, probe)).toMatch(message);
  });

  it.each([
    ['case 1: n++; default: return n;', true],
    ['case 1 -> { return 1; } default -> throw new Error();', true],
    ['case 1: break; default: return n;', false],
    ['case 1: return n;', false],
  ])('after a switch of `%s`: %s', async (cases, refused) => {
    const original = folderWith({ 'A.java': `class A { int f(int n) { switch (n) { ${cases} } } }` });
    const probes = [{ event: 'E', file: 'A.java', in: 'f', at: { after: 'switch' } }];
    const { problems } = await instrument(probesSchema.parse({ run: 'true', probes }), original, original);
    expect(problems.some(({ message }) => message.includes('control never gets past'))).toBe(refused);
  });

  it('is reported with all the others, beside the sites that were found', async () => {
    const probes = [{ in: 'gone' }, { when: 'stock > 0' }, { file: 'Gone.java' }].map((probe) => ({
      ...PLACES.java,
      ...probe,
    }));
    const { problems, sites } = await instrumented('java', {}, { probes });
    expect(problems.map(({ probe }) => probe)).toEqual(['E@0', 'E@2']);
    expect(sites).toMatchObject([
      { probe: 'E@1', symbol: 'shop.Till.handle', startLine: 41, endLine: 61, everyCall: false },
    ]);
  });
});

describe('probes.yaml', () => {
  const collect = { ...PLACES.go, event: undefined, collect: 'E.sent', value: 'r' };
  it.each([
    [[{ ...PLACES.go, fields: { seq: 'n' } }], /`seq` is reserved/],
    [[{ ...PLACES.go, entry: { n: 'a' }, fields: { n: 'b' } }], /has `n` twice/],
    [[{ ...PLACES.go, at: 'entry', entry: { n: 'a' } }], /`entry` belongs to/],
    [[{ ...PLACES.go, opens: 'E' }], /exactly one of/],
    [[collect], /no probe writes the event E/],
    [[{ ...PLACES.go, at: 'entry' }, collect], /before anything can be collected/],
  ])('refuses %j', (probes, message) => {
    expect(probesSchema.safeParse({ run: 'true', probes }).error?.message).toMatch(message);
  });
});

describe('a field that records a constant', () => {
  it.each([
    ['java', true],
    ['java', '"LEADER"'],
    ['java', '(long) 1 + 2'],
    ['java', 'Kind.BUY'],
    ['java', { a: 1, b: 'null' }],
    ['go', 'uint64(limit)'],
    ['go', 'Held'],
    ['go', 'map[string]any{"a": nil}'],
  ])('is refused: %s %j', async (language, x) => {
    expect(await problemsOf(language, { fields: { x } })).toMatch(/`x` is a constant/);
  });

  it('is refused behind a helper', async () => {
    expect(await withHelper('java', 'int one(Order o) { return 1; }', 'one(order)')).toMatch(/is a constant/);
    expect(await withHelper('go', 'func one(t *Table) int { return limit }', 'one(t)')).toMatch(/is a constant/);
  });

  it.each([
    ['java', 'order.kind == Kind.BUY'],
    ['java', '$result'],
    ['java', { type: '"order"', id: 'order.id' }],
    ['go', 'len(t.owners) > limit'],
  ])('is not a comparison with one: %s %j', async (language, x) => {
    expect(await problemsOf(language, { fields: { x } })).toBe('');
  });
});

describe("code that changes the target's state", () => {
  it.each([
    ['java', 'stock = 5'],
    ['java', 'this.stock++'],
    ['java', 'outbox.remove(0)'],
    ['java', 'countInLock()'],
    ['go', 'func() int { t.state = Free; return 1 }()'],
    ['go', 'func() int { delete(t.owners, 1); return 1 }()'],
    ['go', 't.CountDeferred()'],
  ])('is refused in a field and in `when`: %s %s', async (language, code) => {
    expect(await problemsOf(language, { fields: { x: code } })).toMatch(/changes the target's state/);
    expect(await problemsOf(language, { when: code })).toMatch(/changes the target's state/);
  });

  it.each([
    ['java', 'int f(Order o) { o.next = null; return stock; }'],
    ['java', 'int f(Order o) { List<String> mine = outbox; mine.clear(); return stock; }'],
    ['java', 'int f(Order o) { java.util.Collections.sort(outbox); return stock; }'],
    ['go', 'func f(t *Table) int { u := &Table{}; u = t; u.explicit++; return u.explicit }'],
    ['go', 'func f(t *Table) int { c := *t; c.owners[1] = 2; return c.explicit }'],
  ])('is refused in a helper: %s %s', async (language, code) => {
    expect(await withHelper(language, code, language === 'go' ? 'f(t)' : 'f(order)')).toMatch(
      /a helper runs .* changes/,
    );
  });

  it.each([
    ['java', 'Object f(Order o) { Map<String, Object> m = new HashMap<>(); m.put("a", o.id); return m; }'],
    ['java', 'int f(Order o) { int n = stock; for (int i = 0; i < 3; i++) n += i; return n; }'],
    ['go', 'func f(t *Table) any { m := map[uint64]int{}; for k, v := range t.owners { m[k] = v }; return m }'],
    ['go', 'func f(t *Table) any { c := *t; c.owners = nil; n := t.explicit; n++; return []any{&c, n} }'],
    ['go', 'func f(t *Table) (out []int) { for k := range t.seen { out = append(out, k) }; sort.Ints(out); return }'],
  ])('is not a helper that builds a value of its own: %s %s', async (language, code) => {
    expect(await withHelper(language, code, language === 'go' ? 'f(t)' : 'f(order)')).toBe('');
  });

  it.each([
    ['ids.iter().sorted().count()', 0],
    ['ids.sort_unstable()', 1],
  ])('is told from a Rust method whose name only starts alike: %s', async (x, problems) => {
    const probe = { event: 'E', file: 'lib.rs', in: 'f', at: 'entry', fields: { x } };
    const repo = folderWith({ 'lib.rs': 'fn f(ids: &mut Vec<u8>) {}' });
    const report = await instrument(probesSchema.parse({ run: 'true', probes: [probe] }), folderWith(), repo);
    expect(report.problems).toHaveLength(problems);
  });

  it.each(['stock}); evil(new Object[] {1', 'stock, stock', 'stock /*', 'stock\\u0029'])(
    'cannot break out of its expression: %s',
    async (x) => {
      expect(await problemsOf('java', { fields: { x } })).toMatch(/is not whole|write the character itself/);
    },
  );

  it('cannot take over a call by overloading it', async () => {
    expect(await withHelper('java', 'void refund(int id) {}', 'stock')).toMatch(/has the name of one of the target's/);
  });
});

describe('a driver', () => {
  const withDriver = (path, text = 'package main', probe = {}) =>
    problemsOf('go', probe, { driver: { 'drive.go': path } }, { 'drive.go': text });

  it.each([
    ['lease/table.go', /is a file of the target/],
    ['lease', /is a folder/],
    ['go.mod/main.go', /go\.mod is a file/],
    ['../main.go', /leads outside/],
    ['/main.go', /not a path inside the copy/],
    ['.git/hooks/main.go', /not a path inside the copy/],
  ])('cannot go to %s', async (path, message) => {
    expect(await withDriver(path)).toMatch(message);
  });

  it('must come from the spec folder', async () => {
    expect(await problemsOf('go', {}, { driver: { '../drive.go': 'main.go' } })).toMatch(/leads outside/);
  });

  it('cannot be probed, nor can a file outside the target', async () => {
    expect(await withDriver('main.go', 'package main', { file: 'main.go' })).toMatch(/only in the target's own files/);
    expect(await problemsOf('go', { file: '../spec/drive.go' })).toMatch(/leads outside/);
    const original = folderWith();
    symlinkSync(fixture('probe/go/repo/lease'), join(original, 'lease'));
    const { problems } = await instrument(probesSchema.parse({ run: 'true', probes: [PLACES.go] }), original, original);
    expect(problems[0].message).toMatch(/leads outside/);
  });

  it('cannot name the tracer, and neither can a helper or a command', async () => {
    expect(await withDriver('main.go', 'package main\nimport "example.com/leases/tlafit_tracer"')).toMatch(
      /line 2: .* belongs to the tracer/,
    );
    expect(await withHelper('java', 'int f() { TlafitTracerTill.mark(); return stock; }', 'f()')).toMatch(
      /belongs to the tracer/,
    );
    expect(await problemsOf('go', {}, { run: 'echo {} >> $TLAFIT_TRACER_LOG/all' })).toMatch(
      /`run` command.*belongs to the tracer/,
    );
  });

  it('has its writes to probed state listed, and no others', async () => {
    const java = `package shop;
      class Drive {
        int stock;
        void run() throws Exception {
          Till till = new Till();
          stock = 1;
          till.other = 2;
          till.stock = 3;
          Till.class.getDeclaredField("seen").setAccessible(true);
        }
      }`;
    const inJava = await instrumented(
      'java',
      { fields: { n: 'stock' } },
      { driver: { 'D.java': 'test/shop/D.java' } },
      { 'D.java': java },
    );
    expect(inJava.driverWrites.map(({ line }) => line)).toEqual([8, 9]);
    const go =
      'package lease\nfunc drive() {\n\tt := New()\n\towners := []int{0}\n\towners[0]++\n\tt.owners[1] = 2\n\tt = nil\n}';
    const inGo = await instrumented(
      'go',
      { fields: { n: 't.owners' } },
      { driver: { 'd.go': 'lease/d.go' } },
      { 'd.go': go },
    );
    expect(inGo.driverWrites).toEqual([{ file: 'd.go', line: 6, code: 't.owners[1] = 2' }]);
  });
});

it("tells a C driver's own fields and its messages from the target's state", async () => {
  const target = `#include "node.h"

    void ask(node *n) { msg m; m.entries = n->log; n->term++; post(&m); }
    void take(node *n, msg *r) { n->log = r->entries; }`;
  const driver = `struct host { node *r; };
    void go(struct host *h, msg *m) {
      h->r = node_new();
      m->entries = 0;
      h->r->term = 7;
    }`;
  const probe = {
    event: 'Take',
    file: 'node.c',
    in: 'take',
    at: 'exit',
    fields: { term: 'n->term', got: 'r->entries' },
  };
  const probes = probesSchema.parse({ run: 'true', driver: { 'd.c': 'test/d.c' }, probes: [probe] });
  const { driverWrites } = await instrument(probes, folderWith({ 'd.c': driver }), folderWith({ 'node.c': target }));
  expect(driverWrites.map(({ code }) => code)).toEqual(['h->r->term = 7']);
});

it('collects for several events with one probe', () => {
  const collector = {
    collect: ['E.sent', 'F.sent'],
    file: 'src/shop/Wire.java',
    in: 'send',
    at: 'entry',
    value: 'text',
  };
  const parse = (...events) =>
    probesSchema.parse({ run: 'true', probes: [...events.map((event) => ({ ...PLACES.java, event })), collector] });
  expect(parse('E', 'F').probes.map(({ id }) => id)).toEqual(['E@0', 'F@1', 'E.sent@2', 'F.sent@2']);
  expect(() => parse('E')).toThrow('no probe writes the event F');
});

it('takes no folder beside a Go file for a part of its package', async () => {
  const probe = { event: 'E', file: 'a.go', in: 'f', at: 'entry', fields: { x: 'x' } };
  const original = folderWith({ 'a.go': 'package a\nfunc f(x int) {}\n', 'client.go/b.go': 'package b\n' });
  const found = await instrument(probesSchema.parse({ run: 'true', probes: [probe] }), folderWith(), original);
  expect(found).toMatchObject({ problems: [], sites: [{ symbol: 'f' }] });
});
