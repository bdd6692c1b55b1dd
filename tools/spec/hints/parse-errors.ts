import { type Diagnostic, diagnosticAt } from '../diagnostic-schema.ts';
import { codeOf, offsetAt, type Position, positionAt } from '../lexical.ts';
import type { Source } from '../tree.ts';

const ASCII: Record<string, string> = {
  '∧': '/\\',
  '∨': '\\/',
  '¬': '~',
  '∈': '\\in',
  '∉': '\\notin',
  '∀': '\\A',
  '∃': '\\E',
  '≠': '#',
  '≤': '<=',
  '≥': '>=',
  '≜': '==',
  '⇒': '=>',
  '→': '->',
  '↦': '|->',
  '∪': '\\cup',
  '∩': '\\cap',
  '⊆': '\\subseteq',
  '⟨': '<<',
  '⟩': '>>',
  '□': '[]',
  '◇': '<>',
  '′': "'",
  '’': "'",
  '“': '"',
  '”': '"',
  '\u00A0': 'a plain space',
};

const HINTS: [RegExp, string][] = [
  [/open comment/, 'Close the comment with *). Comments nest, so each (* inside it needs one too.'],
  [/Lexical error.*after : "\\"/, 'Close the string on the line where it starts. A backslash in it is written \\\\.'],
  [/Encountered "EXTENDS"/, 'A module has one EXTENDS, right after its header.'],
  [
    /conflict between ops \\l(and|or)\b.* and \\l(and|or)/,
    '/\\ and \\/ cannot be mixed without parentheses or bulleted lists.',
  ],
  [/Precedence conflict/, 'Add parentheses to say which operator applies first.'],
  [/not properly indented/, 'Every line of an item must start to the right of its /\\ or \\/.'],
  [
    /Encountered "Beginning of definition"/,
    'The definition before this one is unfinished: look for an open bracket or a last /\\.',
  ],
];

/** SANY's syntax error, moved to its cause where that is a bullet out of line. */
export function syntaxDiagnostic(message: string, source: Source): Diagnostic {
  const [, line, column = 1] = /line (\d+)(?:, col(?:umn)? (\d+))?/.exec(message) ?? [];
  const position = line ? { line: Number(line), column: Number(column) } : undefined;
  const bullet =
    position && /\\l(and|or)\b|indented|Encountered "(\/\\|\\\/)/.test(message) && strayBullet(source, position);
  if (bullet) return bullet;
  const character = (position && source.text[offsetAt(source, position.line, position.column)]) ?? '';
  const hint = ASCII[character]
    ? `Write ${ASCII[character]} in place of ${character}: this SANY reads only ASCII.`
    : HINTS.find(([pattern]) => pattern.test(message))?.[1];
  return diagnosticAt(source, position, message, hint);
}

/** In the definition around a position, the first bullet that starts a line and is under no earlier one of its kind. */
function strayBullet(source: Source, { line }: Position): Diagnostic | undefined {
  const code = codeOf(source.text);
  const starts = [...code.matchAll(/^\w.*==/gm)].map(({ index }) => index);
  const start = starts.findLast((index) => index <= offsetAt(source, line, 1)) ?? 0;
  const end = starts.find((index) => index > start);
  const definition = code.slice(start, end);
  const earlier: (Position & { kind: string })[] = [];
  for (const { 0: kind, index } of definition.matchAll(/\/\\|\\\//g)) {
    const before = definition.slice(0, index);
    const here = { ...positionAt(source, start + index), kind };
    // After an operator or a keyword, a bullet opens a list. Elsewhere it continues one, or is an infix operator.
    if (/(\/\\|\\\/|==|=>|[:(~]|\b(IF|THEN|ELSE|IN))\s*$/.test(before)) earlier.push(here);
    const lists = earlier.filter((other) => other.kind === kind);
    if (!/\n[ \t]*$/.test(before) || lists.some(({ column }) => column === here.column)) continue;
    const [nearest] = lists.sort((a, b) => Math.abs(a.column - here.column) - Math.abs(b.column - here.column));
    if (!nearest) continue;
    return diagnosticAt(
      source,
      here,
      `This ${kind} is in column ${here.column}, and the ${kind} that opens its list, on line ${nearest.line}, is in column ${nearest.column}.`,
      'The bullets of one list must stand in exactly the same column.',
    );
  }
  return undefined;
}
