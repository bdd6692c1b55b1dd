import { describe, expect, it } from 'vitest';
import { outlineOf, textsOf } from '../../../tools/code/parse/outline.ts';
import { parseSource } from '../../../tools/code/parse/parse.ts';

describe('a declaration among macros', () => {
  it.each([
    ['cpp', 'class LIB_API Node : public Base { API explicit Node(int n); int get() { return 1; } };', 'Node Node.get'],
    ['cpp', 'struct ALIGNED(64) DB final { API DB() : a{1}, b(2) {} API ~DB() {} };', 'DB DB.DB DB.~DB'],
    [
      'cpp',
      'template <class T> class LIB_API DEPRECATED("x") Box { T get() const NOEXCEPT { return t; } };',
      'Box Box.get',
    ],
    ['cpp', 'enum class API Role : int { A };\nnamespace lib ABI_TAG(v1) { void f() {} }', 'Role f'],
    [
      'cpp',
      'LIB_NAMESPACE_BEGIN\nNode::Node() {}\nLIB_NAMESPACE_END\nOPEN(a, b)\nStatus f() {}\nCLOSE(a, b)',
      'Node.Node f',
    ],
    ['cpp', 'NS_BEGIN(a)\nusing namespace std;\nNS_BEGIN(b)\ntemplate <class T> T f(T t) { return t; }', 'f'],
    ['cpp', 'class A {\n  Q_OBJECT\npublic slots:\n  void run() OVERRIDE {}\n  NO_COPY(A)\n};', 'A A.run'],
    ['cpp', 'Status A::Write(int n) EXCLUSIVE_LOCKS_REQUIRED(mu_) NO_ANALYSIS { return s; }', 'A.Write'],
    ['cpp', 'API std::vector<int> WINAPI all() {}\nAPI bool operator==(A a, A b) PURE {}', 'all operator=='],
    ['cpp', 'auto f() -> int REQUIRES(mu) { return 1; }\nvoid g() & LOCKED(mu) {}', 'f g'],
    ['cpp', 'TEST_F(Suite, Name) { run(); }\nNS_END\nint main() {}', 'TEST_F main'],
    ['c', 'static int __init start(void) {}\nstatic void __drop(lock_t *l) __releases(l) {}', 'start __drop'],
    ['c', 'API(const char *) name(IN int a, char __user *b, int c UNUSED) {}', 'name'],
    ['c', 'LibApi(obj_t *) keep(obj_t *o) {}\n#define keep(o) keep(cast(o))\n', 'keep'],
    ['c', 'module_init(start)\nstatic noinline node_t *find(void) {}\nBOOL WINAPI MAIN(int a) {}', 'find MAIN'],
    ['c', '__BEGIN_DECLS\ntypedef struct { int a; } PACKED wire_t;\nint f(void) {}\n__END_DECLS', 'wire_t f'],
    ['c', 'int old(a, b) int a; node_t b; { return a; }\nint (*pick(int n))(int);\nint g(void) {}', 'old g'],
    ['c', '#define TWO(a) do { /* one */ \\\n a; } while (0)\n#if __has_include(<x.h>)\nint f(void) {}\n#endif', 'f'],
    ['c', '#ifdef A\nint f(int a) {\n#else\nint f(void) {\n#endif\n return 1; }\nint g(void) {}', 'f g'],
    ['c', '#ifdef A\r\nint f(void) {}\r\n#else\r\nAPI int f(void) PURE {}\r\n#endif\r\n', 'f f'],
    ['c', '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void) {}\n#ifdef __cplusplus\n}\n#endif', 'f'],
    ['c', 'int f(void) {\n#if A\n if (a) {\n#elif B\n if (b) {\n#endif\n } }\nint g(void) {}', 'f g'],
  ])('%s: %s', (language, text, names) => {
    expect(parseSource(language, text).hasError).toBe(false);
    expect(outlineOf(language, text).definitions.map(({ name }) => name)).toEqual(names.split(' '));
  });

  it('keeps its fields', () => {
    const text = `class A { int term_ GUARDED_BY(mu_) = 0; std::set<int> votes_ GUARDED_BY(mu_); Log* log_ PT_GUARDED_BY(mu_);
      std::atomic<int> n_ ALIGNED(8){0}; int ring_[4] GUARDED_BY(mu_); LIST_HEAD(a, b) all_; };`;
    expect(textsOf(outlineOf('cpp', text).facts, 'field')).toEqual(['term_', 'votes_', 'log_', 'n_', 'ring_', 'all_']);
  });
});

it.each([
  ['c', 'each(p, list)\n  n++;\nm++;', ['each(p, list)\n  n++;', 'm++;']],
  ['c', 'each(p, list) ++n; FOREACH(int x, xs) *p = x;', ['each(p, list) ++n;', 'FOREACH(int x, xs) *p = x;']],
  ['c', 'LOCK(m)\nn++;\nPy_END_THREADS\nreturn;', ['LOCK(m)', 'n++;', 'Py_END_THREADS', 'return;']],
  ['c', 'forever { n++; }\nLIST(int) *all = 0;', ['forever { n++; }', 'LIST(int) *all = 0;']],
  ['c', 'a && B && f(x); f(x) && g(y); find(k)(v);', ['a && B && f(x);', 'f(x) && g(y);', 'find(k)(v);']],
  ['c', 'at(p)++; n\n++; node_t\n  x; *at(p) *= 2;', ['at(p)++;', 'n\n++;', 'node_t\n  x;', '*at(p) *= 2;']],
  ['cpp', 'Task{1}.run(); a < b and f(c); delete p;', ['Task{1}.run();', 'a < b and f(c);', 'delete p;']],
  ['cpp', 'BOOST_FOREACH(const T& t, ts) { use(t); }', ['BOOST_FOREACH(const T& t, ts) { use(t); }']],
])('the statements of %s %j read as they are written', (language, body, statements) => {
  const root = parseSource(language, `void f() {\n${body}\n}`);
  expect(root.hasError).toBe(false);
  expect(root.descendantsOfType('compound_statement')[0].namedChildren.map(({ text }) => text)).toEqual(statements);
});

it("reads Go's `new` with a type or an expression", () => {
  const statements = ['a = new(n.b + 1)', 'c = new([]int)', 'd = new(f(")", new(2)))', 'e++'];
  const root = parseSource('go', `package p\nfunc f() {\n${statements.join('\n')}\n}`);
  expect(root.hasError).toBe(false);
  expect(root.descendantsOfType('block')[0].namedChildren.map(({ text }) => text)).toEqual(statements);
});
