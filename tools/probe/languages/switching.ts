/**
 * What a language gives to have its code changed at run time. Each runtime has the same functions. All rest on
 * `on(id)`, which is true if TLAFIT_TRACER_MUTANT holds that id, and whose first call for an id appends it as a line to
 * the file that TLAFIT_TRACER_HITS names. Threads share only flags that they set and never wait for.
 *
 * - `test(site, value)` is `value`, unless that is true and `on(site + 1)`, or false and `on(site + 2)`
 * - `keeps(site)` is `!on(site + 1)`
 * - a comparison is turned round if its operands are equal and `on(site + 1)`
 * - `pause(site, oneIn, mostMicros, budget)` sleeps at random, seeded by TLAFIT_SEED, and at most 40 times for a site.
 *   It appends a byte for each millisecond to the file that TLAFIT_TRACER_PAUSES names, and does nothing once that has
 *   `budget` bytes, so that all files and processes share one budget.
 *
 * The first three also call `on(site)`.
 */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import type { Additions, SourceFile } from './language.ts';
import { ancestors, fieldOf, fieldText, isA } from './nodes.ts';
import { around, type Wrap } from './wraps.ts';

export interface Comparison {
  node: SyntaxNode;
  left: SyntaxNode;
  operator: SyntaxNode;
  right: SyntaxNode;
  /** The operator with its boundary moved. */
  moved: string;
}

/** How one file spells its switches. */
export interface Spelling {
  test(site: number, condition: SyntaxNode): Wrap;
  boundary(site: number, comparison: Comparison): Wrap[];
  drop(site: number, statement: SyntaxNode): Wrap;
  /** Before a statement, or before a function that holds a lock for all of its body. */
  pause(args: string, node: SyntaxNode): Wrap[];
  /** Has `on(site)` called before a statement. */
  mark(site: number, statement: SyntaxNode): Wrap;
  /** What the switches in these functions need, given what the file's probes have added. */
  runtime(functions: SyntaxNode[], probes: Additions): Additions;
}

export interface Switching {
  spelling(file: SourceFile): Spelling;
  /** Whether nothing at or under this node can hold a switch, as when the compiler must know its value. */
  isFixed?(node: SyntaxNode): boolean;
  /** Whether the compiler may see something other than this node in its text. */
  isUnsure?(node: SyntaxNode, file: SourceFile): boolean;
  /** Whether the compiler learns from this condition's outcome what is bound or assigned. */
  binds?(condition: SyntaxNode): boolean;
  /** Matches a read of an atomic or volatile variable in this file. */
  atomicRead(file: SourceFile): RegExp;
  /** Whether a function holds a lock for all of its body without a statement that takes it. */
  isLocked?(definition: SyntaxNode): boolean;
  /** The lock that a node takes, where `lockUses` leaves out those that are held too briefly for a probe. */
  lockTakenBy?(node: SyntaxNode): string | undefined;
  /** Whether a method can name the members of its class with no receiver. */
  hasImplicitThis?: boolean;
}

/** Text is only ever added, so what must go becomes a comment. */
export const commentedOut = (node: SyntaxNode, instead = '') => around(node, ' /* ', ` */ ${instead}`);

/** What a three-way comparison of equal operands must give to turn this one round. */
export const tieOf = ({ operator }: Comparison) => (['<', '>='].includes(operator.type) ? -1 : 1);

/** The target of a plain assignment, if reading it before and after can neither fail nor do anything. */
export function plainTarget(assignment: SyntaxNode | undefined): string | undefined {
  const [target = '', value = ''] = ['left', 'right'].map((part) => fieldOf(assignment, part)?.text);
  const isPlain = (value.includes('(') ? /^\w+(\.\w+)?$/ : /^\w+(\.\w+)*$/).test(target);
  return isPlain && fieldOf(assignment, 'operator')?.type === '=' ? target : undefined;
}

/** `given or default` is no condition, in a language where it gives one of its operands. */
export function choosesValue(node: SyntaxNode): boolean {
  const isTested = /^(if|elif|while|do|return)_|^(conditional|ternary)_|^(not_operator|unary_expression)$/;
  const user = ancestors(node).find((above) => !isA(above, 'parenthesized_expression'));
  const isLogical = /^(or|and|\|\||&&)$/.test(fieldText(node, 'operator'));
  return isLogical && !isTested.test(user?.type ?? '') && !/[<>]|[=!]=|\b(not|in|is)\b/.test(fieldText(node, 'right'));
}
