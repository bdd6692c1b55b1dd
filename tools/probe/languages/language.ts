/**
 * What a language gives to have probes. Its tracer only logs values: calls, collected lists, intervals, field names
 * and the order of maps and sets are all worked out from the log afterwards. run/log.ts has the log's format.
 */
import type { SourceLanguage, SyntaxNode } from '../../code/parse/parse.ts';
import type { FlowRules, TakenLock } from './flow.ts';
import type { Side, Wrap } from './wraps.ts';
import type { WriteRules } from './writes.ts';

export interface SourceFile {
  /** The target's pristine folder, in which to look for a manifest or a neighbouring file. */
  folder: string;
  /** Relative to `folder`. */
  path: string;
  text: string;
  root: SyntaxNode;
}

export interface TargetFunction {
  /** Qualified with dots. A probe's `in` may leave out leading parts. */
  name: string;
  /** The parameters' types, which tell overloads apart. */
  parameters: string[];
  node: SyntaxNode;
  /** Missing where statements can be probed but there is no call, as in a variable that holds closures. */
  body?: SyntaxNode;
  /** An async function or a coroutine, whose calls may take turns on a thread or move to another. */
  suspends?: boolean;
  /** Set if it lies across a conditional that gives the file several readings: the one that this version is from. */
  reading?: number;
}

/**
 * Code to insert: unless the thread is already inside a probe, and if `when` holds, log `values` under `tag`.
 * Whatever that throws is logged as a fault and goes no further. Expressions are on one line, and on the way out
 * of a function they may hold `$result`.
 */
export interface Emit {
  tag: string;
  probe: string;
  when?: string;
  values: string[];
}

/** What to insert into one function. Each list runs in order. */
export interface ProbedFunction extends TargetFunction {
  entry: Emit[];
  statements: { at: SyntaxNode; side: Side; emits: Emit[] }[];
  /** When the call gives up its thread without returning, and when it gets one again. */
  suspend: Emit[];
  resume: Emit[];
  /** Just before each release of `lock`, which is missing if no exit probe reads under one. */
  release: Emit[];
  lock?: TakenLock;
  /** On every way out: `late` if `release` has run, and otherwise `exit`. A function without `exit` has neither. */
  exit: Emit[];
  late: Emit[];
}

export interface Additions {
  wraps: Wrap[];
  /** New files by their path in the copy. Every name of a tracer holds `tlafit_tracer` or `TlafitTracer`. */
  files?: Record<string, string>;
}

/** How to read a language. */
export interface Syntax extends FlowRules, WriteRules {
  name: SourceLanguage;
  /** No compiler checks a probe's code, and no declared type says what a name means. */
  isUntyped?: boolean;
  functions(root: SyntaxNode): TargetFunction[];
  /** All functions of a file, where `file.root` may lack some. */
  versions?(file: SourceFile): TargetFunction[];
  /** What must hold for a node to be compiled, as `x` or `!x`. */
  conditionsOf?(node: SyntaxNode, file: SourceFile): string[];
  /** Why code on this side of a statement might change the program, or run when the statement does not. */
  hazardBeside?(statement: SyntaxNode, side: Side, file: SourceFile): string | undefined;
  /** Whether a probe can be anchored to this node. */
  isStatement(node: SyntaxNode): boolean;
  /** A test for names that cannot vary in this file: constants, enum members, and types used as conversions. */
  constants(file: SourceFile): (name: string) => boolean;
  /** The text before and after an expression that makes a file of it. */
  aroundExpression: [string, string];
  /** Matches a line whose end is a semicolon. */
  endsStatement?: RegExp;
}

export interface ProbeLanguage extends Syntax {
  /** Throws an InputError for what cannot be probed. `helpers` is empty when the file has none. */
  instrument(file: SourceFile, functions: ProbedFunction[], helpers: string): Additions;
  /**
   * An expression that no other running call shares, in a function that has `exit` code. Omitted where each call stays
   * on its thread and runs that code on every way out.
   */
  callId?: string;
  /** For a language in which added code needs lines of its own. */
  laidOut?(file: SourceFile, wraps: readonly Wrap[]): string;
  /** Where a line of the probed text stood in the file, if lines can move. */
  originalLine?(text: string, line: number): number;
  /** Makes the payload that run/log.ts describes of one that the tracer wrote in a form of its own. */
  decode?(payload: string): string;
}
