/** Each probed file includes a header of its own, from its own folder, so that no build needs to be told of it. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import type { Additions, ProbedFunction, SourceFile } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, isComment } from '../nodes.ts';
import { at, type Wrap } from '../wraps.ts';

const OPEN_CONTAINER = /^(translation_unit|linkage_specification|preproc_\w+|ERROR)$/;

/** The first probed function. In a file that only has helpers, the last thing in it. */
export function firstProbed({ root }: SourceFile, functions: readonly Pick<ProbedFunction, 'node'>[]): SyntaxNode {
  return functions.map(({ node }) => node).sort((a, b) => a.startIndex - b.startIndex)[0] ?? root.lastChild ?? root;
}

/** The top-level nodes that no conditional can switch off. An include guard and `extern "C"` do not count as one. */
function unconditional(parent: SyntaxNode): SyntaxNode[] {
  return codeIn(parent).flatMap((node) => {
    const isGuard = /^#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b/.test(node.text);
    // The grammar pairs the brace of `extern "C" {` across two `#ifdef __cplusplus`, and so takes in what lies between.
    const isLinkage = /^(#\s*ifdef\s+__cplusplus\s+)?extern\s+"C"/.test(node.text) || isA(node, 'declaration_list');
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

/** The header beside the file that includes it, or else the only one of that name. */
function headerOf(include: SyntaxNode, from: string, folder: string): string | undefined {
  const name = isA(include, 'preproc_include') && /^"(.+)"$/.exec(fieldText(include, 'path'))?.[1];
  if (!name) return undefined;
  const beside = posix.join(posix.dirname(from), name);
  const found = globSync(`**/${escapePath(posix.basename(name))}`, { cwd: folder, followSymbolicLinks: false });
  const matches = found.filter((path) => `/${path}`.endsWith(`/${name}`));
  return found.includes(beside) ? beside : matches.length === 1 ? matches[0] : undefined;
}

/** C keeps no names at run time, so the tracer is told the enums that the file is sure to see before `index`. */
export function visibleEnums({ folder, path, root }: SourceFile, index: number): string[] {
  const seen = new Set([path]);
  const enumsOf = (from: string, node: SyntaxNode): string[] => {
    const header = headerOf(node, from, folder);
    if (!header || seen.has(header)) return enumIn(node);
    seen.add(header);
    const included = parseSource('c', readFileSync(join(folder, header), 'utf8'));
    return unconditional(included).flatMap((inner) => enumsOf(header, inner));
  };
  return unconditional(root).flatMap((node) => (node.endIndex <= index ? enumsOf(path, node) : []));
}

/** A directive needs a line of its own, so it takes the nearest empty or commented one. With none, it adds a line. */
export function directiveBefore(
  file: SourceFile,
  functions: readonly Pick<ProbedFunction, 'node'>[],
  directive: string,
): Wrap {
  const { text } = file;
  const first = firstProbed(file, functions);
  const isOpen = ({ type, parent }: SyntaxNode) =>
    OPEN_CONTAINER.test(type === 'declaration_list' ? `${parent?.type}` : type);
  const reachesAll = ({ parent }: SyntaxNode) =>
    functions.every(({ node }) => parent && node.endIndex <= parent.endIndex);
  const places = [first, ...ancestors(first)].filter((node) => ancestors(node).every(isOpen) && reachesAll(node));
  for (const place of places) {
    for (let below: SyntaxNode | null = place; below; below = below.previousSibling) {
      const gapStart = text.slice(0, below.startIndex).trimEnd().length;
      const emptyLine = /\n(?=[ \t]*\r?\n)/.exec(text.slice(gapStart, below.startIndex));
      if (emptyLine) return at(gapStart + emptyLine.index + 1, directive);
      const fillsLines = below.startPosition.column === 0 && /^[ \t]*\r?\n/.test(text.slice(below.endIndex));
      if (isComment(below) && fillsLines) return at(below.startIndex, `${directive} `);
    }
  }
  return at(places[0]?.startIndex ?? 0, `${places[0]?.startPosition.column ? '\n' : ''}${directive}\n`);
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
