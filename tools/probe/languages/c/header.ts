/** Each probed file includes a header of its own, from its own folder, so that no build needs to be told of it. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { looksLikeMacro } from '../../../code/parse/c/macros.ts';
import { depthChange } from '../../../code/parse/c/tokens.ts';
import { languageOf, parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import type { Additions, ProbedFunction, SourceFile } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, isComment } from '../nodes.ts';
import { at, type Wrap } from '../wraps.ts';
import { headerOf } from './includes.ts';
import { layoutOf } from './layout.ts';

type Functions = readonly Pick<ProbedFunction, 'node'>[];

const OPENS_SECTION = /(^|_)(BEGIN|NAMESPACE|NS)(_|$)/;
const OPEN_CONTAINER = /^(translation_unit|linkage_specification|preproc_\w+|ERROR)$/;

/** The first probed function. In a file that only has helpers, the last thing in it. */
export function firstProbed({ root }: SourceFile, functions: Functions): SyntaxNode {
  return functions.map(({ node }) => node).sort((a, b) => a.startIndex - b.startIndex)[0] ?? root.lastChild ?? root;
}

/** The top-level nodes that no conditional can switch off. An include guard and `extern "C"` do not count as one. */
function unconditional(parent: SyntaxNode): SyntaxNode[] {
  return codeIn(parent).flatMap((node) => {
    const isGuard = /^#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b/.test(node.text);
    const isLinkage = isA(node, 'linkage_specification', 'declaration_list');
    return isGuard || isLinkage ? unconditional(node) : [node];
  });
}

/** An enum's type as C spells it, `enum role` or `role_t`, and then its members. */
function enumIn(node: SyntaxNode): string[] {
  const specifier = isA(node, 'enum_specifier') ? node : fieldOf(node, 'type');
  // A packed enum cannot be told from a char.
  if (!isA(specifier, 'enum_specifier') || node.hasError || node.text.includes('__attribute__')) return [];
  const [tag, alias] = [fieldText(specifier, 'name'), fieldOf(node, 'declarator')];
  const type = tag ? `enum ${tag}` : alias?.type === 'type_identifier' && alias.text;
  const members = codeIn(fieldOf(specifier, 'body')).filter((member) => isA(member, 'enumerator'));
  return type && members.length > 0 ? [[type, ...members.map((member) => fieldText(member, 'name'))].join(', ')] : [];
}

/** C keeps no names at run time, so the tracer is told the enums that the file is sure to see before `index`. */
export function visibleEnums(probed: SourceFile, index: number): string[] {
  const { folder } = probed;
  const seen = new Set([probed.path]);
  const enumsOf = (file: SourceFile, end: number): string[] =>
    unconditional(file.root).flatMap((node) => {
      const path = isA(node, 'preproc_include') && headerOf(fieldText(node, 'path'), file.path, folder);
      const own = path ? [] : enumIn(node);
      if (node.endIndex > end || (path ? seen.has(path) : own.length === 0)) return [];
      // The tree shows one arm of a ragged conditional as if it were sure to be there.
      const { armsAt, holdsSeam } = layoutOf(file);
      if (armsAt(node.startIndex).length > 0 || holdsSeam(node)) return [];
      if (!path) return own;
      seen.add(path);
      const text = readFileSync(join(folder, path), 'utf8');
      return enumsOf({ folder, path, text, root: parseSource('c', text) }, text.length);
    });
  return enumsOf(probed, index);
}

/** The start of the outermost conditional that may leave out `index` and still compile one of the functions. */
export function conditionalHiding(file: SourceFile, index: number, functions: Functions): number | undefined {
  const { armsAt, openingOf } = layoutOf(file);
  const arm = armsAt(index).find(({ end }) => functions.some(({ node }) => node.endIndex > end));
  return arm && openingOf(arm)?.start;
}

/** Text on a line of its own, after which the compiler counts lines as before. */
export function lineAt({ text }: SourceFile, index: number, added: string): Wrap {
  const lines = text.slice(0, index).split('\n');
  return at(index, `${lines.at(-1) ? '\n' : ''}${added}\n#line ${lines.length}\n`);
}

function emptyLineBefore(text: string, index: number): number | undefined {
  const gapStart = text.slice(0, index).trimEnd().length;
  const emptyLine = /\n(?=[ \t]*\r?\n)/.exec(text.slice(gapStart, index));
  return emptyLine && text[gapStart - 1] !== '\\' ? gapStart + emptyLine.index + 1 : undefined;
}

/** The first declaration before `index` with a macro that may open a namespace, in which nothing can be included. */
function namespaceMacroBefore(file: SourceFile, index: number): number | undefined {
  if (languageOf(file.path) === 'c') return undefined;
  const { tokens, beginners, macros } = layoutOf(file);
  const opens = (name: string) =>
    macros()
      .get(name)
      ?.some((body) => /\bnamespace\b.*\{/.test(body)) ||
    (looksLikeMacro(name) && OPENS_SECTION.test(name));
  let [depth, declaration] = [0, 0];
  for (const [place, token] of tokens.entries()) {
    if (token.start >= index) break;
    if (depth === 0 && beginners.has(token)) declaration = token.start;
    if (depth === 0 && tokens[place - 1]?.text !== 'namespace' && opens(token.text)) return declaration;
    depth += depthChange(token);
  }
  return undefined;
}

/** The nearest empty or commented line outside all braces, or else a line of its own. */
function directiveNear(file: SourceFile, functions: Functions, directive: string): Wrap {
  const { text } = file;
  const { startOf } = layoutOf(file);
  const first = firstProbed(file, functions);
  const isOpen = ({ type, parent }: SyntaxNode) =>
    OPEN_CONTAINER.test(type === 'declaration_list' ? `${parent?.type}` : type);
  const holdsAll = ({ parent }: SyntaxNode) =>
    functions.every(({ node }) => parent && node.endIndex <= parent.endIndex);
  const places = [first, ...ancestors(first)].filter((node) => ancestors(node).every(isOpen) && holdsAll(node));
  for (const place of places) {
    for (let below: SyntaxNode | null = place; below; below = below.previousSibling) {
      const hiding = conditionalHiding(file, startOf(below), functions);
      const emptyLine = emptyLineBefore(text, hiding ?? startOf(below));
      if (emptyLine !== undefined) return at(emptyLine, directive);
      const fillsLines = below.startPosition.column === 0 && /^[ \t]*\r?\n/.test(text.slice(below.endIndex));
      if (isComment(below) && fillsLines && hiding === undefined) return at(below.startIndex, `${directive} `);
    }
  }
  const start = places[0] ? startOf(places[0]) : 0;
  return lineAt(file, conditionalHiding(file, start, functions) ?? start, directive);
}

/** A directive needs a line of its own, which every compiler that sees one of the functions must see first. */
export function directiveBefore(file: SourceFile, functions: Functions, directive: string): Wrap {
  const near = directiveNear(file, functions, directive);
  const macro = namespaceMacroBefore(file, near.start);
  if (macro === undefined) return near;
  const start = conditionalHiding(file, macro, functions) ?? macro;
  const emptyLine = emptyLineBefore(file.text, start);
  return emptyLine === undefined ? lineAt(file, start, directive) : at(emptyLine, directive);
}

/** The header holds the tracer, and then `ending`. */
export function withHeader(file: SourceFile, functions: ProbedFunction[], ending: string, wraps: Wrap[]): Additions {
  const name = `tlafit_tracer_${posix.basename(file.path).replace(/\W/g, '_')}.h`;
  const tracer = ['tracer.h', '../cpp/tracer.hpp'].map((part) => readFileSync(new URL(part, import.meta.url), 'utf8'));
  return {
    wraps: [directiveBefore(file, functions, `#include "${name}"`), ...wraps],
    files: { [posix.join(file.path, '..', name)]: `${tracer.join('')}\n${ending}\n` },
  };
}
