import { branchesOf } from '../../spec/routes.ts';
import {
  builtinOf,
  calleeOf,
  conjunctsOf,
  type Expression,
  LEVEL,
  type Operator,
  operandsOf,
  operatorsUsedBy,
  walk,
} from '../../spec/tree.ts';

/**
 * A branch of an action that gives a variable no next value, if there is one. It errs towards finding none: priming a
 * parameter counts for every variable that the call passes.
 */
export function branchWithout(variable: Operator, action: Expression, open: Operator[] = []): Expression | undefined {
  if (action.level < LEVEL.action) return builtinOf(action) === 'FALSE' ? undefined : action;
  if (action.kind === 'let') return branchWithout(variable, action.body, open);
  if (action.kind !== 'apply') return undefined;

  const [step] = operandsOf(action, '$SquareAct', '$AngleAct');
  const [, kept] = operandsOf(action, '$SquareAct');
  if (step) return kept && !operatorsUsedBy(kept).has(variable) ? action : branchWithout(variable, step, open);

  const branches = branchesOf(action);
  if (branches) return branches.map(({ body }) => branchWithout(variable, body, open)).find(Boolean);

  const conjuncts = conjunctsOf(action);
  if (conjuncts.length > 1) {
    const gaps = conjuncts.map((conjunct) => branchWithout(variable, conjunct, open));
    if (!gaps.every(Boolean)) return undefined;
    // Where one conjunct assigns it in some branches only, its other branch is the place to mend.
    return gaps[conjuncts.findIndex((conjunct) => branchesOf(conjunct) && primes(variable, conjunct))] ?? action;
  }

  const callee = calleeOf(action);
  if (callee?.level === LEVEL.action) {
    if (open.includes(callee)) return undefined;
    const passed = action.args.some((arg) => arg.kind === 'apply' && arg.operator === variable);
    if (passed || action.args.some((arg) => primes(variable, arg))) return undefined;
    return branchWithout(variable, callee.body, [...open, callee]);
  }
  const [assigned = action] = operandsOf(action, '=', '\\in');
  return primes(variable, assigned) ? undefined : action;
}

function primes(variable: Operator, expression: Expression): boolean {
  const primed = [...walk(expression)].flatMap((node) => operandsOf(node, "'", 'UNCHANGED'));
  return primed.some((node) => operatorsUsedBy(node).has(variable));
}
