import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Node, Parser } from 'web-tree-sitter';
import { webTreeSitter } from '../base/web-tree-sitter.ts';

const WASM = 'tree-sitter-tlaplus.wasm';

let loading: Promise<Parser> | undefined;

/** The grammar's package is for development only, so a build carries its own copy of the one file. */
function wasmPath(): string {
  return extname(import.meta.url) === '.ts'
    ? createRequire(import.meta.url).resolve(`@tlaplus/tree-sitter-tlaplus/${WASM}`)
    : fileURLToPath(new URL(`../../${WASM}`, import.meta.url));
}

async function loadParser(): Promise<Parser> {
  const { Language, Parser } = await webTreeSitter();
  return new Parser().setLanguage(await Language.load(wasmPath()));
}

/**
 * Parses a module, or bare definitions, with the tree-sitter grammar, which goes on past errors and resolves no names.
 * The tree is freed when `use` returns, so `use` must not keep its nodes.
 */
export async function withSyntaxTree<T>(text: string, use: (root: Node) => T): Promise<T> {
  loading ??= loadParser();
  const tree = (await loading).parse(text);
  if (!tree) throw new Error('The TLA+ grammar gave no tree');
  try {
    return use(tree.rootNode);
  } finally {
    tree.delete();
  }
}

const DEFINITIONS = ['operator_definition', 'function_definition', 'module_definition'];

export const isComment = ({ type }: Node) => type === 'comment' || type === 'block_comment';

/** What stands at the top of a module, or of bare definitions. */
export function unitsIn(root: Node): Node[] {
  return root.namedChildren.flatMap((node) =>
    node.type === 'module' || node.type === 'local_definition' ? unitsIn(node) : [node],
  );
}

export const definitionsIn = (root: Node) => unitsIn(root).filter(({ type }) => DEFINITIONS.includes(type));

/** Each definition in a text, with a shape that is the same for the same words in the same structure. */
export function shapesIn(text: string): Promise<{ name: string; shape: string }[]> {
  const shapeOf = (node: Node): unknown =>
    node.childCount === 0 || node.type === 'string'
      ? node.text
      : node.children.filter((child) => !isComment(child)).map(shapeOf);
  return withSyntaxTree(`${text}\n`, (root) =>
    definitionsIn(root).map((node) => ({
      name: node.childForFieldName('name')?.text ?? '',
      shape: JSON.stringify(shapeOf(node)),
    })),
  );
}
