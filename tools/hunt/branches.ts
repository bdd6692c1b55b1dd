import { uniqueBy } from '../base/collections.ts';
import { originalOf, reachedFrom } from '../spec/calls.ts';
import { type Edit, wrap } from '../spec/edit/edits.ts';
import type { Model } from '../spec/model.ts';
import { builtinOf, calleeOf, childrenOf, contains, type Expression, LEVEL } from '../spec/tree.ts';

/** One outcome of a condition in the next-state relation. Its number is its index. */
export interface BranchOutcome {
  condition: Expression;
  holds: boolean;
  /** The false outcome of a CASE's arm only leads to the next arm. */
  isBranch: boolean;
}

function conditionsOf(node: Expression): BranchOutcome[] {
  const both = (condition: Expression | undefined, hasElse: boolean): BranchOutcome[] =>
    condition && condition.kind !== 'string' && condition.level <= LEVEL.state
      ? [true, false].map((holds) => ({ condition, holds, isBranch: holds || hasElse }))
      : [];
  if (builtinOf(node) === '$IfThenElse') return both(childrenOf(node)[0], true);
  return builtinOf(node) === '$Case' ? childrenOf(node).flatMap((arm) => both(childrenOf(arm)[0], false)) : [];
}

/** The outcomes of each IF and CASE that a step can meet, down through its helpers, and the edits that note them. */
export function outcomesOf(model: Model): { outcomes: BranchOutcome[]; edits: Edit[] } {
  const nodes = reachedFrom(model, model.relation, childrenOf);
  // TLC works out a constant once, before any step.
  const constants = nodes.flatMap((node) => {
    const callee = calleeOf(node);
    const isConstant = callee?.params.length === 0 && callee.level === LEVEL.constant;
    return isConstant && model.spec.definitions.includes(callee) ? originalOf(model.spec, callee).range : [];
  });
  const choices = uniqueBy(nodes, ({ range }) => `${range.source.module} ${range.start} ${range.end}`);
  const outcomes = choices
    .filter(({ range }) => !constants.some((constant) => contains(constant, range)))
    .flatMap(conditionsOf);
  const edits = outcomes.flatMap(({ condition, holds }, number) =>
    holds ? wrap(condition, `TlafitBranch(${number}, `, ')') : [],
  );
  return { outcomes, edits };
}
