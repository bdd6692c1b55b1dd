import { type ConfiguredSpec, reachedFrom } from '../calls.ts';
import type { Property } from '../model.ts';
import { builtinOf, childrenOf, contains, type Expression, LEVEL, textOf } from '../tree.ts';
import { type Edit, isReplaced, replace, wrap } from './edits.ts';

/** An implication that must hold wherever it is evaluated. With `edit`, its property fails when the left side holds. */
export interface Implication {
  property: Property;
  node: Expression;
  left: Expression;
  edit: Edit;
}

/** The parts that must all hold for the node to hold, if it only gathers them. */
function gathered(node: Expression): Expression[] {
  if (node.kind === 'let' || node.kind === 'substitution') return [node.body];
  const gathers = ['$ConjList', '\\land', '$BoundedForall'].includes(builtinOf(node) ?? '');
  return gathers && node.kind === 'apply' ? node.args : [];
}

/** The parts that must hold, always or under a condition. */
function required(node: Expression): Expression[] {
  switch (builtinOf(node)) {
    case '[]':
    case '$SquareAct':
      return childrenOf(node).slice(0, 1);
    case '=>':
    case '$IfThenElse':
      return childrenOf(node).slice(1);
    default:
      return gathered(node);
  }
}

const isTemporal = ({ level }: Expression) => level === LEVEL.temporal;

function unbox(box: Expression, inside: Expression): Edit[] {
  const { source, start } = box.range;
  const removal = { source, start, end: start + (textOf(box).startsWith('[]') ? 2 : 1), text: '' };
  return inside.level === LEVEL.action ? [removal] : [removal, wrap(inside, '(', ")'")];
}

/**
 * The edits that turn a safety PROPERTY into a formula about one step, which a search can watch. It is made of initial
 * conditions, which no step can break, of `[]P` and of `[][A]_v`.
 */
export function unboxingOf(configured: ConfiguredSpec, { definition, section }: Property): Edit[] {
  if (section === 'invariants') return [];
  const reached = reachedFrom(configured, definition, (node) => gathered(node).filter(isTemporal));
  const initial = [...reached.slice(0, 1), ...reached.flatMap(gathered)].filter((node) => !isTemporal(node));
  const boxes = reached.filter((node) => builtinOf(node) === '[]');
  return [
    ...initial.map((node) => replace(node, 'TRUE')),
    ...boxes.flatMap((box) => childrenOf(box).flatMap((inside) => unbox(box, inside))),
  ];
}

export function implicationsOf(configured: ConfiguredSpec, property: Property): Implication[] {
  const unboxing = unboxingOf(configured, property);
  return reachedFrom(configured, property.definition, required).flatMap((node) => {
    const [left, right] = builtinOf(node) === '=>' ? childrenOf(node) : [];
    if (!left || !right || isReplaced(node, unboxing)) return [];
    return [{ property, node, left, edit: replace(right, 'FALSE') }];
  });
}

/** When the left side of an implication is never true, those inside it have had no chance. */
export function outermostOf<T extends Implication>(idle: T[]): T[] {
  const isInside = (inner: T, outer: T) =>
    outer !== inner && outer.property === inner.property && contains(outer.node.range, inner.node.range);
  return idle.filter((inner) => !idle.some((outer) => isInside(inner, outer)));
}
