/**
 * What a language gives to have probes. Its tracer only logs values: calls, collected lists, intervals, field names
 * and the order of maps and sets are all worked out from the log afterwards. log.ts has the log's format.
 */
import type { SyntaxNode } from 'tree-sitter';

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
}

/** A lock that a function takes and releases itself. */
export interface Lock {
  /** As the code spells it, such as `s.mu`. */
  name: string;
  /** The statement that takes it, unless a condition does. */
  acquire?: SyntaxNode;
  releases: SyntaxNode[];
  /** No call can return without taking it. */
  always: boolean;
  /** It is released only when the function is on its way out, with its result known. */
  heldToEnd: boolean;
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
export interface FunctionPlan {
  target: TargetFunction;
  entry: Emit[];
  /** On every way out, except after `guarded.release` has run. */
  exit: Emit[];
  /** When the call gives up its thread without returning, and when it gets one again. */
  suspend: Emit[];
  resume: Emit[];
  statements: { node: SyntaxNode; side: 'before' | 'after'; emit: Emit }[];
  /** Only for a language that has `locks`. */
  guarded?: {
    lock: Lock;
    /** Just after the lock is taken. */
    acquire: Emit[];
    /** Just before each release. */
    release: Emit[];
    /** On the way out after `release` has run. */
    exit: Emit[];
  };
}

/** Text to add at a UTF-16 index. It holds a line break only at the end of the file. Ties keep their order. */
export interface Insertion {
  index: number;
  text: string;
  /** The probe's id, or `HELPERS`: who is blamed for a compile error in this text. */
  owner?: string;
}

export const HELPERS = 'helpers';

export interface Instrumented {
  insertions: Insertion[];
  /** New files by their path in the copy. Every name of a tracer holds `tlafit_tracer` or `TlafitTracer`. */
  files: Record<string, string>;
}

/** An assignment, or a call that is known to change its receiver or an argument. */
export interface Write {
  node: SyntaxNode;
  /** The last name in what is written: `votes` for `r.votes[id] = x`. */
  field: string;
  /** What comes before that name: `r`, or nothing for a plain variable. */
  owner: string;
  /** It changes only a variable of the enclosing function, or a value that the function made itself. */
  local: boolean;
}

export interface ProbeLanguage {
  functions(root: SyntaxNode): TargetFunction[];
  /** Whether a probe can be anchored to this node. */
  isStatement(node: SyntaxNode): boolean;
  /** Whether control never reaches the end of this statement. */
  isJump(statement: SyntaxNode): boolean;
  /** In the order in which they are taken. Omitted where an exit probe needs no help to run under the lock. */
  locks?(target: TargetFunction): Lock[];
  /** Throws an InputError for what cannot be probed. `helpers` is empty when the file has none. */
  instrument(file: SourceFile, plans: FunctionPlan[], helpers: string): Promise<Instrumented>;
  /** The text before and after an expression, and before and after helpers, that makes a file of them. */
  wrap: Record<'expression' | 'helpers', [string, string]>;
  /** Joins lines that hold no comments. By default a space does. */
  joinLines?(lines: string[]): string;
  /**
   * An expression that no other running call shares, in a function that has `exit` code. Omitted where each call stays
   * on its thread and runs that code on every way out.
   */
  callId?: string;
  /** Makes the payload that log.ts describes of one that the tracer wrote in a form of its own. */
  decode?(payload: string): string;
  writes(node: SyntaxNode): Write[];
  /** A test for names that cannot vary in this file: constants, enum members, and types used as conversions. */
  constants(file: SourceFile): Promise<(name: string) => boolean>;
}
