import { describe, expect, it } from 'vitest';
import { instrument } from '../../tools/probe/instrument/instrument.ts';
import { OWNED } from '../../tools/probe/languages/emits.ts';
import { probesSchema } from '../../tools/probe/probes-schema.ts';
import { folderWith } from '../support/folders.ts';

const HEADER =
  '#define BOTH(x) x++; x++\n#define OPEN(i) for (i = 0; i < 2; i++) {\n#define DONE(x) x++;\n#define CHECK(x) if (x) g(x)\n';

/** In the text, `@` stands for a probe's code. */
async function probed(file, source, probe, more = {}) {
  const original = folderWith({ [file]: source, 'lib.h': HEADER });
  const probes = probesSchema.parse({ run: 'true', probes: [{ event: 'E', file, in: 'f', ...probe }], ...more });
  const { problems, sites, files } = await instrument(probes, original, original);
  return { problems, lines: sites.map(({ line }) => line), files, text: files[0]?.text.replace(OWNED, '@') };
}
const inC = (body, at) => probed('a.c', `#include "lib.h"\n\nvoid f(int n) {\n${body}\n}\n`, { at });

describe('a probe that cannot be placed safely', () => {
  it.each([
    ['if (n) n++;\n#ifdef A\nelse n--;\n#endif', { after: 'if' }, /line 4 that is right only for some arms/],
    ['if (n)\n#ifdef A\nn++;\n#endif\nn--;', { after: 'if' }, /only for some arms/],
    ['#ifndef A\n#else\nn =\n#endif\ng(n);', { before: 'g(' }, /only for some arms/],
    ['#ifdef A\nif (n) {\n#else\nwhile (n) {\n#endif\n}', { after: 'while' }, /only for some arms/],
    ['UNKNOWN(n)\nn++;', { after: 'UNKNOWN' }, /the macro UNKNOWN \(line 4\) hides where it ends/],
    ['if (n) UNKNOWN(n)\nn++;', { after: 'if' }, /macro UNKNOWN/],
    ['if (n) BOTH(n);', { before: 'BOTH' }, /macro BOTH/],
    ['OPEN(n)\n  g(n);\n  g(0);\nCLOSE', { after: 'OPEN' }, /macro OPEN/],
    ['DONE(n)\n  g(n);', { after: 'DONE' }, /macro DONE/],
    ['if (n) UNLESS(n > 1) g(1); else g(2);', { before: 'UNLESS' }, /macro UNLESS/],
    ['if (n) CHECK(n); else g(2);', { before: 'CHECK' }, /macro CHECK/],
    ['#pragma omp single\nn++;', { after: 'n++' }, /`#pragma omp` applies to it/],
    ['n = 1 +\n@ 2 n++;', { after: 'n =' }, /cannot parse line 4/],
  ])('is refused: %j %j', async (body, at, message) => {
    expect((await inC(body, at)).problems).toMatchObject([{ probe: 'E@0', message: expect.stringMatching(message) }]);
  });

  it('is refused beside syntax that the grammar lacks, and not beyond it', async () => {
    const source = 'package p\nfunc f() {\n\ta()\n\tb()\n\tc = g(1 ?? 2\n\td++\n}\n';
    expect((await probed('a.go', source, { at: { after: 'c =' } })).problems[0].message).toContain('cannot parse');
    expect((await probed('a.go', source, { at: { after: 'a()' } })).text).toContain('\ta(); @');
  });

  it('is refused at the exit of a C function whose parameters vary', async () => {
    const source = 'int f(int a\n#ifdef B\n, int b\n#endif\n) { return a; }\n';
    expect((await probed('a.c', source, { at: 'exit' })).problems[0].message).toContain('only for some arms');
    expect((await probed('a.c', source, { at: 'entry' })).text).toContain(') {@  return a; }');
  });
});

describe('a probe beside a macro', () => {
  it.each([
    ['UNKNOWN(n)\nn++;', { before: 'n++' }, 'UNKNOWN(n)\n{ @ n++; }'],
    ['BOTH(n);', { after: 'BOTH' }, 'BOTH(n);@'],
    ['DONE(n)\nn++;', { after: 'DONE' }, 'DONE(n)@'],
    ['LOCAL int m = n;', { before: 'int m' }, '@ LOCAL int m'],
    ['n = va_arg(all, char *);', { after: 'n =' }, 'char *);@'],
    ['each(n)\n  g(n);', { after: 'each' }, '  g(n);@'],
  ])('%j %j', async (body, at, text) => {
    expect((await inC(body, at)).text).toContain(text);
  });
});

describe('a place that has several versions', () => {
  it.each([
    ['a.c', '#ifdef A\nvoid f(void) {}\n#endif\n#if B > 1\nvoid f(void) {}\n#endif', 'entry', [2, 5]],
    ['a.c', 'void f(void) {\n#if A\nn = 1;\n#else\nn = 2;\n#endif\n}', { after: 'n =' }, [3, 5]],
    ['a.c', '#if A\nvoid f(void) { g(); }\n#else\nvoid f(void) { h(); }\n#endif', { after: 'h(' }, [4]],
    [
      'a.c',
      'void f(void) {\n#if A\nif (a) { g();\n#else\nif (b) { g();\n#endif\ng(); } }',
      { after: 'g(', nth: 2 },
      [5],
    ],
    ['a.c', '#ifdef A\nint wide(void) {\n#else\nint f(void) {\n#endif\nreturn 1; }', 'exit', [2]],
    ['a.rs', '#[cfg(unix)]\nmod m { fn f() {} }\n#[cfg(windows)]\nmod m { fn f() {} }', 'exit', [2, 4]],
    ['a.rs', 'fn f() {\n#[cfg(a)] g(1);\n#[cfg(not(a))] g(2);\n}', { after: 'g(' }, [2, 3]],
  ])('gets the probe in each: %s %j', async (file, source, at, lines) => {
    expect(await probed(file, source, { at })).toMatchObject({ problems: [], lines });
  });

  it.each([
    ['a.cc', '#ifdef A\nvoid f(int) {}\nvoid f(long) {}\n#endif', 'entry'],
    ['a.c', 'void f(void) {\n#if A\nn = 1;\n#endif\n#if B\nn = 2;\n#endif\n}', { after: 'n =' }],
    ['a.rs', '#[cfg(a)]\nmod m { impl T<A> { fn f() {} } impl T<B> { fn f() {} } }', 'entry'],
  ])('is not one that can be compiled twice: %s %j', async (file, source, at) => {
    expect((await probed(file, source, { at })).problems[0].message).toMatch(/several functions|starts 2 statements/);
  });

  it('has its tracer and its helpers outside the conditional', async () => {
    const source = '#include <a>\n#if A\n\nvoid f(std::string s) {}\n#else\nvoid f(std::string s) {}\n#endif\n';
    const helpers = { 'a.cc': 'int seen(int n) { return n; }' };
    const { text } = await probed('a.cc', source, { in: 'f(std::string)', at: 'entry' }, { helpers });
    expect(text).toMatch(/^#include <a>\n#include "tlafit_tracer_a_cc.h"\n#line 2\n@ \n#line 2\n#if A\n/);
  });

  it('reads under the lock whichever version takes it', async () => {
    const rust = 'fn f(m: M) {\n#[cfg(a)] let g = m.lock();\n#[cfg(not(a))] let g = m.lock().unwrap();\n}';
    const { text } = await probed('a.rs', rust, { at: 'exit' });
    expect(text.match(/#\[cfg\S+ let mut g =/g)).toEqual(['#[cfg(a)] let mut g =', '#[cfg(not(a))] let mut g =']);
    const cpp = 'void f() {\n#if A\nstd::lock_guard<M> g(m);\n#else\nstd::scoped_lock g(m);\n#endif\n}';
    expect((await probed('a.cc', cpp, { at: 'exit' })).text.match(/g\(m\);TLAFIT_AT_EXIT/g)).toHaveLength(2);
  });
});

it.each([
  ['LIB_NS_BEGIN\n\nvoid f() {}', '#include "tlafit_tracer_a_cc.h"\n#line 1\nLIB_NS_BEGIN'],
  ['const int NS_PER_US = 1000;\n\nvoid f() {}', '\nconst int NS_PER_US'],
])('includes the tracer outside a namespace that a macro may open: %j', async (source, text) => {
  expect((await probed('a.cc', source, { at: 'entry' })).text).toContain(text);
});

it('tells the tracer no enum, and no member, that may be left out', async () => {
  const source = 'enum a { X,\n#if B\nY,\n#endif\n};\n#if B\nenum b { Z };\nEND\n#endif\nvoid f(void) {}\n';
  const { files } = await probed('a.c', source, { at: 'entry' });
  expect(files[1].text).toMatch(/TLAFIT_ENUMS\(each\) \\\n {2}each\(enum a, X\)\n$/);
});

it('a file in Latin-1 is probed only if its code reads the same as UTF-8', async () => {
  const saved = (text) => probed('a.c', Buffer.from(`${text}\nvoid f(void) {}\n`, 'latin1'), { at: 'entry' });
  expect((await saved('// © René')).problems).toEqual([]);
  expect((await saved('char *name = "René";')).problems[0].message).toContain('not UTF-8');
});
