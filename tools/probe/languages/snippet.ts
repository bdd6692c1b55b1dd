/** Code that probes.yaml supplies: expressions and helpers. */
import type { SyntaxNode } from 'tree-sitter';
import { parseSource, type SourceLanguage } from '../../code/parse/parse.ts';
import type { ProbeLanguage } from './language.ts';
import { isComment, walk } from './nodes.ts';

export interface Snippet {
  root: SyntaxNode;
  /** The leaves of the snippet's own text. */
  tokens: SyntaxNode[];
  /** Where its text starts in `root`. */
  offset: number;
}

export function parseSnippet(language: SourceLanguage, [before, after]: [string, string], code: string): Snippet {
  // Not every grammar allows `$` in a name.
  const text = code.replace(/\$(?=result|thrown)/g, '_');
  const root = parseSource(language, before + text + after).rootNode;
  const offset = before.length;
  const isOwn = (node: SyntaxNode) => node.startIndex >= offset && node.endIndex <= offset + code.length;
  const tokens = [...walk(root)].filter((node) => node.childCount === 0 && node.text !== '' && isOwn(node));
  return { root, tokens, offset };
}

const BRACKETS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** Code that leaves a quote or comment open, or closes a bracket that it did not open, could add to the target's. */
export function isWhole({ tokens }: Snippet, separators: readonly string[]): boolean {
  const open: string[] = [];
  for (const [index, { type, text, parent, endIndex }] of tokens.entries()) {
    const next = tokens[index + 1];
    if (type === '/' && next?.type === '*' && next.startIndex === endIndex) return false;
    if (parent?.type === 'ERROR' && /^["'`]$/.test(text)) return false;
    if (open.length === 0 && separators.includes(type)) return false;
    if (Object.values(BRACKETS).includes(type) && open.pop() !== type) return false;
    if (Object.hasOwn(BRACKETS, type)) open.push(BRACKETS[type] ?? '');
  }
  return open.length === 0;
}

/** The same code without comments or line breaks, so that inserting it moves no line. */
export function oneLine(
  language: SourceLanguage,
  code: string,
  { wrap, joinLines }: Pick<ProbeLanguage, 'joinLines'> & { wrap?: [string, string] } = {},
): string {
  const { root, offset } = parseSnippet(language, wrap ?? ['', '\n'], code);
  const bare = [...walk(root)]
    .filter(isComment)
    .reduceRight(
      (text, { startIndex, endIndex }) => `${text.slice(0, startIndex - offset)} ${text.slice(endIndex - offset)}`,
      code,
    );
  const lines = bare.split(/[\r\n]/).flatMap((line) => line.trim() || []);
  return joinLines?.(lines) ?? lines.join(' ');
}
