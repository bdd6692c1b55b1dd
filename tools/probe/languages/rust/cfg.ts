/** The attributes by which the compiler may leave out a statement or an item. */
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { ancestors, isComment, type MaybeNode, withoutSpace } from '../nodes.ts';

/** The grammar makes them siblings of what they apply to. The nearest comes first. */
export function attributesOf(node: SyntaxNode, above = node.previousSibling): SyntaxNode[] {
  if (above && isComment(above)) return attributesOf(node, above.previousSibling);
  return above?.type === 'attribute_item' ? [above, ...attributesOf(above)] : [];
}

export const cfgsOf = (node: MaybeNode) =>
  (node ? attributesOf(node) : []).filter(({ text }) => /^#\[(cfg_attr\(.*[,(])?cfg\(/.test(withoutSpace(text)));

export function conditionsOf(node: SyntaxNode): string[] {
  return [node, ...ancestors(node)]
    .flatMap(cfgsOf)
    .map(({ text }) => withoutSpace(text).replace(/^#\[cfg\((.*)\)\]$/, '$1'))
    .map((condition) => condition.replace(/^not\((.*)\)$/, '!$1'));
}
