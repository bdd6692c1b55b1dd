import { type PropertyKind, propertyKindOf } from '../spec/model.ts';
import { builtinOf, childrenOf, type Definition, type Expression, LEVEL, textOf } from '../spec/tree.ts';
import { type ConfiguredSpec, effective, reachedFrom } from './calls.ts';
import { contains, type Edit, replace, wrap } from './edits.ts';

/** Something that a configuration lists under INVARIANT or PROPERTY. */
export interface Property {
  name: string;
  definition: Definition;
  section: 'INVARIANT' | 'PROPERTY';
  kind: PropertyKind;
  /** The edits that turn a safety PROPERTY into a formula about one step, which a harness can evaluate. */
  unboxing: Edit[];
}

/** An implication that must hold wherever it is evaluated. With `edits`, its property fails when the left side holds. */
export interface Implication {
  property: Property;
  node: Expression;
  left: Expression;
  edits: Edit[];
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
  return inside.level === LEVEL.action ? [removal] : [removal, ...wrap(inside, '(', ")'")];
}

/** A safety PROPERTY is made of initial conditions, which no step can break, of `[]P` and of `[][A]_v`. */
function unboxingOf(configured: ConfiguredSpec, definition: Definition): Edit[] {
  const reached = reachedFrom(configured, definition, (node) => gathered(node).filter(isTemporal));
  const initial = [...reached.slice(0, 1), ...reached.flatMap(gathered)].filter((node) => !isTemporal(node));
  const boxes = reached.filter((node) => builtinOf(node) === '[]');
  return [
    ...initial.map((node) => replace(node, 'TRUE')),
    ...boxes.flatMap((box) => childrenOf(box).flatMap((inside) => unbox(box, inside))),
  ];
}

export function propertyOf(configured: ConfiguredSpec, definition: Definition, section: Property['section']): Property {
  const kind = section === 'INVARIANT' ? 'invariant' : propertyKindOf(effective(configured, definition));
  const unboxing = section === 'PROPERTY' && kind !== 'liveness' ? unboxingOf(configured, definition) : [];
  return { name: definition.name, definition, section, kind, unboxing };
}

export function implicationsOf(configured: ConfiguredSpec, property: Property): Implication[] {
  if (property.kind === 'liveness') return [];
  return reachedFrom(configured, property.definition, required).flatMap((node) => {
    const [left, right] = builtinOf(node) === '=>' ? childrenOf(node) : [];
    const isInitial = property.unboxing.some((edit) => contains(edit, node.range));
    if (!left || !right || isInitial) return [];
    return [{ property, node, left, edits: [...property.unboxing, replace(right, 'FALSE')] }];
  });
}
