import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { check } from '../../tools/search/check.ts';
import { mistakesIn } from '../../tools/spec/hints/mistakes.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { fixture } from '../support/folders.ts';
import { COUNTER, checked, parsed, RELATION, specIn, tla } from '../support/specs.ts';

const summary = (diagnostics) => diagnostics.map(({ line, message, hint }) => [line, `${message} ${hint}`]);
const expected = (rows) => rows.map(([line, text]) => [line, expect.stringContaining(text)]);

async function problemsIn(text) {
  const result = await parseSpec(specIn({ 'M.tla': text }));
  return summary(result.diagnostics ?? []);
}

/** The definitions start at line 4. */
const withVariables = (...lines) => tla(['VARIABLES x, y', ...lines], { extend: 'Naturals' });

describe('what SANY rejects', () => {
  it.each([
    ['!=', ['A == x != 1'], 4, '# or /='],
    ['&&', ['A == x = 1 && y = 1'], 4, '/\\ for "and"'],
    ['||', ['A == x = 1 || y = 1'], 4, '\\/ for "or"'],
    ['|| where it parses', ['A == x || y'], 4, '\\/ for "or"'],
    ['!', ['A == !(x = 1)'], 4, '~ for "not"'],
    ['== for =', ['A == /\\ x = 1', '     /\\ y[x].n == 1'], 5, 'Write = for "equal"'],
    ['== after a prime', ["A == x' == 1"], 4, 'Write = for "equal"'],
    ['a semicolon', ['A == x = 1;'], 4, 'no semicolons'],
    ['a // comment', ['A == x = 1 // one'], 4, 'A comment starts with'],
    ['single quotes', ["A == x = 'idle'"], 4, 'double quotes'],
    ['EXCEPT without !', ["A == x' = [x EXCEPT [1] = 2]"], 4, '![x]'],
    ['prose', ['This action sends a message; it never fails.', 'A == 1'], 4, 'prose'],
    ['a code fence', ['A == 1', '```', 'B == 2'], 5, 'code fence'],
    ['f(x)', ['A == x(1) = 1'], 4, 'x[...], not x(...)'],
    ['Op[x]', ['Op(a) == a', 'A == Op[1]'], 5, 'Op(...), not Op[...]'],
    ['IF without ELSE', ["A == IF x = 1 THEN y' = 1", '', 'B == IF x = 1 THEN 1 ELSE 2'], 4, 'no ELSE'],
    ['LET without IN', ['A == LET b == 1', '     /\\ b = 1'], 4, 'no IN'],
    [
      'a bullet to the left',
      ['A == /\\ x = 1', '    /\\ \\/ y = 1', '       \\/ y = 2', '     /\\ x = 2 \\/ y = 3'],
      5,
      'same column',
    ],
    ['a bullet to the right', ['A == \\/ x = 1 /\\ y = 1', '      \\/ x = 2'], 5, 'same column'],
    ['mixed /\\ and \\/', ['A == x = 1 /\\ y = 1 \\/ y = 2'], 4, 'without parentheses'],
    ['use before definition', ['A == Later + Later', 'Later == 1'], 4, 'introduced on line 5'],
    ['recursion', ['Sum(n, s) == IF n = 0 THEN s ELSE Sum(n - 1, s + n)'], 4, 'RECURSIVE Sum(_, _)'],
    ['a missing EXTENDS', ['A == Cardinality(x)'], 4, 'Add FiniteSets to EXTENDS'],
    ['a missing EXTENDS for a sign', ['A == -1'], 4, 'Add Integers to EXTENDS'],
    ['Nil', ['A == x = Nil', 'B == y = Nil'], 4, 'CONSTANT Nil = Nil'],
    ['true', ['A == x = true'], 4, 'in capitals'],
    ['a misspelt name', ['Quorum == 2', 'A == x = Qourum'], 5, 'Did you mean Quorum?'],
    ['a hidden name', ['A == \\E x \\in {} : TRUE'], 4, 'Rename one'],
    ['UNCHANGED a, b', ['A == UNCHANGED x, y'], 4, 'UNCHANGED <<x, y>>'],
    ['an open comment', ['A == 1', '(* never closed'], 5, 'Close the comment'],
    ['a misspelt module', ['INSTANCE Sequence'], 4, 'Did you mean Sequences?'],
    ['PlusCal outside a comment', ['--algorithm A { { skip; } }'], 4, 'put it inside (* *)'],
    ['a name that PlusCal would define', ['(* --algorithm A { { skip; } } *)', 'Done == pc = "Done"'], 4, 'pcal.trans'],
  ])('%s', async (_, lines, line, text) => {
    expect(await problemsIn(withVariables(...lines))).toEqual(expected([[line, text]]));
  });

  it.each([
    ['no ====', withVariables('A == 1').replace('====', ''), 4, 'four equals signs'],
    ['another name than the file', tla([], { name: 'Other' }), 1, 'Rename the file to Other.tla'],
    ['no header', 'A == 1\n====\n', 1, '---- MODULE M ----'],
  ])('%s', async (_, text, line, hint) => {
    expect(await problemsIn(text)).toEqual(expected([[line, hint]]));
  });

  it('reports every mistake at once, and an unknown one before them too', async () => {
    expect(await problemsIn(withVariables('A == (1 +) ', 'B == x != 1;', 'C == x && y'))).toEqual(
      expected([
        [4, 'line 4'],
        [5, '!='],
        [5, 'semicolons'],
        [6, '&&'],
      ]),
    );
  });
});

describe('valid TLA+', () => {
  it('is not flagged, however much it looks like a mistake', async () => {
    const lines = [
      'VARIABLES x, y',
      '(* if x != 1 && y == 2; then (* nested *) this is plain prose *)',
      'a && b == a /\\ b \\* so it is defined here; fine',
      'a || b == a \\/ b',
      'Text == "a != b; IF \\" && this is not prose"',
      'Both(p, q) == p && q',
      'A == Both(UNCHANGED x, y)',
      'B == LET f[n \\in 0..1] == n g(m) == m IN [f EXCEPT ![0] = g(1)]',
      "C == x' = y /\\ y' = (x')",
    ];
    const text = `Here is the spec; enjoy reading all of it.\n\`\`\`tla\n${tla(lines)}\`\`\`\nThat is all there is;`;
    expect(mistakesIn((await parsed({ 'M.tla': text })).source)).toEqual([]);
  });

  it('is not flagged in the election specs', () => {
    const paths = globSync('**/*.tla', { cwd: fixture('election'), absolute: true });
    const flagged = paths.flatMap((path) =>
      mistakesIn({ module: basename(path, '.tla'), text: readFileSync(path, 'utf8') }),
    );
    expect([paths.length > 0, flagged]).toEqual([true, []]);
  });
});

describe('what TLC rejects', () => {
  const START = ['VARIABLES x, y', 'Init == x = 0 /\\ y = 0'];

  it.each([
    [
      'an unbounded CHOOSE',
      ['None == CHOOSE v : v \\notin Nat', "Next == x' = None /\\ y' = y"],
      5,
      'CONSTANT None = None',
    ],
    ['Seq(S)', ["Next == x' \\in Seq({1}) /\\ y' = y"], 5, 'Seq(S) is infinite'],
    ['Nat', ["Next == \\E n \\in Nat : x' = n /\\ y' = y"], 5, 'finite set such as 0..Max'],
    ['a string against a number', ['Next == x = "a" /\\ x\' = 1 /\\ y\' = y'], 5, 'values of one kind'],
    ['a primed part', ["Next == x[1]' = 1 /\\ y' = y"], 5, 'EXCEPT'],
    ['a constant without a value', ['CONSTANT N', "Next == x' = N /\\ y' = y"], 5, 'CONSTANT N = 3'],
    ['a false assumption', ['ASSUME 1 = 2', 'Next == UNCHANGED <<x, y>>'], 5, 'Change the constants'],
  ])('%s', async (_, lines, line, text) => {
    const report = await checked([...START, ...lines], RELATION);
    expect([report.verdict, summary(report.diagnostics)]).toEqual(['error', expected([[line, text]])]);
  });

  it.each([
    ['', ''],
    [' under a constraint that reads it', ' CONSTRAINT Small'],
  ])('names the action and the variable that it leaves unassigned%s', async (_, constraint) => {
    const report = await checked(
      [
        ...START,
        "Whole == x' = 1 /\\ UNCHANGED y",
        'Partial(n) == /\\ x = 1',
        "              /\\ IF n = 0 THEN x' = 0 /\\ y' = 1",
        "                 ELSE x' = 2",
        'Next == Whole \\/ \\E n \\in {x} : Partial(n)',
        'Small == y < 5',
      ],
      RELATION + constraint,
    );
    expect(report.diagnostics).toMatchObject([
      { line: 8, action: 'Partial', message: 'The action Partial leaves y unassigned.' },
    ]);
  });

  it.each([
    ['a variable that Init leaves out', 'x = 0', 'gives no value to y'],
    ['an Init that nothing satisfies', 'x = 0 /\\ y \\in {}', 'No state satisfies'],
  ])('%s', async (_, init, text) => {
    const report = await checked(['VARIABLES x, y', `Init == ${init}`, 'Next == UNCHANGED <<x, y>>'], RELATION);
    expect([report.verdict, summary(report.diagnostics)]).toEqual(['error', expected([[4, text]])]);
  });

  it('lists the faults of a configuration at its lines', async () => {
    const report = await checked(
      [...COUNTER, 'Small == x < 3', 'Ends == <>(x = 2)'],
      `${RELATION}\nINVARIANT Smal\n  Ends`,
    );
    expect(summary(report.diagnostics)).toEqual(
      expected([
        [2, 'Did you mean Small?'],
        [3, 'under PROPERTY'],
      ]),
    );
    expect(report.diagnostics[0].file).toMatch(/M.cfg$/);
    expect(await checked(COUNTER, 'INIT Init\nNXT Next')).toMatchObject({
      verdict: 'error',
      diagnostics: [{ line: 2 }],
    });
  });

  it('notices untranslated PlusCal', async () => {
    const spec = specIn({ 'M.tla': tla(['(* --fair algorithm A { { skip; } } *)']), 'M.cfg': 'SPECIFICATION Spec' });
    expect(summary((await check({ spec })).diagnostics)).toEqual(expected([[3, 'pcal.trans']]));
  });
});
