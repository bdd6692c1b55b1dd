import { type Diagnostic, diagnosticAt } from '../diagnostics.ts';
import { codeOf, MODULE_HEADER, positionAt } from '../lexical.ts';
import type { Source } from '../tree.ts';
import { plusCalHint } from './pluscal.ts';

/** Mistakes that can be seen in the text of a module. Each rule matches only what is never legal TLA+. */

interface Mistake {
  offset: number;
  message: string;
  hint: string;
}

/** Legal infix operators that no standard module defines, so they are mistakes unless the spec defines them. */
export const BORROWED_OPERATORS: Record<string, string> = {
  '&&': 'Write /\\ for "and".',
  '||': 'Write \\/ for "or".',
  '//': 'A comment starts with \\*, or stands between (* and *). Integer division is \\div.',
  ':=': "Write x' = value to give a variable its next value, and Name == value to define a name.",
};

const PATTERNS: [RegExp, message: string, hint: string][] = [
  [/!=/g, '!= is not a TLA+ operator.', 'Write # or /= for "not equal".'],
  [/;/g, 'TLA+ has no semicolons.', 'Remove it. Join the parts of an action with /\\.'],
  [/(?<=(\/\\|\\\/|==|=>|\(|\bIF)\s*)!(?=\s*[\w(])/g, '! is not negation.', 'Write ~ for "not".'],
  [/(?<=[=#(,{]\s*)'[\w ]*'/g, 'Single quotes do not make a string.', 'Write it in double quotes.'],
  [/(?<=\bEXCEPT\s*)[[.]/g, 'EXCEPT needs ! before the selector.', 'Write [f EXCEPT ![x] = value].'],
  [/^[ \t]*```/gm, 'A Markdown code fence is not TLA+.', 'Remove the line. A module ends with a line of ====.'],
  [
    /(?<=\bUNCHANGED\s*)\(\s*\w+\s*,/g,
    'UNCHANGED takes one variable or one tuple.',
    'Put the variables between << and >>, not between parentheses.',
  ],
  [
    /^.*?(?:\b[A-Za-z]*[a-z][A-Za-z]* +){3}[a-z]+\b/gm,
    'This line is prose.',
    'Remove it, or make it a comment: start it with \\*.',
  ],
];

export function mistakesIn(source: Source, sources: Source[] = [source]): Diagnostic[] {
  const plusCal = plusCalHint(source);
  const code = codeOf(source.text);
  if (plusCal && /--(fair\s+)?algorithm\b/.test(code)) return [plusCal];
  const mistakes = [
    ...frameMistakes(source, code),
    ...PATTERNS.flatMap(([pattern, message, hint]) =>
      [...code.matchAll(pattern)].map(({ index }) => ({ offset: index, message, hint })),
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
  // Of several mistakes on a line of prose, only the first is real.
  const proseLines = new Set<number>();
  return mistakes
    .sort((a, b) => a.offset - b.offset)
    .flatMap(({ offset, message, hint }) => {
      const position = positionAt(source, offset);
      if (proseLines.has(position.line)) return [];
      if (message.includes('prose')) proseLines.add(position.line);
      return diagnosticAt(source, position, message, hint);
    });
}

/** The first and last lines of the module. */
function frameMistakes({ module }: Source, code: string): Mistake[] {
  const header = MODULE_HEADER.exec(code);
  const mistakes: Mistake[] = [];
  if (!header || !/^\s*-{4}/.test(code.slice(header.index + header[0].length))) {
    const hint = `Begin it with ---- MODULE ${module} ----, with at least four dashes on each side.`;
    mistakes.push({
      offset: Math.max(0, code.search(/\bMODULE\b/i)),
      message: 'The module has no proper header.',
      hint,
    });
  } else if (header[1] !== module) {
    const rename = `Rename the file to ${header[1]}.tla`;
    mistakes.push({
      offset: header.index + header[0].length - (header[1]?.length ?? 0),
      message: `The module is called ${header[1]}, but its file is ${module}.tla.`,
      hint: /^\w+$/.test(module) ? `${rename}, or write MODULE ${module}.` : `${rename}.`,
    });
  }
  if (!/={4}/.test(code)) {
    const offset = code.trimEnd().lastIndexOf('\n') + 1;
    mistakes.push({
      offset,
      message: 'The module does not end.',
      hint: 'Add a last line of at least four equals signs: ====',
    });
  }
  return mistakes;
}

function borrowedOperators(code: string, sources: Source[]): Mistake[] {
  return Object.entries(BORROWED_OPERATORS).flatMap(([operator, hint]) => {
    const symbol = operator.replaceAll('|', '\\|');
    const uses = [...code.matchAll(new RegExp(`(?<![:/|&\\\\])${symbol}(?![\\\\=-])`, 'g'))];
    const definition = new RegExp(`^\\s*(LOCAL\\s+|LET\\s+)?\\w+\\s*${symbol}\\s*\\w+\\s*==|_\\s*${symbol}\\s*_`, 'm');
    if (uses.length === 0 || sources.some(({ text }) => definition.test(codeOf(text)))) return [];
    return uses.map(({ index }) => ({ offset: index, message: `${operator} has no meaning in TLA+.`, hint }));
  });
}

const NEEDS_OPERAND = /(\/\\|\\\/|==|=>|[(~:,]|\b(IF|THEN|ELSE|IN|CASE))\s*$/;

/** `==` is a comparison by mistake when its left side cannot be defined, or stands where an operand must. */
function doubleEquals(code: string): Mistake[] {
  return [...code.matchAll(/(?<![=!])==(?!=)/g)].flatMap(({ index }) => {
    const before = code.slice(code.lastIndexOf('\n', index) + 1, index).trimEnd();
    const start = startOfOperand(before);
    const left = before.slice(start);
    const comparison =
      /'|^\d+$|^\w+(\[.*\])?\.[A-Za-z]/.test(left) || (left !== '' && NEEDS_OPERAND.test(before.slice(0, start)));
    return comparison
      ? { offset: index, message: '== defines a name, and cannot compare.', hint: 'Write = for "equal".' }
      : [];
  });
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

function bareUnchangedLists(code: string): Mistake[] {
  const variables = [...code.matchAll(/\bVARIABLES?\s+(\w+(?:\s*,\s*\w+)*)/g)].flatMap(([, list = '']) =>
    list.split(/\s*,\s*/),
  );
  return [...code.matchAll(/\bUNCHANGED\s+(\w+(?:\s*,\s*\w+)+)(?=[ \t]*($|\/\\|\\\/|;))/gm)].flatMap(
    ({ 1: list = '', index }) => {
      const names = list.split(/\s*,\s*/);
      if (!names.slice(1).some((name) => variables.includes(name))) return [];
      return {
        offset: index,
        message: 'UNCHANGED takes one variable or one tuple.',
        hint: `Write UNCHANGED <<${names.join(', ')}>>.`,
      };
    },
  );
}

function unmatched(code: string, opening: string, closing: string, hint: string): Mistake[] {
  const open: number[] = [];
  for (const { 0: word, index } of code.matchAll(new RegExp(`\\b(${opening}|${closing})\\b`, 'g'))) {
    if (word === opening) open.push(index);
    else open.pop();
  }
  return open.map((offset) => ({ offset, message: `This ${opening} has no ${closing}.`, hint }));
}
