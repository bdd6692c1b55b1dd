import type { Element } from 'hast';
import { h } from 'hastscript';
import type { Node } from 'web-tree-sitter';
import { withSyntaxTree } from '../tools/spec/grammar.ts';
import { codeBlock } from './document.ts';

function classOf({ type, text, childCount }: Node): string | undefined {
  if (type === 'comment' || type === 'block_comment') return 'comment';
  if (type === 'string' || type === 'nat_number' || type === 'boolean') return 'literal';
  if (childCount > 0 || type.startsWith('identifier')) return undefined;
  if (/^[A-Z_]{2,}$/.test(text)) return 'keyword';
  return /^[()[\]{},.]$/.test(text) ? undefined : 'operator';
}

function* tokensOf(node: Node): Generator<{ start: number; end: number; kind: string }> {
  const kind = classOf(node);
  if (kind) yield { start: node.startIndex, end: node.endIndex, kind };
  else for (const child of node.children) yield* tokensOf(child);
}

/** TLA+ definitions as a coloured listing. Text that does not parse is shown all the same. */
export async function tlaBlock(tla: string): Promise<Element> {
  const parts: (Element | string)[] = [];
  let shown = 0;
  for (const { start, end, kind } of await withSyntaxTree(tla, (root) => [...tokensOf(root)])) {
    parts.push(tla.slice(shown, start), h('span', { class: kind }, tla.slice(start, end)));
    shown = end;
  }
  return codeBlock(tla, 'tla', [...parts, tla.slice(shown)]);
}

export function diffBlock(diff: string): Element {
  const classOf = (line: string) =>
    /^(\+\+\+|---|@@|===)/.test(line) ? 'comment' : { '+': 'good', '-': 'bad' }[line.charAt(0)];
  const lines = diff.split('\n').map((line) => h('span', { class: classOf(line) }, `${line}\n`));
  return codeBlock(diff, 'diff', lines);
}
