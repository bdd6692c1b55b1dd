/** The insertions that C and C++ share. */
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SyntaxNode } from 'tree-sitter';
import { readText } from '../../../base/files.ts';
import { parseSource } from '../../../code/parse/parse.ts';
import type { Emit, FunctionPlan, Insertion, SourceFile } from '../language.ts';
import { ancestors, braced, inWrapOrder, isComment, type Piece, rangeOf, type Wrap } from '../nodes.ts';
import { holdsStatements } from './c-syntax.ts';
import type { Enum } from './enums.ts';

export const RESULT = 'tlafit_result';
const TRUTH_OPERATORS = ['==', '!=', '<', '<=', '>', '>=', '&&', '||', '!'];
const OPEN_CONTAINER = /^(translation_unit|linkage_specification|preproc_\w+|ERROR)$/;
const TRACER_PARTS = ['tracer.h', 'tracer.hpp'].map((name) => fileURLToPath(new URL(name, import.meta.url)));

/** C gives a comparison the type int, where the spec has a Boolean. */
function isComparison(code: string): boolean {
  const [declarator] = parseSource('c', `int value = ${code};`).rootNode.descendantsOfType('init_declarator');
  let value = declarator?.childForFieldName('value');
  while (value?.type === 'parenthesized_expression') value = value.firstNamedChild;
  return !declarator?.hasError && TRUTH_OPERATORS.includes(value?.childForFieldName('operator')?.text ?? '');
}

export function calls(emits: readonly Emit[], { isC = false } = {}): Piece[] {
  return emits.map(({ tag, probe, when = '1', values }) => {
    const named = (code: string) => code.replaceAll('$result', RESULT);
    const logs = values
      .map(named)
      .map((code) => `TLAFIT_LOG(${isC && isComparison(code) ? `tlafit_bool(${code})` : code})`);
    return { text: `TLAFIT_TRACER_PROBE("${tag}", (${named(when)}), ${logs.join(' ')}); `, owner: probe };
  });
}

export function around(node: SyntaxNode, side: 'before' | 'after', pieces: Piece[]): Wrap {
  // A jump to a label skips what stands before it.
  const statement = node.type === 'labeled_statement' ? (node.lastNamedChild ?? node) : node;
  if (holdsStatements(statement.parent)) return { ...rangeOf(statement), [side]: pieces };
  return braced(statement, side, pieces);
}

/** The probes of statements, and those that follow the taking of a lock. */
export function statementWraps({ statements, guarded }: FunctionPlan, code: (emits: Emit[]) => Piece[]): Wrap[] {
  const acquire = guarded?.lock.acquire;
  return [
    ...inWrapOrder(statements).map(({ node, side, emit }) => around(node, side, code([emit]))),
    ...(acquire && guarded.acquire.length > 0 ? [around(acquire, 'after', code(guarded.acquire))] : []),
  ];
}

/** The nodes, innermost first, that hold `first` and before which a directive reaches all that is probed. */
function placesBefore(first: SyntaxNode, plans: readonly FunctionPlan[]): SyntaxNode[] {
  const isOutsideScopes = (node: SyntaxNode) =>
    ancestors(node).every(({ type, parent }) =>
      OPEN_CONTAINER.test(type === 'declaration_list' ? (parent?.type ?? '') : type),
    );
  const holdsAll = (node: SyntaxNode | null) =>
    plans.every(({ target }) => node && target.node.endIndex <= node.endIndex);
  return [first, ...ancestors(first)].filter((node) => isOutsideScopes(node) && holdsAll(node.parent));
}

/** A directive needs a line of its own, so it takes the nearest empty or commented one. With none, it adds a line. */
function directiveBefore(places: readonly SyntaxNode[], text: string, directive: string): Insertion {
  for (const place of places) {
    for (let below: SyntaxNode | null = place; below; below = below.previousSibling) {
      const gapStart = text.slice(0, below.startIndex).trimEnd().length;
      const emptyLine = /\n(?=[ \t]*\r?\n)/.exec(text.slice(gapStart, below.startIndex));
      if (emptyLine) return { index: gapStart + emptyLine.index + 1, text: directive };
      const fillsLines = below.startPosition.column === 0 && /^[ \t]*\r?\n/.test(text.slice(below.endIndex));
      if (isComment(below) && fillsLines) return { index: below.startIndex, text: `${directive} ` };
    }
  }
  const [place] = places;
  return { index: place?.startIndex ?? 0, text: `${place?.startPosition.column ? '\n' : ''}${directive}\n` };
}

/** Each probed file includes a header of its own, from its own folder, so that no build needs to be told of it. */
export async function includeTracer(
  file: SourceFile,
  plans: readonly FunctionPlan[],
  enums: readonly Enum[],
  extra = '',
) {
  const name = `tlafit_tracer_${posix.basename(file.path).replace(/\W/g, '_')}.h`;
  const list = enums.map(({ type, members }) => ` \\\n  each(${type}, ${members.join(', ')})`).join('');
  const tracer = await Promise.all(TRACER_PARTS.map((path) => readText(path)));
  const header = `${tracer.join('')}\n#undef TLAFIT_ENUMS\n#define TLAFIT_ENUMS(each)${list}\n${extra}`;
  return {
    include: directiveBefore(placesBefore(firstOf(file, plans), plans), file.text, `#include "${name}"`),
    files: { [posix.join(posix.dirname(file.path), name)]: header },
  };
}

/** The first probed function. In a file that only has helpers, the last thing in it. */
export function firstOf({ root }: SourceFile, plans: readonly FunctionPlan[]): SyntaxNode {
  const [first] = plans.map(({ target }) => target.node).sort((a, b) => a.startIndex - b.startIndex);
  return first ?? root.lastChild ?? root;
}
