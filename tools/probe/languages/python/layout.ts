/**
 * Python has no braces, so added code needs lines of its own. A wrap asks for them with three marks, and the functions
 * that it touches are then indented anew.
 */
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { SourceFile } from '../language.ts';
import { codeIn, isA } from '../nodes.ts';
import { around, type Wrap, wrapped } from '../wraps.ts';

/** What follows starts a line. All three are noncharacters, which no text holds. */
export const LINE = '\uFDD0';
export const INDENT = '\uFDD1';
export const DEDENT = '\uFDD2';
/** Ends each line whose line break was added. */
export const ADDED = '  # tlafit_tracer';
/** Takes the margin of its line as it stands. */
const MARGIN = '\uFDD3';
const CLAUSES = ['elif_clause', 'else_clause', 'except_clause', 'except_group_clause', 'finally_clause'];

function marksOf(definition: SyntaxNode): Wrap[] {
  const blocks = definition.descendantsOfType('block');
  const starts = [
    ...[...blocks, ...definition.descendantsOfType('decorated_definition')].flatMap(codeIn),
    ...definition.descendantsOfType(CLAUSES),
  ];
  // Of equal ranges the first is outermost, and a block may have the range of its one statement.
  return [
    around(definition, MARGIN),
    ...blocks.map((block) => around(block, INDENT, DEDENT)),
    ...starts.map((node) => around(node, LINE)),
  ];
}

function outermostFunctions(node: SyntaxNode): SyntaxNode[] {
  return isA(node, 'function_definition') ? [node] : node.namedChildren.flatMap(outermostFunctions);
}

export function laidOut({ root, text }: SourceFile, wraps: readonly Wrap[]): string {
  const touched = outermostFunctions(root).filter(({ startIndex, endIndex }) =>
    wraps.some(({ start }) => startIndex < start && start <= endIndex),
  );
  const step = /^[ \t]+(?=[^\s#])/m.exec(text.slice(text.search(/^(class|def|async def) /m)))?.[0] ?? '    ';
  const [done, margins]: [string[], string[]] = [[], []];
  let line = '';
  for (const piece of wrapped(text, [...touched.flatMap(marksOf), ...wraps]).split(/([\uFDD0-\uFDD3\n])/)) {
    if (piece === MARGIN) margins.splice(0, margins.length, line);
    else if (piece === INDENT) margins.push(step);
    else if (piece === DEDENT) margins.pop();
    else if (piece === '\n') {
      done.push(line);
      line = '';
    } else if (piece !== LINE) line += piece;
    else {
      // A statement may follow its colon after a backslash.
      done.push(...(line.trim() ? [line + ADDED] : done.splice(-1).map((last) => last.replace(/\\(\r?)$/, '$1'))));
      line = margins.join('');
    }
  }
  return [...done, line].join('\n');
}

export const originalLine = (text: string, line: number) =>
  line - text.split('\n', line - 1).filter((one) => one.endsWith(ADDED)).length;
