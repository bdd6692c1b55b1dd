/** Code that probes.yaml supplies: expressions and helpers. */
import { parseSource, type SyntaxNode } from '../../code/parse/parse.ts';
import type { Syntax } from './language.ts';
import { isComment, nodesIn } from './nodes.ts';

export interface Snippet {
  root: SyntaxNode;
  /** The leaves of the snippet's own text. */
  tokens: SyntaxNode[];
}

/** Every grammar reads helpers as they are, without a package or a class around them. */
export function parseSnippet({ name }: Syntax, code: string, [before, after] = ['', '\n']): Snippet {
  // Not every grammar allows `$` in a name.
  const root = parseSource(name, before + code.replace(/\$(?=result|thrown|id\()/g, '_') + after);
  const isOwn = (node: SyntaxNode) => node.startIndex >= before.length && node.endIndex <= before.length + code.length;
  return { root, tokens: nodesIn(root).filter((node) => node.childCount === 0 && node.text !== '' && isOwn(node)) };
}

const BRACKETS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '${': '}' };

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
export function oneLine(syntax: Syntax, code: string, around?: [string, string]): string {
  const offset = around?.[0].length ?? 0;
  const bare = nodesIn(parseSnippet(syntax, code, around).root)
    .filter(isComment)
    .reduceRight(
      (text, node) => `${text.slice(0, node.startIndex - offset)} ${text.slice(node.endIndex - offset)}`,
      code,
    );
  const lines = bare.split(/[\r\n]/).flatMap((line) => line.trim() || []);
  return lines
    .map((line, index) => (lines[index + 1] && syntax.endsStatement?.test(line) ? `${line};` : line))
    .join(' ');
}

/** Imports must stand at the top of a file, apart from the rest of the helpers. */
export function splitImports(syntax: Syntax, helpers: string): [imports: SyntaxNode[], rest: string] {
  const imports = parseSource(syntax.name, helpers).descendantsOfType('import_declaration');
  return [imports, helpers.slice(imports.at(-1)?.endIndex)];
}
