import { createRequire } from 'node:module';
import { extname } from 'node:path';
import type Parser from 'tree-sitter';

export type SyntaxNode = Parser.SyntaxNode;

export const SOURCE_LANGUAGES = ['go', 'java', 'rust', 'c', 'cpp', 'python'] as const;
export type SourceLanguage = (typeof SOURCE_LANGUAGES)[number];

/** Headers go to the C++ grammar, which also reads the C in them; the reverse does not hold. */
const EXTENSIONS: Record<SourceLanguage, string[]> = {
  go: ['.go'],
  java: ['.java'],
  rust: ['.rs'],
  c: ['.c'],
  cpp: ['.cc', '.cpp', '.cxx', '.h', '.hh', '.hpp', '.hxx'],
  python: ['.py'],
};

// The runtime and the grammars are native addons: each is loaded on first use.
const require = createRequire(import.meta.url);
const parsers = new Map<SourceLanguage, Parser>();

function runtime(): typeof Parser {
  return require('tree-sitter');
}

function grammarOf(language: SourceLanguage): unknown {
  return require(`tree-sitter-${language}`);
}

export function languageOf(path: string): SourceLanguage | undefined {
  const extension = extname(path);
  return SOURCE_LANGUAGES.find((language) => EXTENSIONS[language].includes(extension));
}

/**
 * Never fails: syntax that the grammar does not know becomes error nodes, and the rest is kept.
 * Indexes in the tree are UTF-16 code units, so they slice `text` directly.
 */
export function parseSource(language: SourceLanguage, text: string): SyntaxNode {
  let parser = parsers.get(language);
  if (!parser) {
    parser = new (runtime())();
    parser.setLanguage(grammarOf(language));
    parsers.set(language, parser);
  }
  // The default buffer throws on a text of 32,768 characters or more.
  return parser.parse(text, undefined, { bufferSize: text.length + 1 }).rootNode;
}

/** Compiling takes up to half a second: keep the result. */
export function compileQuery(language: SourceLanguage, source: string): Parser.Query {
  return new (runtime().Query)(grammarOf(language), source);
}
