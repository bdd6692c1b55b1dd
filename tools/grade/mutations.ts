import type { Action } from '../spec/actions.ts';
import { type ConfiguredSpec, reachedFrom } from '../spec/calls.ts';
import { applyEdits, type Edit, isolate, isReplaced, replace, wrap } from '../spec/edit/edits.ts';
import { onOneLine, quotationOf, withoutComments } from '../spec/lexical.ts';
import type { Model } from '../spec/model.ts';
import { partsOf } from '../spec/routes.ts';
import {
  type Application,
  childrenOf,
  conjunctsOf,
  contains,
  type Definition,
  type Expression,
  LEVEL,
  operandsOf,
  textOf,
  walk,
} from '../spec/tree.ts';
import type { MutantResult } from './grade-schema.ts';

/** One small change to one action or one invariant. */
export interface Mutation {
  target: string;
  kind: MutantResult['kind'];
  /** The expression that reports show, which holds the edits. */
  node: Expression;
  edits: Edit[];
}
type Alteration = Omit<Mutation, 'target'>;

const OPPOSITE = new Map(
  Object.entries({ '=': '#', '/=': '=', '<': '>=', '>': '<=', '\\leq': '>', '\\geq': '<' }).concat([
    ['\\in', '\\notin'],
    ['\\notin', '\\in'],
  ]),
);
const OTHER_BOUNDARY = new Map(Object.entries({ '<': '<=', '>': '>=', '\\leq': '<', '\\geq': '>' }));
/** Where a numeral is a quantity. As an index, or as the end of a range, a shifted one only makes errors. */
const QUANTITIES = ['+', '-', '*', '=', '/=', '$Pair', '$FcnConstructor'];
const NOT_GUARDS = ['TRUE', 'Assert', 'Print', 'PrintT'];

const isApplication = (node: Expression): node is Application => node.kind === 'apply';

export function describeMutation({ target, kind, node, edits }: Mutation) {
  return { target, kind, ...quotationOf(node), replacement: onOneLine(applyEdits(node.range, edits, () => '')) };
}

function swapOperator(node: Application, table: Map<string, string>, kind: Alteration['kind']): Alteration[] {
  const text = table.get(node.operator.name);
  const [left, right] = node.args;
  if (!text || !left || !right) return [];
  const { source, end } = left.range;
  const symbol = /[^\s()]+/.exec(withoutComments(source.text.slice(end, right.range.start)));
  if (!symbol) return [];
  const start = end + symbol.index;
  return [{ kind, node, edits: [{ source, start, end: start + symbol[0].length, text }] }];
}

function shiftNumerals(node: Application, kind: Alteration['kind']): Alteration[] {
  return node.args.flatMap((arg) =>
    arg.kind === 'number'
      ? [arg.value + 1, arg.value - 1].filter((n) => n >= 0).map((n) => ({ kind, node, edits: [replace(arg, `${n}`)] }))
      : [],
  );
}

/** `a < b` becomes `a <= b`, and `a + 1 < b`, which moves the boundary the other way. */
function shiftBoundary(node: Application): Alteration[] {
  const [left, right] = node.args;
  const side = ['<', '\\geq'].includes(node.operator.name) ? left : right;
  if (!side || !OTHER_BOUNDARY.has(node.operator.name)) return [];
  const edits = [/^[\w.[\]]+$/.test(textOf(side)) ? wrap(side, '', ' + 1') : wrap(side, '(', ') + 1')];
  return [...swapOperator(node, OTHER_BOUNDARY, 'shift-by-one'), { kind: 'shift-by-one', node, edits }];
}

/** The strings that an expression can yield, or put into a function. */
function labelsIn(node: Expression): Expression[] {
  if (node.kind === 'string') return [node];
  return operandsOf(node, '$IfThenElse', '$Except', '$Pair').slice(1).flatMap(labelsIn);
}

/** The strings that a variable or a field is compared with or set to, under that variable's or field's name. */
function labelsOf(node: Application): { node: Application; label: Expression; owner?: string }[] {
  const [left, right] = operandsOf(node, '=', '/=');
  const owner = left && /(\w+)'?(\[.*\])?$/s.exec(textOf(left))?.[1];
  return right ? labelsIn(right).map((label) => ({ node, label, owner })) : [];
}

/** Puts the next of the same owner's strings in place of each: a wrong role, phase or label. */
function swapLabels(own: Application[], all: Application[]): Alteration[] {
  const known = all.flatMap(labelsOf);
  return own.flatMap(labelsOf).flatMap(({ node, label, owner }): Alteration[] => {
    const pool = [...new Set(known.filter((each) => each.owner === owner).map((each) => textOf(each.label)))];
    const other = pool[(pool.indexOf(textOf(label)) + 1) % pool.length];
    return other && pool.length > 1 ? [{ kind: 'swap-constant', node, edits: [replace(label, other)] }] : [];
  });
}

/** A guard such as `Crashes = TRUE` says what a configuration leaves out, and protects nothing. */
function isSetting(guard: Expression): boolean {
  return (
    guard.level === LEVEL.constant &&
    ![...walk(guard)].some((node) => isApplication(node) && node.operator.kind === 'parameter')
  );
}

function dropGuards(node: Expression): Alteration[] {
  const conjuncts = conjunctsOf(node);
  return (conjuncts.length > 1 ? conjuncts : [])
    .filter((part) => part.level <= LEVEL.state && !(isApplication(part) && NOT_GUARDS.includes(part.operator.name)))
    .map((guard) => ({ kind: 'drop-guard', node: guard, edits: [replace(guard, 'TRUE')] }));
}

/** A whole assignment, and each clause of an EXCEPT that has several. */
function skipUpdates(node: Application): Alteration[] {
  const [left, right] = operandsOf(node, '=', '\\in');
  const variable = operandsOf(left, "'").map(textOf).join('');
  if (!right || !/^\w+$/.test(variable) || textOf(right) === variable) return [];
  const clauses = operandsOf(right, '$Except').slice(1);
  const values = clauses.length > 1 ? clauses.flatMap((clause) => childrenOf(clause).slice(1)) : [];
  const edits = [replace(node, `UNCHANGED ${variable}`), ...values.map((value) => replace(value, '@'))];
  return edits.map((edit) => ({ kind: 'skip-update', node, edits: [edit] }));
}

/** The first of each list, then the second of each, and so on: any prefix of the result is a fair sample. */
export function interleave<T>(lists: T[][]): T[] {
  const rounds = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: rounds }, (_, round) => lists.flatMap((list) => list.slice(round, round + 1))).flat();
}

/**
 * The mutations of an action, of the guards above it and of the operators that it calls. Every other one drops a
 * guard, since a lost guard is the commonest fault.
 */
export function mutationsOfAction(model: Model, action: Action) {
  const isolation = isolate(action.routes);
  const isLive = (node: Expression) => !isReplaced(node, isolation);
  const isOwn = ({ range }: Expression) => Number(action.bodies.some((body) => contains(body.range, range)));
  const reach = (parts: (node: Expression) => Expression[]) =>
    reachedFrom(model, model.relation, (node) => parts(node).filter(isLive)).sort((a, b) => isOwn(b) - isOwn(a));
  const nodes = reach(childrenOf).filter(isApplication);
  const tests = nodes.filter(({ level }) => level <= LEVEL.state);
  const quantities = nodes.filter(({ operator }) => QUANTITIES.includes(operator.name));
  const guards = reach(partsOf)
    .flatMap(dropGuards)
    .filter(({ node }) => !isSetting(node));
  const others = interleave([
    nodes.flatMap(skipUpdates),
    tests.flatMap((node) => swapOperator(node, OPPOSITE, 'flip-comparison')),
    [...tests.flatMap(shiftBoundary), ...quantities.flatMap((node) => shiftNumerals(node, 'shift-by-one'))],
    swapLabels(nodes, reachedFrom(model, model.relation, childrenOf).filter(isApplication)),
  ]);
  return interleave([guards, others]).map((change): Mutation => ({ target: action.name, ...change }));
}

function swapConstants(node: Application, strings: string[], constants: string[]): Alteration[] {
  const edits = node.args.flatMap((arg, index) => {
    const isFieldName = node.operator.name === '$RcdSelect' || (node.operator.name === '$Pair' && index === 0);
    const pool = [strings, constants, ['TRUE', 'FALSE']].find((names) => names.includes(textOf(arg)));
    const other = pool?.find((name) => name !== textOf(arg));
    return other && !isFieldName ? [replace(arg, other)] : [];
  });
  return [
    ...shiftNumerals(node, 'swap-constant'),
    ...edits.map((edit): Alteration => ({ kind: 'swap-constant', node, edits: [edit] })),
  ];
}

/** TLA-Prover's mutations of an invariant: negate a conjunct, flip a relation, swap a constant. */
export function mutationsOfInvariant(configured: ConfiguredSpec, invariant: Definition): Mutation[] {
  const reached = reachedFrom(configured, invariant, childrenOf);
  const nodes = reached.filter(isApplication);
  const conjuncts = reached.slice(0, 1).flatMap(conjunctsOf);
  const strings = reached.map(textOf).filter((text) => /^"[^"]*"$/.test(text));
  const constants = configured.spec.constants.filter(({ arity }) => arity === 0).map(({ name }) => name);
  return interleave<Alteration>([
    conjuncts.map((node) => ({ kind: 'negate-conjunct', node, edits: [wrap(node, '~(', ')')] })),
    nodes.flatMap((node) => swapOperator(node, OPPOSITE, 'flip-comparison')),
    nodes.flatMap((node) => swapConstants(node, strings, constants)),
  ]).map((change) => ({ target: invariant.name, ...change }));
}
