import { uniqueBy } from '../../base/collections.ts';
import { originalOf, reachedFrom } from '../calls.ts';
import { quotationOf } from '../lexical.ts';
import type { Model } from '../model.ts';
import { acts } from '../routes.ts';
import {
  builtinOf,
  calleeOf,
  childrenOf,
  contains,
  type Definition,
  type Expression,
  LEVEL,
  operandsOf,
  type Spec,
  textOf,
} from '../tree.ts';
import { type Edit, wrap } from './edits.ts';

/**
 * An expression of the next-state relation being true or false. They come in pairs, the true one first, and an outcome's
 * number is its index. A `branch` is an arm of an IF or a CASE, or a disjunct of an action. A `condition` is an operand
 * deciding its `/\` or `\/`. The others are of no interest, as when an arm of a CASE is passed over.
 */
export interface Outcome {
  node: Expression;
  holds: boolean;
  kind?: 'branch' | 'condition';
}

const AND = ['$ConjList', '\\land'];
const OR = ['$DisjList', '\\lor'];
/** Their operands are true or false, and so decide them. */
const LOGICAL = [...AND, ...OR, '\\lnot', '=>', '$BoundedExists', '$BoundedForall'];

export const spanOf = ({ range }: Expression) => `${range.source.module} ${range.start} ${range.end}`;

function pairOf(node: Expression | undefined, ifTrue: Outcome['kind'], ifFalse: Outcome['kind']): Outcome[] {
  return node && node.kind !== 'string'
    ? [
        { node, holds: true, kind: ifTrue },
        { node, holds: false, kind: ifFalse },
      ]
    : [];
}

/** No step can go through FALSE. */
const branchTo = (arm: Expression | undefined) =>
  arm && !/^(FALSE$|Assert\(\s*FALSE\b)/.test(textOf(arm)) ? 'branch' : undefined;

function armsOf(node: Expression): Outcome[] {
  const [condition, then, otherwise] = operandsOf(node, '$IfThenElse');
  if (condition) return pairOf(condition, branchTo(then), branchTo(otherwise));
  const arms = operandsOf(node, '$Case').map(childrenOf);
  return arms.flatMap(([test, body], index) => {
    const [nextTest, nextBody] = arms[index + 1] ?? [];
    return pairOf(test, branchTo(body), nextTest?.kind === 'string' ? branchTo(nextBody) : undefined);
  });
}

/** What a step can evaluate below a definition. TLC works out a constant once, before any step. */
export function evaluatedBelow(model: Model, root: Definition): Expression[] {
  const nodes = reachedFrom(model, root, childrenOf);
  const constants = nodes.flatMap((node) => {
    const callee = calleeOf(node);
    const isConstant = callee?.params.length === 0 && callee.level === LEVEL.constant;
    return isConstant && model.spec.definitions.includes(callee) ? originalOf(model.spec, callee).range : [];
  });
  return uniqueBy(nodes, spanOf).filter(({ range }) => !constants.some((constant) => contains(constant, range)));
}

/** The outcomes of each IF and CASE that a step can meet, down through its helpers. */
export function choicesOf(model: Model): Outcome[] {
  return evaluatedBelow(model, model.relation)
    .flatMap(armsOf)
    .filter(({ node }) => !acts(node));
}

/** The logical expressions that decide a condition, through the operators that it calls. */
function decidersOf(spec: Spec, node: Expression, found: Set<string>): void {
  if (found.has(spanOf(node))) return;
  found.add(spanOf(node));
  const callee = calleeOf(node);
  const parts =
    node.kind === 'let' ? [node.body] : callee ? [originalOf(spec, callee).body] : operandsOf(node, ...LOGICAL);
  for (const part of parts) decidersOf(spec, part, found);
}

/** As `choicesOf`, and then the disjuncts of the actions and the operands of conditions. */
export function outcomesOf(model: Model): Outcome[] {
  const choices = choicesOf(model);
  const nodes = evaluatedBelow(model, model.relation);
  // A guard's false conjunct is a refusal, so only those of a choice's condition can be false in a step.
  const deciders = new Set<string>();
  for (const { node } of choices) decidersOf(model.spec, node, deciders);
  const alternatives = new Set(
    model.actions.flatMap(({ routes }) =>
      routes.flatMap((route) => route.choices.flatMap(({ among }) => among.map(spanOf))),
    ),
  );
  const isPlain = (operand: Expression, operators: string[]) =>
    !operators.includes(builtinOf(operand) ?? '') &&
    !alternatives.has(spanOf(operand)) &&
    !(operand.kind === 'apply' && operand.operator.kind === 'parameter');
  const operands = (node: Expression, operators: string[]) => {
    const all = operandsOf(node, ...operators);
    return all.length > 1 ? all.filter((operand) => isPlain(operand, operators)) : [];
  };
  const finer = nodes.flatMap((node) => [
    ...operands(node, OR).flatMap((operand) => pairOf(operand, acts(operand) ? 'branch' : 'condition', undefined)),
    ...(deciders.has(spanOf(node)) ? operands(node, AND) : []).flatMap((operand) =>
      pairOf(operand, undefined, 'condition'),
    ),
  ]);
  return [...choices, ...finer];
}

/** The edits that note the outcomes, where TLC looks for successors. A disjunct is noted if it has any. */
export function notingOf(outcomes: Outcome[]): Edit[] {
  return outcomes.flatMap(({ node, holds }, number) => {
    if (!holds) return [];
    return acts(node)
      ? wrap(node, '((', `) /\\ TlafitBranch(${number}, TRUE))`)
      : wrap(node, `TlafitBranch(${number}, `, ')');
  });
}

/** With both states of a step known, these forget what was noted in an alternative that the step did not take. */
export function forgettingOf(model: Model): Edit[] {
  return evaluatedBelow(model, model.relation)
    .filter(acts)
    .flatMap((node) => operandsOf(node, ...OR, '$BoundedExists').filter(acts))
    .map((alternative) => wrap(alternative, 'TlafitKeep(TlafitNoted(0), ', ')'));
}

/** Where an outcome lies, for a report. */
export function placeOf({ spec, next }: Model, { node, holds }: Outcome) {
  const around = spec.modules
    .flatMap(({ definitions }) => definitions)
    .filter(({ range }) => contains(range, node.range));
  const operator = around.find(({ name }) => !name.includes('!')) ?? around[0];
  return { ...quotationOf(node), operator: operator?.name ?? next, outcome: holds };
}
