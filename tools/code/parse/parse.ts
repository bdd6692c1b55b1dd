import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import type Parser from 'tree-sitter';
import { memoized } from '../../base/collections.ts';
import { grammarOf, startGrammars } from './grammars.ts';
import { parseReadably } from './readable.ts';

export type SyntaxNode = Parser.SyntaxNode;

export const SOURCE_LANGUAGES = ['go', 'java', 'rust', 'c', 'cpp', 'python', 'javascript', 'typescript'] as const;
export type SourceLanguage = (typeof SOURCE_LANGUAGES)[number];

/** Headers go to the C++ grammar, which also reads the C in them; the reverse does not hold. */
const EXTENSIONS: Record<SourceLanguage, string[]> = {
  go: ['.go'],
  java: ['.java'],
  rust: ['.rs'],
  c: ['.c'],
  cpp: ['.cc', '.cpp', '.cxx', '.h', '.hh', '.hpp', '.hxx'],
  python: ['.py'],
  javascript: ['.js', '.mjs', '.cjs'],
  typescript: ['.ts', '.mts', '.cts'],
};

/** To be awaited before anything is parsed. */
export const loadGrammars = () => startGrammars(SOURCE_LANGUAGES);

/** The query in queries/. Compiling it takes up to half a second. */
export const queryOf = memoized((language: SourceLanguage): Parser.Query => {
  const read = (name: string) => readFileSync(new URL(`queries/${name}.scm`, import.meta.url), 'utf8');
  const source = read(language).replace(/^; inherits: (\w+)$/m, (_, parent: string) => read(parent));
  return grammarOf(language).query(source);
});

export function languageOf(path: string): SourceLanguage | undefined {
  return SOURCE_LANGUAGES.find((language) => EXTENSIONS[language].includes(extname(path)));
}

/**
 * Never fails: syntax that the grammar does not know becomes error nodes, and the rest is kept.
 * Indexes in the tree are UTF-16 code units, so they slice `text` directly.
 */
export function parseSource(language: SourceLanguage, text: string): SyntaxNode {
  return parseReadably(language, text, (input) => grammarOf(language).parse(input));
}
