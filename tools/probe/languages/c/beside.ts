/** Puts code beside a statement, and tells where a macro or a pragma makes that unsafe. */
import { type MacroShape, shapeOfMacro } from '../../../code/parse/c/macros.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { SourceFile } from '../language.ts';
import { codeIn, isA, lineOf } from '../nodes.ts';
import { beside, type Side, type Wrap } from '../wraps.ts';
import { holdsStatements } from './c-syntax.ts';
import { layoutOf } from './layout.ts';

const GOVERNS_NEXT = /^#\s*pragma\s+(omp|acc|(no)?unroll|ivdep|simd|(no)?vector|GCC\s+(unroll|ivdep)|clang\s+loop)\b/;
const ENDS_IN_STATEMENT = /^((if|for|while|labeled|attributed)_statement|else_clause|for_range_loop)$/;

/** A jump to a label skips what stands before it. */
const pastLabel = (node: SyntaxNode) => (isA(node, 'labeled_statement') ? (node.lastNamedChild ?? node) : node);

const needsBraces = (file: SourceFile, statement: SyntaxNode) =>
  !holdsStatements(statement.parent) || (!isA(statement, 'declaration') && layoutOf(file).mayBeBody(statement));

export function besideStatement(file: SourceFile, node: SyntaxNode, side: Side, added: string): Wrap {
  const statement = pastLabel(node);
  return { ...beside(statement, side, added, needsBraces(file, statement)), start: layoutOf(file).startOf(statement) };
}

/** A statement, the one that it ends in, and so on. */
function tailOf(statement: SyntaxNode): SyntaxNode[] {
  const last = ENDS_IN_STATEMENT.test(statement.type) && codeIn(statement).at(-1);
  return last ? [statement, ...tailOf(last)] : [statement];
}

export function hazardBeside(node: SyntaxNode, side: Side, file: SourceFile): string | undefined {
  const [statement, layout] = [pastLabel(node), layoutOf(file)];
  const pragma = GOVERNS_NEXT.exec(layout.tokenBefore(statement)?.text ?? '')?.[0];
  if (pragma) return `\`${pragma}\` applies to it`;
  const hasBraces = needsBraces(file, statement);
  if (side === 'before' && !hasBraces) return undefined;

  function hidesItsEnd(part: SyntaxNode, name: string): boolean {
    const bodies = layout.macros().get(name) ?? [];
    const shapes = bodies.map(shapeOfMacro);
    const partsFromElse = hasBraces && layout.tokenAfter(part)?.text === 'else';
    const mayBe = (...some: MacroShape[]) => shapes.some((shape) => some.includes(shape));
    // The grammar reads a macro that heads a statement as a `for`. It may as well be an `if`, which takes the `else`.
    if (isA(part, 'for_statement') && name !== 'for') return mayBe('whole', 'several') || partsFromElse;
    if (!isA(part, 'expression_statement')) return false;
    if (partsFromElse && bodies.some((body) => /^if\b(?!.*\belse\b)/.test(body))) return true;
    if (mayBe('several') && (hasBraces || part.id !== statement.id)) return true;
    return !part.text.endsWith(';') && (shapes.length === 0 || mayBe('empty', 'head', 'other'));
  }

  for (const part of tailOf(statement)) {
    const name = /^\w+/.exec(part.text)?.[0];
    if (name && hidesItsEnd(part, name)) return `the macro ${name} (line ${lineOf(part)}) hides where it ends`;
  }
  return undefined;
}
