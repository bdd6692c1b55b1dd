/** Around syntax that the grammar does not know, the tree may be wrong about where a statement begins or ends. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, isA, type MaybeNode, nodesIn } from './nodes.ts';

const DEPTHS: Record<string, number> = { '(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1 };

/** Whether the node's own brackets, or its line and its one semicolon, show where it ends whatever it holds. */
function isShut(node: SyntaxNode): boolean {
  const tokens = nodesIn(node).filter((inner) => inner.childCount === 0 && !inner.isMissing);
  let depth = 0;
  const depths = tokens.map(({ type }) => (depth += DEPTHS[type] ?? 0));
  if (depth !== 0) return false;
  if (depths.length > 1 && depths.slice(0, -1).every((one) => one > 0)) return true;
  const isOneLine = node.startPosition.row === node.endPosition.row;
  return isOneLine && tokens.length > 0 && tokens.findIndex(({ type }) => type === ';') === tokens.length - 1;
}

/** Whether the node holds an error that may have moved its ends. */
export function isMisread(node: MaybeNode): boolean {
  if (!node?.hasError) return false;
  return (
    node.isMissing || isA(node, 'ERROR') || (!isShut(node) && (node.childCount === 0 || node.children.some(isMisread)))
  );
}

/** The node that makes a statement's range doubtful: itself, a neighbour or its parent. */
export function misreadAround(statement: SyntaxNode): SyntaxNode | undefined {
  const { parent, id } = statement;
  if (!parent?.hasError) return undefined;
  if (isA(parent, 'ERROR')) return parent;
  const siblings = codeIn(parent);
  const index = siblings.findIndex((sibling) => sibling.id === id);
  return [statement, siblings[index - 1], siblings[index + 1]].find(isMisread);
}
