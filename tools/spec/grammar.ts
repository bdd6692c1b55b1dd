import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Node, Parser } from 'web-tree-sitter';

const WASM = 'tree-sitter-tlaplus.wasm';

let loading: Promise<Parser> | undefined;

/** The grammar's package is for development only, so a build carries its own copy of the one file. */
function wasmPath(): string {
  return extname(import.meta.url) === '.ts'
    ? createRequire(import.meta.url).resolve(`@tlaplus/tree-sitter-tlaplus/${WASM}`)
    : fileURLToPath(new URL(`../../${WASM}`, import.meta.url));
}

async function loadParser(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init();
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
