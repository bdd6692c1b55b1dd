import { type Diagnostic, diagnosticAt } from '../diagnostic-schema.ts';
import { codeOf, MODULE_HEADER, namesListedAfter } from '../lexical.ts';
import type { Source } from '../tree.ts';
import { plusCalHint } from './pluscal.ts';

/** Mistakes that can be seen in the text of a module. Each rule matches only what is never legal TLA+. */

type Mistake = [offset: number, message: string, hint: string];

/** Legal infix operators that no standard module defines, so they are mistakes unless the spec defines them. */
export const BORROWED_OPERATORS: Record<string, string> = {
  '&&': 'Write /\\ for "and".',
  '||': 'Write \\/ for "or".',
  '//': 'A comment starts with \\*, or stands between (* and *). Integer division is \\div.',
  ':=': "Write x' = value to give a variable its next value, and Name == value to define a name.",
};

const PROSE = 'This line is prose.';
const ONE_TUPLE = 'UNCHANGED takes one variable or one tuple.';

const PATTERNS: [RegExp, message: string, hint: string][] = [
  [/!=/g, '!= is not a TLA+ operator.', 'Write # or /= for "not equal".'],
  [/;/g, 'TLA+ has no semicolons.', 'Remove it. Join the parts of an action with /\\.'],
  [/(?<=(\/\\|\\\/|==|=>|\(|\bIF)\s*)!(?=\s*[\w(])/g, '! is not negation.', 'Write ~ for "not".'],
  [/(?<=[=#(,{]\s*)'[\w ]*'/g, 'Single quotes do not make a string.', 'Write it in double quotes.'],
  [/(?<=\bEXCEPT\s*)[[.]/g, 'EXCEPT needs ! before the selector.', 'Write [f EXCEPT ![x] = value].'],
  [/^[ \t]*```/gm, 'A Markdown code fence is not TLA+.', 'Remove the line. A module ends with a line of ====.'],
  [/(?<=\bUNCHANGED\s*)\(\s*\w+\s*,/g, ONE_TUPLE, 'Put the variables between << and >>, not between parentheses.'],
  [/^.*?(?:\b[A-Za-z]*[a-z][A-Za-z]* +){3}[a-z]+\b/gm, PROSE, 'Remove it, or make it a comment: start it with \\*.'],
];

export function mistakesIn(source: Source, sources: Source[] = [source]): Diagnostic[] {
  const plusCal = plusCalHint(source);
  const code = codeOf(source.text);
  if (plusCal && /--(fair\s+)?algorithm\b/.test(code)) return [plusCal];
  const mistakes = [
    ...frameMistakes(source, code),
    ...PATTERNS.flatMap(([pattern, message, hint]) =>
      [...code.matchAll(pattern)].map(({ index }): Mistake => [index, message, hint]),
    ),
    ...borrowedOperators(code, sources),
    ...doubleEquals(code),
    ...bareUnchangedLists(code),
    ...unmatched(
      code,
      'IF',
      'ELSE',
      'Every IF has an ELSE. In an action, write ELSE UNCHANGED <<...>>, or make the condition a guard: /\\ condition.',
    ),
    ...unmatched(code, 'LET', 'IN', 'Write LET name == value IN expression.'),
  ];
  const diagnostics = mistakes.sort(([a], [b]) => a - b).map((mistake) => diagnosticAt(source, ...mistake));
  // Of several mistakes on a line of prose, only the first is real.
  return diagnostics.filter(
    ({ line }, index) => !diagnostics.slice(0, index).some((each) => each.line === line && each.message === PROSE),
  );
}

/** The first and last lines of the module. */
function* frameMistakes({ module }: Source, code: string): Generator<Mistake> {
  const header = MODULE_HEADER.exec(code);
  const [opening = '', name = ''] = header ?? [];
  const afterName = (header?.index ?? 0) + opening.length;
  if (!header || !/^\s*-{4}/.test(code.slice(afterName))) {
    const hint = `Begin it with ---- MODULE ${module} ----, with at least four dashes on each side.`;
    yield [Math.max(0, code.search(/\bMODULE\b/i)), 'The module has no proper header.', hint];
  } else if (name !== module) {
    const hint = `Rename the file to ${name}.tla${/^\w+$/.test(module) ? `, or write MODULE ${module}` : ''}.`;
    yield [afterName - name.length, `The module is called ${name}, but its file is ${module}.tla.`, hint];
  }
  if (!/={4}/.test(code)) {
    const lastLine = code.trimEnd().lastIndexOf('\n') + 1;
    yield [lastLine, 'The module does not end.', 'Add a last line of at least four equals signs: ===='];
  }
}

function borrowedOperators(code: string, sources: Source[]): Mistake[] {
  return Object.entries(BORROWED_OPERATORS).flatMap(([operator, hint]) => {
    const symbol = operator.replaceAll('|', '\\|');
    const uses = [...code.matchAll(new RegExp(`(?<![:/|&\\\\])${symbol}(?![\\\\=-])`, 'g'))];
    const definition = new RegExp(`^\\s*(LOCAL\\s+|LET\\s+)?\\w+\\s*${symbol}\\s*\\w+\\s*==|_\\s*${symbol}\\s*_`, 'm');
    if (uses.length === 0 || sources.some(({ text }) => definition.test(codeOf(text)))) return [];
    return uses.map(({ index }): Mistake => [index, `${operator} has no meaning in TLA+.`, hint]);
  });
}

const BARE_UNCHANGED = /\bUNCHANGED\s+(\w+(?:\s*,\s*\w+)+)(?=[ \t]*($|\/\\|\\\/|;))/gm;
const NEEDS_OPERAND = /(\/\\|\\\/|==|=>|[(~:,]|\b(IF|THEN|ELSE|IN|CASE))\s*$/;

/** `==` is a comparison by mistake when its left side cannot be defined, or stands where an operand must. */
function* doubleEquals(code: string): Generator<Mistake> {
  for (const { index } of code.matchAll(/(?<![=!])==(?!=)/g)) {
    const before = code.slice(code.lastIndexOf('\n', index) + 1, index).trimEnd();
    const start = startOfOperand(before);
    const left = before.slice(start);
    const comparison =
      /'|^\d+$|^\w+(\[.*\])?\.[A-Za-z]/.test(left) || (left !== '' && NEEDS_OPERAND.test(before.slice(0, start)));
    if (comparison) yield [index, '== defines a name, and cannot compare.', 'Write = for "equal".'];
  }
}

/** Where the name, with its selectors and arguments, that a text ends in begins. */
function startOfOperand(text: string): number {
  let start = text.length;
  for (let depth = 0; start > 0; start--) {
    const character = text[start - 1] ?? '';
    if (')]'.includes(character)) depth++;
    else if (depth > 0) depth -= Number('(['.includes(character));
    else if (!/[\w.']/.test(character)) break;
  }
  return start;
}

function* bareUnchangedLists(code: string): Generator<Mistake> {
  const variables = namesListedAfter('VARIABLES?', code);
  for (const { 1: list = '', index } of code.matchAll(BARE_UNCHANGED)) {
    const names = list.split(/\s*,\s*/);
    const hint = `Write UNCHANGED <<${names.join(', ')}>>.`;
    if (names.slice(1).some((name) => variables.includes(name))) yield [index, ONE_TUPLE, hint];
  }
}

function unmatched(code: string, opening: string, closing: string, hint: string): Mistake[] {
  const open: number[] = [];
  for (const { 0: word, index } of code.matchAll(new RegExp(`\\b(${opening}|${closing})\\b`, 'g'))) {
    if (word === opening) open.push(index);
    else open.pop();
  }
  return open.map((offset) => [offset, `This ${opening} has no ${closing}.`, hint]);
}
