import type { SyntaxNode } from '../../code/parse/parse.ts';

export type MaybeNode = SyntaxNode | null | undefined;

/** Code in these runs in a call of its own. No two grammars give one name different meanings. */
export const INNER_SCOPES = [
  ...['lambda_expression', 'func_literal', 'closure_expression', 'async_block', 'function_item'],
  ...['class_body', 'class_specifier', 'struct_specifier', 'union_specifier'],
];

export const lineOf = (node: SyntaxNode) => node.startPosition.row + 1;
export const firstLine = (node: SyntaxNode) => (node.text.split('\n', 1)[0] ?? '').trim().slice(0, 100);
export const isComment = (node: SyntaxNode) => node.type.endsWith('comment') || node.type === 'line_continuation';
export const isA = (node: MaybeNode, ...types: string[]) => types.includes(node?.type ?? '');
export const withoutSpace = (text = '') => text.replace(/\s+/g, '');
export const fieldOf = (node: MaybeNode, name: string) => node?.childForFieldName(name) ?? undefined;
export const fieldText = (node: MaybeNode, name: string) => fieldOf(node, name)?.text ?? '';
/** The grammars of Python and JavaScript give some parts other names, or only a place among the children. */
const OTHER_NAMES: Record<string, Record<string, string | number>> = {
  attribute: { field: 'attribute' },
  member_expression: { field: 'property' },
  comparison_operator: { left: 0, operator: 1, right: 2 },
  conditional_expression: { consequence: 0, condition: 2, alternative: 4 },
};

/** As `fieldOf`, by the names of the other grammars. */
export function partOf(node: MaybeNode, name: string): SyntaxNode | undefined {
  const [own, other] = [fieldOf(node, name), OTHER_NAMES[node?.type ?? '']?.[name]];
  if (own || other === undefined) return own;
  return typeof other === 'string' ? fieldOf(node, other) : node?.children.filter((child) => !isComment(child))[other];
}

export const codeIn = (node: MaybeNode) => node?.namedChildren.filter((child) => !isComment(child)) ?? [];
/** The text of a node up to one of its parts. */
export const textBefore = (node: SyntaxNode, part: MaybeNode) =>
  node.text.slice(0, (part?.startIndex ?? node.endIndex) - node.startIndex);

/** All nodes under `node` in the order of the text, without entering those of the `closed` types. */
export function nodesIn(node: MaybeNode, closed: readonly string[] = [], found: SyntaxNode[] = []): SyntaxNode[] {
  for (const child of node?.children ?? []) {
    found.push(child);
    if (!closed.includes(child.type)) nodesIn(child, closed, found);
  }
  return found;
}

/** From the parent outwards, up to `top` and without it. */
export function ancestors({ parent }: SyntaxNode, top?: SyntaxNode): SyntaxNode[] {
  return parent && parent.id !== top?.id ? [parent, ...ancestors(parent, top)] : [];
}
