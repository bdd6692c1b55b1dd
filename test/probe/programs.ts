/**
 * Random programs out of awkward forms. Each step and each condition prints its own number, so the output says what ran.
 * In a form, $S is a step, $B some statements, $N a new name, $C a condition whose `if` can be probed before, and $A one
 * whose `if` can also be probed after.
 */

const C_FORMS = [
  'if ($A) $S',
  'if ($A) $S else $S',
  'if ($A) {\n$B\n} else if ($C) {\n$B\n}',
  'if ($C) return total;',
  'for (int $N = 0; $N < 2; $N++) $S',
  'switch (total % 3) {\ncase 0: $S\n#ifdef WITH_A\ncase 1: $S break;\n#endif\ndefault: $S\n}',
  'if ($A) goto $N;\n$S\n$N:\n#ifdef WITH_B\n$S\n#endif\n$S',
  '#ifdef WITH_A\n$B\n#elif defined WITH_B\n$B\n#else\n$B\n#endif',
  '#ifndef WITH_A\nif ($C)\n  $S\nelse\n#endif\n  $S',
  'if ($C)\n#ifdef WITH_A\n  $S\n#endif\n$S',
  'if ($A)\n#ifdef WITH_B\n  $S\n#else\n  $S\n#endif',
  'if ($C) $S\n#if defined(WITH_B)\nelse $S\n#endif\n$S',
  '#ifdef WITH_A\nif ($C) {\n#else\n$S\nif ($C) {\n#endif\n$B\n}',
  '#ifdef WITH_B\nif ($C) {\n#endif\n$B\n#if !defined(WITH_B)\n$S\n#else\n}\n#endif',
  '#ifdef WITH_A\nif (total % 2)\n#endif\n#ifndef WITH_B\nif (total % 3)\n#endif\n$S',
  'if (total % 5 < 3\n#ifdef WITH_A\n  && total % 2\n#else\n  - 1\n#endif\n) $S',
  'if ($A)\n#define $N 1\n  $S',
  "#if 0\nthis isn't code {\n#endif\n$S",
  'twice($N)\n  $S',
  'twice($N) {\n$B\n}',
  'if ($A)\n  twice($N) $S',
  'FOR_EACH(int, $N)\n  if ($A) $S',
  'ON\n  $S',
  'WHEN(total % 2)\n$S',
  'STIR(1)\n$S',
  'UNUSED int $N = total;\n$S',
  'if (total % 4 < LOOSE) $S',
  'show(total % 4 < 2);',
];
const C_HEADER = String.raw`#include <stdio.h>
#define twice(i) for (int i = 0; i < 2; i++)
#define FOR_EACH(type, i) for (type i = 0; i < 2; i++)
#define WHEN(x) if (x)
#define ON if (total % 2)
#define STIR(by) total += by;
#define LOOSE 2 ? total % 2 : 1
#define show(x) fprintf(stdout, "%s %d %d\n", #x, x, __LINE__)
#define UNUSED __attribute__((unused))
#define API __attribute__((visibility("default")))
#define LOCAL static
#define RETURNS(type) type
#define HOLDS(lock)
#define LIB_BEGIN namespace lib {
#define LIB_END }
static int total, steps;
static int step(int id) { printf("#%d\n", id); return (total * 7 + id + steps++) % 1009; }
`;
const C_STEPS = {
  steps: ['total = step($K);'],
  conditions: ['step($K) % 4 < 2', 'step($K) % 2 && total > 300'],
  ifText: 'if (step($K)',
  count: 'steps',
};
const callAll = (names, call) => [...names, ...names, ...names].map(call).join('\n');

/** « and » stand for Python's indentation. */
function indented(text) {
  let depth = 0;
  return text.replace(/ «|»|\n/g, (mark) => {
    depth += { ' «': 1, '»': -1, '\n': 0 }[mark];
    return mark === '»' ? '' : `\n${'\t'.repeat(depth)}`;
  });
}

export const DIALECTS = {
  c: {
    ...C_STEPS,
    forms: [...C_FORMS, 'puts(__func__);'],
    file: 'main.c',
    functions: [
      'API int $F(int by UNUSED) {\n$B\nreturn total;\n}',
      'LOCAL\nRETURNS(int) $F(UNUSED int by) HOLDS(lock)\n{\n$B\nreturn total;\n}',
      '#ifdef WITH_A\nint $F(int by) {\n$B\nreturn by;\n}\n#else\nint $F(long by) {\n$B\nreturn total;\n}\n#endif',
      '#ifdef WITH_A\nint $F(int by) {\n#else\nlong $F(long by) {\n$S\n#endif\n$B\nreturn total + by;\n}',
      '#ifdef WITH_B\nint $F(int by)\n#else\nstatic int $F(short by)\n#endif\n{\n$B\nreturn total + by;\n}',
      '#ifndef WITH_B\nstatic\n#endif\nint $F(int by) {\n$B\n#ifdef WITH_A\nreturn by; }\n#else\nreturn total; }\n#endif',
    ],
    files: (functions, names) => ({
      'lib.h': C_HEADER,
      'main.c': `#include "lib.h"\n${functions}\nint main(void) {\n${callAll(names, (name) => `printf("%d\\n", (int)${name}(1));`)}\n}\n`,
    }),
  },
  cpp: {
    ...C_STEPS,
    forms: [...C_FORMS, 'try { $S } catch (...) { $S }', '[&]() HOLDS(lock) { $S }();'],
    file: 'main.cc',
    functions: [
      'API int $F(int by UNUSED) const HOLDS(lock) {\n$B\nreturn total;\n}',
      '#ifdef WITH_A\nint $F(int by) {\n$B\nreturn by;\n}\n#else\nint $F(int) {\n$B\nreturn total;\n}\n#endif',
      '#ifdef WITH_B\nint $F(int by) {\n#else\nint $F(long by) const {\n#endif\n$B\nreturn total + by;\n}',
    ],
    files: (functions, names) => ({
      'lib.h': C_HEADER,
      'main.cc': `#include "lib.h"\n\nLIB_BEGIN\nclass API Box {\npublic:\nint size HOLDS(lock) = 0;\n${functions}\n};\nLIB_END
int main() {\n${callAll(names, (name) => `printf("%d\\n", lib::Box().${name}(1));`)}\n}\n`,
    }),
  },
  go: {
    steps: ['total = step($K)', 'last = new(step($K) + 1)', 'total = *new(step($K) * *new(2 - 1))'],
    conditions: ['step($K)%4 < 2', 'step($K)%2 == 0 && *new(total + 1) > 300'],
    ifText: 'if step($K)',
    count: 'steps',
    forms: [
      'if $A {\n$B\n}',
      'if $A { $S } else if $A {\n$B\n} else { $S }',
      'if $C { return total }',
      '$N:\nfor range 2 {\n$B\nif $A { continue $N }\n$S\n}',
      'switch total % 3 {\ncase 0:\n$S\nfallthrough\ncase 1:\n$B\ndefault:\n$S\n}',
      'defer func() { $S }()',
      '_ = new([]int)\n_ = new([]int{1})\n$S',
    ],
    file: 'main.go',
    functions: ['func $F() int {\n$B\nreturn total + *last\n}'],
    files: (functions, names) => ({
      'go.mod': 'module m\n\ngo 1.26\n',
      'main.go': `package main\nimport "fmt"\nvar total, steps int\nvar last = new(int)
func step(id int) int { fmt.Printf("#%d\\n", id); steps++; return (total*7 + id + steps) % 1009 }
${functions}\nfunc main() {\n${callAll(names, (name) => `fmt.Println(${name}())`)}\n}\n`,
    }),
  },
  rust: {
    steps: ['self.total.set(self.step($K));'],
    conditions: ['self.step($K) % 4 < 2', 'self.step($K) % 2 == 0 && self.total.get() > 300'],
    ifText: 'if self.step($K)',
    count: 'self.steps.get()',
    forms: [
      'if $A {\n$B\n} else { $S }',
      'if $C { return 1; }',
      '#[cfg(a)]\n$S',
      '#[cfg(not(a))]\n// Why.\n#[allow(unused)]\n$S',
      '#[cfg_attr(a, cfg(b))] $S',
      '#[cfg(b)]\nif $A {\n$B\n}',
      '#[cfg(any(\n  a,\n  b\n))]\n{\n$B\n}',
      'match self.total.get() % 3 {\n#[cfg(b)]\n0 => { $S }\n1 => { $S }\n_ => {}\n}',
      'for _ in 0..2 {\n$S\n#[cfg(b)]\nbreak;\n}',
    ],
    file: 'main.rs',
    functions: [
      'fn $F(&self) -> u32 {\n$B\nself.total.get()\n}',
      '#[cfg(a)]\nfn $F(&self) -> u32 {\n$B\n1\n}\n#[cfg(b)]\nfn $F(&self) -> u32 {\n$B\n2\n}',
      'fn $F(&self) -> u32 {\n$B\n#[cfg(a)]\nif $A { 1 } else { 2 }\n#[cfg(not(a))]\nif $A { 3 } else { 4 }\n}',
    ],
    files: (functions, names) => ({
      'main.rs': `use std::cell::Cell;\n#[derive(Default)]\nstruct Till { total: Cell<u32>, steps: Cell<u32> }\nimpl Till {
fn step(&self, id: u32) -> u32 { println!("#{id}"); self.steps.set(self.steps.get() + 1); (self.total.get() * 7 + id + self.steps.get()) % 1009 }
${functions}\n}\nfn main() {\nlet till = Till::default();\n${callAll(names, (name) => `println!("{}", till.${name}());`)}\n}\n`,
    }),
  },
  java: {
    ...C_STEPS,
    conditions: ['step($K) % 4 < 2', 'step($K) % 2 == 0 && total > 300'],
    forms: [
      'if ($A) $S else if ($A) $S',
      'if ($C) return total;',
      '$N: for (int $N = 0; $N < 2; $N++) {\n$B\nif ($A) continue $N;\n$S\n}',
      'switch (total % 3) {\ncase 0: $S\ncase 1: $S break;\ndefault: $S\n}',
      'switch (total % 2) {\ncase 0 -> $S\ndefault -> { $B }\n}',
      'try {\n$B\n} finally { $S }',
    ],
    file: 'Main.java',
    functions: ['static int $F() {\n$B\nreturn total;\n}'],
    files: (functions, names) => ({
      'Main.java': `class Main {\nstatic int total, steps;
static int step(int id) { System.out.println("#" + id); return (total * 7 + id + steps++) % 1009; }
${functions}\npublic static void main(String[] args) {\n${callAll(names, (name) => `System.out.println(${name}());`)}\n}\n}\n`,
    }),
  },
  python: {
    steps: ['box.total = step($K)'],
    conditions: ['step($K) % 4 < 2', 'step($K) % 2 and not 0 < box.total < 300'],
    ifText: 'if step($K)',
    count: 'box.steps',
    forms: [
      'if $A: $S; $S  # why',
      'if $A: $S\nelif box.total % 2: $S\nelse: «$B»',
      'if $C: return box.total, 1',
      'if $A: \\\n  $S',
      'for $N in range(2): «$B\nif $A: continue\n$S»\nelse: $S',
      'try: «$B\n# why»\nexcept KeyError: pass\nfinally: $S',
      'with box.lock: $S',
      'match box.total % 2: «case 0: $S\ncase _: «$B»»',
      "print('''a\n  if b: \n''', (1,\n2))\n$S",
      '@(lambda f: f())\n\ndef $N(): «$S»',
      'print(box.total % 2 or "none", [n for n in range(3) if n > box.total % 3])',
    ],
    file: 'main.py',
    functions: [
      'def $F(): «"Why."\n$B\nreturn box.total»',
      'def $F(): $S; return box.total',
      '@finished\nasync def $F(): «$B\nawait asyncio.sleep(0)\n$B»',
      '@listed\ndef $F(): «$B\nyield 1\n$S»',
    ],
    files: (functions, names) => ({
      'main.py': indented(`"Why."\nfrom __future__ import annotations\nimport asyncio, threading, types
box = types.SimpleNamespace(total=0, steps=0, lock=threading.RLock())
finished, listed = lambda f: lambda: asyncio.run(f()), lambda f: lambda: list(f())
def step(id): «print(f"#{id}"); box.steps += 1\nreturn (box.total * 7 + id + box.steps) % 1009»
${functions}\n${callAll(names, (name) => `print(${name}(), ${name}.__doc__)`)}\n`),
    }),
  },
  javascript: {
    ...C_STEPS,
    steps: ['total = step($K)'],
    forms: [
      'if ($A) $S\nelse if ($A) $S; else $S',
      'if ($C) return total, 1',
      '$N: for (const $N of [1, 2]) {\n$B\nif ($A) continue $N\n$S\n}',
      'switch (total % 3) {\ncase 0: $S\ncase 1: $S; break\ndefault: $S\n}',
      'try {\n$B\n} catch {} finally { $S }',
      'do $S; while (false)',
      'console.log([1].map(() => $S))',
      '$S // why\n;[1].forEach(() => { $S })',
      'console.log($N(), total % 2 || "none", this === undefined)\nfunction $N() { return 1 }',
    ],
    file: 'main.js',
    functions: [
      "function $F() {\n'use strict'\n$B\nreturn total\n}",
      'const $F = async () => {\n$B\nawait null\nfor await (const one of [1, 2]) $S\n$B\n}',
      'const $F = () => ({ total })',
      'const $F = () => $S',
      'function* $F() {\n$B\nyield\nyield* [1]\n$S\n}',
    ],
    // Another task counts its turns, so a probe that waits shows.
    files: (functions, names) => ({
      'main.js': `let total = 0, steps = 0, turns = 0
function step(id) { console.log('#' + id); return (total * 7 + id + steps++) % 1009 }
${functions}\nconst whole = (result) => (result?.next ? [...result] : result)
;(async () => { while (turns++ < 1000) await null })()
;(async () => {\n${callAll(names, (name) => `console.log(await whole(${name}()), turns)`)}\n})()\n`,
    }),
  },
};

/** A program that has every form, and its probes. `step` is the number that a probe's statement prints first. */
export function programOf(dialect, seed) {
  let state = seed;
  const random = (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  };
  const pick = (all) => all[random(all.length)];
  const [unused, probes, names, functions] = [[...dialect.forms], [], [], []];
  let numbers = 0;

  function numbered(text, anchor, sides) {
    const step = ++numbers;
    for (const side of sides)
      probes.push({
        in: names.at(-1),
        at: { [side]: anchor.replace('$K', step) },
        step,
        side,
        isStep: text === anchor,
      });
    return text.replace('$K', step);
  }

  function filled(form, depth) {
    const name = `n${++numbers}`;
    const statement = () =>
      filled(depth < 2 && unused.length > 0 ? unused.splice(random(unused.length), 1)[0] : '$S', depth + 1);
    return form.replace(/\$([SBNCAF])/g, (_, hole) => {
      if (hole === 'N' || hole === 'F') return hole === 'N' ? name : names.at(-1);
      if (hole === 'B') return depth === 0 ? `${statement()}\n${statement()}` : statement();
      if (hole !== 'S')
        return numbered(pick(dialect.conditions), dialect.ifText, hole === 'A' ? ['before', 'after'] : ['before']);
      const step = pick(dialect.steps);
      return numbered(step, step, ['before', 'after']);
    });
  }

  while (unused.length > 0 || names.length < dialect.functions.length) {
    names.push(`f${names.length}`);
    functions.push(filled(dialect.functions[names.length % dialect.functions.length], 0));
  }
  const ends = names.flatMap((name) => [
    { in: name, at: 'entry' },
    { in: name, at: 'exit' },
  ]);
  return { files: dialect.files(functions.join('\n'), names), probes: [...probes, ...ends] };
}
