import { singleSpaced } from '../base/text.ts';
import { type Node, type Source, textOf } from './tree.ts';

/** What can be known of a module's text without parsing it. */

const TAB_WIDTH = 8;

export const MODULE_HEADER = /-{4,}[ \t]*MODULE\s+(\w+)/;

export const withUnixLineEnds = (text: string) => text.replace(/\r\n?/g, '\n');

const blank = (text: string) => text.replace(/[^\n\t]/g, ' ');

/** The text with comments, and what lies between quotes, turned into spaces. Every offset stays as it was. */
export function withoutComments(text: string, { keepStrings = false } = {}): string {
  const marks = /\(\*|\\\*.*|"(?:[^"\\\n]|\\.)*"/g;
  let code = '';
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[0] === '(*') marks.lastIndex = endOfComment(text, marks.lastIndex);
    const whole = text.slice(mark.index, marks.lastIndex);
    code += text.slice(code.length, mark.index);
    if (!whole.startsWith('"')) code += blank(whole);
    else code += keepStrings ? whole : `"${blank(whole.slice(2))}"`;
  }
  return code + text.slice(code.length);
}

/** TLA+ without its comments and its layout, for a report to quote. */
export const onOneLine = (text: string) => singleSpaced(withoutComments(text, { keepStrings: true }));

/** The comment lines right above a definition, as they are written. */
export function commentAbove({ range }: Node): string {
  const above = range.source.text.split('\n').slice(0, range.line - 1);
  return above.slice(above.findLastIndex((text) => !/^\s*(\\\*|\(\*)/.test(text)) + 1).join('\n');
}

export function quotationOf(node: Node) {
  return { module: node.range.source.module, line: node.range.line, text: onOneLine(textOf(node)) };
}

function endOfComment(text: string, from: number): number {
  const brackets = /\(\*|\*\)/g;
  brackets.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const bracket = brackets.exec(text);
    if (!bracket) return text.length;
    depth += bracket[0] === '(*' ? 1 : -1;
  }
  return brackets.lastIndex;
}

/** What SANY reads of a file: as `withoutComments`, and with the text around the module blanked too. */
export function codeOf(text: string): string {
  const start = Math.max(0, text.search(MODULE_HEADER));
  const code = blank(text.slice(0, start)) + withoutComments(text.slice(start));
  let depth = 0;
  for (const { 0: mark, index } of code.matchAll(/-{4}[ \t]*MODULE\b|={4,}/g)) {
    depth += mark.startsWith('-') ? 1 : -1;
    if (depth === 0) return code.slice(0, index + mark.length) + blank(code.slice(index + mark.length));
  }
  return code;
}

/** Where a word first stands in code, or else 0. */
export const offsetOfWord = (code: string, word: string) => Math.max(0, code.search(new RegExp(`\\b${word}\\b`)));

/** The names in the lists that follow a keyword, which is given as a pattern. */
export function namesListedAfter(keyword: string, code: string): string[] {
  const lists = code.matchAll(new RegExp(`\\b(?:${keyword})\\s+(\\w+(?:\\s*,\\s*\\w+)*)`, 'g'));
  return [...lists].flatMap(([, list = '']) => list.split(/\s*,\s*/));
}

/** The modules that a file extends or instantiates, other than those that it holds itself. */
export function importsOf(text: string): string[] {
  const code = codeOf(text);
  const own = namesListedAfter('MODULE', code);
  return namesListedAfter('EXTENDS|INSTANCE', code).filter((name) => !own.includes(name));
}

export type Position = { line: number; column: number };

const lineStarts = new WeakMap<Pick<Source, 'text'>, number[]>();

function lineStartsOf(source: Pick<Source, 'text'>): number[] {
  const starts = lineStarts.get(source) ?? [0, ...[...source.text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  lineStarts.set(source, starts);
  return starts;
}

const columnAfter = (column: number, character: string | undefined) =>
  character === '\t' ? column + TAB_WIDTH - (column % TAB_WIDTH) : column + 1;

/** Where SANY's line and column lie in the text. SANY moves to the next multiple of 8 at a tab. */
export function offsetAt(source: Pick<Source, 'text'>, line: number, column: number): number {
  const { text } = source;
  let offset = lineStartsOf(source)[line - 1] ?? text.length;
  for (let passed = 0; offset < text.length && text[offset] !== '\n'; offset++) {
    passed = columnAfter(passed, text[offset]);
    if (passed >= column) break;
  }
  return offset;
}

export function positionAt(source: Pick<Source, 'text'>, offset: number): Position {
  const starts = lineStartsOf(source);
  const index = starts.findLastIndex((start) => start <= offset);
  const passed = source.text.slice(starts[index], offset).split('').reduce(columnAfter, 0);
  return { line: index + 1, column: passed + 1 };
}
