/**
 * A guard is dropped wherever its scope ends, with no statement to put a probe before. So the variable is made to hold
 * the tracer's `Held`, which derefs as the guard does and runs the probes first. Code that moves the guard unwraps it.
 */
import type { SyntaxNode } from 'tree-sitter';
import { ancestors, codeIn, fieldOf, type Piece, rangeOf, type Wrap, walk } from '../nodes.ts';
import { variableOf } from './rust-syntax.ts';

/** Where a variable's value is moved, as against borrowed, dereferenced or bound. */
function isMoved(use: SyntaxNode): boolean {
  const { parent } = use;
  if (!parent) return false;
  if (['let_declaration', 'field_initializer', 'match_arm'].includes(parent.type))
    return fieldOf(parent, 'value')?.id === use.id;
  if (parent.type === 'assignment_expression') return fieldOf(parent, 'right')?.id === use.id;
  return [
    'arguments',
    'return_expression',
    'break_expression',
    'tuple_expression',
    'block',
    'expression_statement',
  ].includes(parent.type);
}

/** The `guard = ...` or `let guard = ...` that takes the guard back, as after a wait on a condition variable. */
function retaker(use: SyntaxNode): SyntaxNode | undefined {
  const taker = ancestors(use).find(({ type }) => ['assignment_expression', 'let_declaration', 'block'].includes(type));
  return (fieldOf(taker, 'left')?.text ?? variableOf(taker)) === use.text ? taker : undefined;
}

/** The uses of a variable after its `let`, as far as the next `let` of that name in each block. */
function usesIn(statements: SyntaxNode[], name: string): SyntaxNode[] {
  const hiding = statements.findIndex((statement) => variableOf(statement) === name);
  return statements.slice(0, hiding < 0 ? undefined : hiding + 1).flatMap((statement) =>
    [statement, ...(statement.type === 'block' ? [] : walk(statement, ['block', 'token_tree']))].flatMap((node) => {
      if (node.type === 'block') return usesIn(codeIn(node), name);
      return node.type === 'identifier' && node.text === name ? [node] : [];
    }),
  );
}

export function guardWraps(declaration: SyntaxNode, tracer: string, probes: Piece[]): Wrap[] {
  const name = variableOf(declaration) ?? '';
  const hold = { text: ` let mut ${name} = ${tracer}::held(${name}, tlafit_released, |${name}| { ` };
  const later = codeIn(declaration.parent).filter(({ startIndex }) => startIndex > declaration.startIndex);
  const wraps = usesIn(later, name).flatMap((use): Wrap[] => {
    const { parent } = use;
    const assigned = parent?.type === 'assignment_expression' && !isMoved(use) && fieldOf(parent, 'right');
    if (assigned) {
      const rewrapped = { ...rangeOf(assigned), before: [{ text: 'Some(' }], after: [{ text: ')' }] };
      return [{ ...rangeOf(use), after: [{ text: '.tlafit_guard' }] }, rewrapped];
    }
    if (parent?.type === 'shorthand_field_initializer') {
      return [{ ...rangeOf(use), after: [{ text: `: ${name}.tlafit_release()` }] }];
    }
    if (!isMoved(use)) return [];
    const taker = retaker(use);
    const unwrapped = { ...rangeOf(use), after: [{ text: taker ? '.tlafit_lend()' : '.tlafit_release()' }] };
    return [unwrapped, ...(taker?.type === 'let_declaration' ? guardWraps(taker, tracer, probes) : [])];
  });
  return [{ ...rangeOf(declaration), after: [hold, ...probes, { text: '}); ' }] }, ...wraps];
}
