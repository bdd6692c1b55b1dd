/**
 * A guard is dropped wherever its scope ends, with no statement to put a probe before. So the variable is made to hold
 * the tracer's `Held`, which derefs as the guard does and runs the probes first. Code that moves the guard unwraps it.
 */
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { ancestors, codeIn, fieldOf, isA, nodesIn } from '../nodes.ts';
import { around, type Wrap } from '../wraps.ts';
import { cfgFor, RUST, variableOf } from './rust-syntax.ts';

/** Where a variable's value is moved, as against borrowed, dereferenced or bound. */
function isMoved({ id, parent }: SyntaxNode): boolean {
  if (isA(parent, 'let_declaration', 'field_initializer', 'match_arm')) return fieldOf(parent, 'value')?.id === id;
  if (isA(parent, 'assignment_expression')) return fieldOf(parent, 'right')?.id === id;
  return /^(arguments|(return|break|tuple)_expression|block|expression_statement)$/.test(parent?.type ?? '');
}

/** The uses of a variable after its `let`, as far as the next `let` of that name in each block. */
function usesIn(statements: SyntaxNode[], name: string): SyntaxNode[] {
  const hiding = statements.findIndex((statement) => variableOf(statement) === name);
  return statements
    .slice(0, hiding < 0 ? undefined : hiding + 1)
    .flatMap((node) => (isA(node, 'block') ? node : [node, ...nodesIn(node, ['block', 'token_tree'])]))
    .flatMap((node) => (isA(node, 'block') ? usesIn(codeIn(node), name) : node))
    .filter((node) => isA(node, 'identifier') && node.text === name);
}

export function guardWraps(declaration: SyntaxNode, tracer: string, probes: string): Wrap[] {
  const name = variableOf(declaration) ?? '';
  const later = codeIn(declaration.parent).filter(({ startIndex }) => startIndex > declaration.startIndex);
  const wraps = usesIn(later, name).flatMap((use): Wrap[] => {
    const assigned = isA(use.parent, 'assignment_expression') && !isMoved(use) && fieldOf(use.parent, 'right');
    if (assigned) return [around(use, '', '.tlafit_guard'), around(assigned, 'Some(', ')')];
    if (isA(use.parent, 'shorthand_field_initializer')) return [around(use, '', `: ${name}.tlafit_release()`)];
    if (!isMoved(use)) return [];
    // `guard = ...` or `let guard = ...` takes the guard back, as after a wait on a condition variable.
    const taker = ancestors(use).find((above) => isA(above, 'assignment_expression', 'let_declaration', 'block'));
    if ((fieldOf(taker, 'left')?.text ?? variableOf(taker)) !== name) return [around(use, '', '.tlafit_release()')];
    return [
      around(use, '', '.tlafit_lend()'),
      ...(taker?.type === 'let_declaration' ? guardWraps(taker, tracer, probes) : []),
    ];
  });
  const hold = ` ${cfgFor(declaration)}let mut ${name} = ${tracer}::held(${name}, tlafit_released, |${name}| { ${probes}}); `;
  // Another `cfg` may give the variable its guard.
  const next = later.find((statement) => variableOf(statement) === name);
  const isVersion = next && cfgFor(declaration) && cfgFor(next) && RUST.lockUses(next, next).length > 0;
  return [around(declaration, '', hold), ...wraps, ...(isVersion ? guardWraps(next, tracer, probes) : [])];
}
