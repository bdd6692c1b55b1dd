/** The native tree-sitter where its binaries load, and else the same grammars as WebAssembly, as on Linux on Arm. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Parser from 'tree-sitter';
import { memoized } from '../../base/collections.ts';
import { webTreeSitter } from '../../base/web-tree-sitter.ts';

export interface Grammar {
  /** `input` gives the text from an index to its end. */
  parse(input: (index: number) => string): Parser.SyntaxNode;
  query(source: string): Parser.Query;
}

const require = createRequire(import.meta.url);
let portable: typeof import('web-tree-sitter') | undefined;
let loading: Promise<void> | undefined;

const nativeGrammar = memoized((language: string): Grammar | undefined => {
  if (process.env.TLAFIT_PARSER === 'wasm') return undefined;
  try {
    const Runtime: typeof Parser = require('tree-sitter');
    const found = require(`tree-sitter-${language}`);
    // The package for TypeScript holds two grammars.
    const grammar: unknown = found[language] ?? found;
    const parser = new Runtime();
    parser.setLanguage(grammar);
    return {
      // The default buffer throws on a text of 32,768 characters or more.
      parse: (input) => parser.parse(input, undefined, { bufferSize: input(0).length + 1 }).rootNode,
      query: (source) => new Runtime.Query(grammar, source),
    };
  } catch {
    return undefined;
  }
});

/** Its nodes and matches have all that tlafit uses of the native ones. Trees are freed when they are collected. */
const portableGrammar = memoized((language: string): Grammar => {
  if (!portable) throw new Error('loadGrammars has not been awaited');
  const { Language, Parser: Runtime, Query } = portable;
  const code = readFileSync(require.resolve(`tree-sitter-${language}/tree-sitter-${language}.wasm`));
  const grammar = Language.loadSync(new WebAssembly.Module(code));
  const parser = new Runtime().setLanguage(grammar);
  return {
    parse: (input) => parser.parse(input)?.rootNode as unknown as Parser.SyntaxNode,
    query: (source) => new Query(grammar, source) as unknown as Parser.Query,
  };
});

export const grammarOf = (language: string) => nativeGrammar(language) ?? portableGrammar(language);

/** WebAssembly cannot be started in the middle of a parse, so this is awaited before the first. */
export function startGrammars(languages: readonly string[]): Promise<void> {
  loading ??= (async () => {
    if (languages.every(nativeGrammar)) return;
    portable = await webTreeSitter();
  })();
  return loading;
}
