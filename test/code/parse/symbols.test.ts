import { describe, expect, it } from 'vitest';
import { languageOf, parseSource } from '../../../tools/code/parse/parse.ts';
import { symbolsNamed, symbolsOf } from '../../../tools/code/parse/symbols.ts';

const names = (language, text) => symbolsOf(language, text).map(({ name }) => name);

describe('parseSource', () => {
  it('knows a language by its extension', () => {
    expect(['a/b.go', 'x.h', 'x.c', 'x.tla', 'go'].map(languageOf)).toEqual(['go', 'cpp', 'c', undefined, undefined]);
  });

  it('parses a long text, with indexes that slice it', () => {
    const text = `package p\n// ${'é😀'.repeat(20_000)}\nfunc last() {}\n`;
    const last = parseSource('go', text).lastChild;
    expect(text.slice(last.startIndex, last.endIndex)).toBe('func last() {}');
  });
});

describe('symbolsOf', () => {
  it.each([
    ['go', 'package p\ntype Q[T any] struct{}\nfunc (q *Q[T]) Push() {}\nfunc free() {}', ['Q', 'Q.Push', 'free']],
    ['java', 'class A { A() {} class B { void run() {} } }', ['A', 'A.A', 'A.B', 'A.B.run']],
    ['rust', "struct Q<T>(T);\nimpl<'a, T> Drop for Q<Vec<T>> { fn drop(&mut self) {} }", ['Q', 'Q.drop']],
    ['rust', '#[cfg(test)]\nmod tests { fn check() {} }', ['check']],
    ['c', 'typedef struct { int x; } q_t;\nstatic char **names(void) { return 0; }', ['q_t', 'names']],
    [
      'cpp',
      'template <class T> T& Q<T>::front() {}\nstruct R { bool operator<(R) {} };',
      ['Q.front', 'R', 'R.operator<'],
    ],
    ['python', 'class A:\n    async def run(self):\n        def inner(): pass', ['A', 'A.run', 'A.run.inner']],
    [
      'javascript',
      'class A { #run() {} }\nconst f = () => 1;\nB.prototype.go = function () {};',
      ['A', 'A.#run', 'f', 'B.go'],
    ],
    [
      'typescript',
      'enum E { X }\nabstract class A<T> { on = (): void => {}; run(): void {} }',
      ['E', 'A', 'A.on', 'A.run'],
    ],
  ])('qualifies names in %s', (language, text, expected) => {
    expect(names(language, text)).toEqual(expected);
  });

  it('counts lines from 1, with CRLF too', () => {
    expect(symbolsOf('go', 'package p\r\n\r\nfunc f() {\r\n}\r\n')).toEqual([
      { name: 'f', kind: 'function', startLine: 3, endLine: 4 },
    ]);
  });

  it('keeps the functions around syntax that it does not know', () => {
    expect(names('go', 'package p\nfunc a() { x := new(1 + 2) }\nfunc b() {}')).toEqual(['a', 'b']);
  });

  it('finds a symbol by its whole name first, and else by its ending', () => {
    const symbols = symbolsOf('cpp', 'void run() {}\nvoid A::run() {}\nvoid A::stop() {}\nvoid A::stop(int) {}');
    const lines = (name) => symbolsNamed(symbols, name).map(({ startLine }) => startLine);
    expect(['run', 'A::run', 'stop', 'top'].map(lines)).toEqual([[1], [2], [3, 4], []]);
  });
});
