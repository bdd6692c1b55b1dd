/** SANY's view of a spec: every name resolved, with levels and ranges. The graph has cycles, so it is not JSON. */

import type { Location } from '../tlc/messages.ts';

export const LEVEL = { constant: 0, state: 1, action: 2, temporal: 3 } as const;
export type Level = (typeof LEVEL)[keyof typeof LEVEL];

export interface Source {
  module: string;
  /** The user's file. Absent for the modules inside a jar. */
  path?: string;
  /** With LF line ends and no byte order mark. Empty for the standard modules. */
  text: string;
}

/** The root module first. */
export type Sources = [Source, ...Source[]];

/** The text `source.text.slice(start, end)`. */
export interface Span {
  source: Source;
  start: number;
  end: number;
}

export type Range = Span & Omit<Location, 'module'>;

export interface Node {
  range: Range;
  level: Level;
}

/** A VARIABLE or a CONSTANT. */
export interface Declaration extends Node {
  kind: 'variable' | 'constant';
  name: string;
  arity: number;
}

/** A parameter of a definition, or a name that a quantifier binds. */
export interface Parameter extends Node {
  kind: 'parameter';
  name: string;
}

/**
 * An operator or function definition, at the top of a module or in a LET; also a LAMBDA (named `LAMBDA`) and a named
 * ASSUME or THEOREM. One that comes from `I(p) == INSTANCE M` is named `I!Op`, takes `p` before its own parameters,
 * and has the range of the INSTANCE and a `substitution` as its body.
 */
export interface Definition extends Node {
  kind: 'definition';
  name: string;
  params: Parameter[];
  body: Expression;
  recursive: boolean;
  /** It stands for an expression that the spec gives no name, as the `A \/ B` of `[][A \/ B]_v`. */
  unnamed?: true;
}

/**
 * An operator of the language, under SANY's name for it:
 * - `TRUE`, `FALSE`, `BOOLEAN`, `STRING`, `=`, `/=`, `'`, `\lnot`, `\land`, `\lor`, `=>`, `\equiv`, `\in`, `\notin`,
 *   `\subseteq`, `\union`, `\intersect`, `\`, `SUBSET`, `UNION`, `DOMAIN`, `ENABLED`, `UNCHANGED`, `[]`, `<>`, `~>`
 * - `$ConjList`, `$DisjList` (bulleted lists), `$IfThenElse`, `$Case` (of `$Pair`s; OTHER is the string `$Other`)
 * - with `bounds`: `$BoundedExists`, `$BoundedForall`, `$BoundedChoose`, their `$Unbounded` forms, `$SubsetOf`,
 *   `$SetOfAll`, `$FcnConstructor`, `$NonRecursiveFcnSpec`, `$RecursiveFcnSpec`
 * - `$Tuple`, `$SetEnumerate`, `$FcnApply`, `$RcdSelect`, `$RcdConstructor` and `$SetOfRcds` (of `$Pair`s),
 *   `$SetOfFcns`, `$CartesianProd`, `$Except` (the base, then `$Pair`s of a `$Seq` path and a value)
 * - `$SquareAct` and `$AngleAct` (action, subscript), `$WF` and `$SF` (subscript, action)
 *
 * Arithmetic and order (`+`, `<`, `\leq`, `\geq`, `..`) are definitions of the standard modules.
 */
interface Builtin {
  kind: 'builtin';
  name: string;
}

/** Two uses of one name hold the same object, so compare with `===`. */
export type Operator = Definition | Declaration | Parameter | Builtin;

/** `a, b \in S`, `<<a, b>> \in S` (a tuple), or a bare name (no set). */
export interface Bound {
  names: Parameter[];
  tuple: boolean;
  set?: Expression;
}

/** Any use of an operator. A plain name is an application without arguments. */
export interface Application extends Node {
  kind: 'apply';
  operator: Operator;
  args: Expression[];
  bounds: Bound[];
}

interface Let extends Node {
  kind: 'let';
  definitions: Definition[];
  body: Expression;
}

/** The body of an instantiated definition, whose module's declarations stand for the given expressions. */
interface Substitution extends Node {
  kind: 'substitution';
  substitutions: { declaration: Declaration; value: Expression }[];
  body: Expression;
}

/** An operator passed as an argument, by name or as a LAMBDA. */
interface OperatorArgument extends Node {
  kind: 'operator';
  operator: Operator;
}

interface NumberLiteral extends Node {
  kind: 'number';
  value: number;
}

interface StringLiteral extends Node {
  kind: 'string';
  value: string;
}

/** `at` is the @ of an EXCEPT, and SANY gives it the range of its whole `![x] = ...`. `proof` is an ASSUME/PROVE. */
interface Leaf extends Node {
  kind: 'at' | 'proof';
}

/** Labels are dropped. A range leaves out the parentheses around its expression. */
export type Expression = Application | Let | Substitution | OperatorArgument | NumberLiteral | StringLiteral | Leaf;

/** Each list holds what the module extends or instantiates too, in the order of SANY's reading. */
export interface Module {
  name: string;
  source: Source;
  variables: Declaration[];
  constants: Declaration[];
  definitions: Definition[];
  assumptions: Expression[];
}

/** The root module, and every module that it reaches, itself included. */
export interface Spec extends Module {
  modules: Module[];
  /** What SANY was given, which is all but the modules of its own jar. */
  sources: Sources;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.source.module === inner.source.module && outer.start <= inner.start && inner.end <= outer.end;
}

/** The node as written. Lines after the first keep their indentation, so paste it with `alignedTextOf`. */
export function textOf({ range }: Node): string {
  return range.source.text.slice(range.start, range.end);
}

/** The node on lines of its own, at its own column, where its bulleted lists mean what they meant. */
export function alignedTextOf(node: Node): string {
  return ' '.repeat(Math.max(0, node.range.column - 1)) + textOf(node);
}

export function definitionOf(module: Module, name: string): Definition | undefined {
  return module.definitions.find((definition) => definition.name === name);
}

/** Whether a definition is in the user's own files, and not in a standard module. */
export function isWritten(node: Node): boolean {
  return node.range.source.text !== '';
}

/** The name of the built-in operator that an expression applies, if it applies one. */
export function builtinOf(expression: Expression): string | undefined {
  return expression.kind === 'apply' && expression.operator.kind === 'builtin' ? expression.operator.name : undefined;
}

/** The operands of an expression that applies one of these built-in operators. Any other has none. */
export function operandsOf(expression: Expression | undefined, ...builtins: string[]): Expression[] {
  return expression?.kind === 'apply' && builtins.includes(builtinOf(expression) ?? '') ? expression.args : [];
}

/** The definition that an expression calls, if it calls one. */
export function calleeOf(expression: Expression): Definition | undefined {
  return expression.kind === 'apply' && expression.operator.kind === 'definition' ? expression.operator : undefined;
}

function flatten(expression: Expression, operators: string[]): Expression[] {
  const operands = operandsOf(expression, ...operators);
  return operands.length > 0 ? operands.flatMap((operand) => flatten(operand, operators)) : [expression];
}

/** The parts of nested conjunctions, bulleted or infix. Anything else is its own single part. */
export const conjunctsOf = (expression: Expression) => flatten(expression, ['$ConjList', '\\land']);
export const disjunctsOf = (expression: Expression) => flatten(expression, ['$DisjList', '\\lor']);

/** The expressions directly inside one, with the bodies of its LET definitions and LAMBDAs. */
export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case 'apply':
      return [...expression.bounds.flatMap((bound) => bound.set ?? []), ...expression.args];
    case 'let':
      return [...expression.definitions.map((definition) => definition.body), expression.body];
    case 'substitution':
      return [...expression.substitutions.map(({ value }) => value), expression.body];
    case 'operator':
      return expression.operator.kind === 'definition' && expression.operator.name === 'LAMBDA'
        ? [expression.operator.body]
        : [];
    default:
      return [];
  }
}

/** An expression and all that is written inside it, parents first. Calls are not followed. */
export function* walk(expression: Expression): Generator<Expression> {
  yield expression;
  for (const child of childrenOf(expression)) yield* walk(child);
}

/** Every operator that an expression uses, directly or through the definitions that it calls. */
export function operatorsUsedBy(expression: Expression, found = new Set<Operator>()): Set<Operator> {
  for (const node of walk(expression)) {
    if ((node.kind !== 'apply' && node.kind !== 'operator') || found.has(node.operator)) continue;
    found.add(node.operator);
    if (node.operator.kind === 'definition') operatorsUsedBy(node.operator.body, found);
  }
  return found;
}
