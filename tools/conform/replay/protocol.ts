import type { Interval } from '../../trace/intervals.ts';
import type { Json } from '../../trace/json.ts';

/** What tlafit and the replay engine (Engine.java) tell each other. Operators go by their names in the harness. */

export interface PlanCase {
  id: number;
  choose: string[];
  when?: string;
  before: { spec: string; trace: string }[];
  action?: string;
  until?: string;
  refuses: string[];
  after: { spec: string; trace: string }[];
  expect: string[];
  ignore: boolean;
}

export interface Plan {
  module: string;
  next: string;
  nextName: string;
  both: string;
  nothing: string;
  actions: string[];
  events: PlanCase[][];
  silent: PlanCase[];
  maxSilent: number;
  start: { variable: string; operator: string; anyMember: boolean }[];
  usesInit: boolean;
  windows: boolean;
}

/** An event. From here on a line is an index into its trace, not a line of the file. */
export interface Line extends Partial<Interval> {
  /** Its place in `Plan.events`. Absent for an unbound event. */
  event?: number;
  value: Json;
}

/** A copy of a trace in which `lines` stand for the `count` lines that begin at `from`. */
export interface Corruption {
  id: number;
  from: number;
  count: number;
  lines: Line[];
}

export interface Request {
  traces: { index: number; corruptions?: Corruption[]; inspect?: { line: number; operator: string } }[];
  /** Look for slack and for the guards that refusals exercise. Corruptions can be asked for only after that. */
  thorough?: boolean;
  /** Leave each trace at its first mismatch. */
  firstMismatch?: boolean;
  /** Go on checking the properties after a mismatch. */
  pastMismatches?: boolean;
  /** The properties to check, each with the definition that its name stands for and the variables that it reads. */
  properties?: { name: string; operator: string; isInvariant: boolean; reads: string[] }[];
}

/** `Module:line:column:endLine:endColumn`. */
export type NodePlace = string;

export interface RawBlame {
  at: NodePlace;
  /** The conjunct is `names \in at`. */
  names?: string[];
  /** The conjunct is the negation of `at`. */
  negated?: true;
  values: { at?: NodePlace; label?: string; value: string }[];
}

export interface RawDiff {
  operator: string;
  isExpectation: boolean;
  spec: string;
  trace: string;
}

/** Why a line has no explanation, or an evaluation error. Without a `case`, the event is unbound or cannot start. */
export interface RawMismatch {
  line: number;
  case?: number;
  stage?: 'WHEN' | 'BEFORE' | 'UNCHANGED' | 'ACTION' | 'AFTER' | 'REFUSES';
  /** The binding's expression that is to blame. */
  operator?: string;
  call?: string;
  leaf?: string;
  blame?: RawBlame;
  alternatives?: { leaf?: string; blame: RawBlame }[];
  diffs?: RawDiff[];
  /** The conjuncts with which a step assigned its variables, and the guards that a refused step passed. */
  effects?: NodePlace[];
  guards?: RawBlame[];
  changes?: { expression: string; spec: string; trace: string }[];
  /** The entries of `after` and `expect` that the state from which the replay goes on still gets wrong. */
  uncorrected?: string[];
  error?: string;
}

/** One way to explain a line. */
export interface Match {
  line: number;
  case: number;
  taken: string[];
  changed: string[];
  /** The operators that `refuses` called with arguments that Next can give them, and the actions that this tested. */
  refused: string[];
  /** The other operators that it called, each with one such call. */
  hollow?: Record<string, string>;
}

export type Reply =
  | { type: 'notLoaded'; error: string }
  | { type: 'noStart'; operator?: string; error: string }
  | { type: 'assumption'; at: NodePlace }
  | { type: 'trace'; index: number }
  | ({ type: 'match' } & Match)
  | ({ type: 'mismatch' } & RawMismatch)
  | ({ type: 'fault' } & RawMismatch)
  | { type: 'slack'; line: number; leaf: string; diffs: RawDiff[]; effects: NodePlace[] }
  | { type: 'guard'; leaf: string; at: NodePlace }
  | { type: 'violation'; line: number; property: string; certain: boolean }
  /** A violation at or after a mismatch. `isCorrected`: no step of the spec ends where this one does. */
  | { type: 'breach'; line: number; property: string; certain: boolean; isCorrected?: true }
  | { type: 'unevaluable'; line: number; property: string; error: string }
  | { type: 'skipped'; property: string; steps: number }
  | { type: 'overflow'; line: number; limit: number; case?: number; variables: string[] }
  | { type: 'timeout'; line: number }
  | { type: 'end'; line: number; candidates: number }
  | { type: 'corruption'; id: number; rejected: boolean }
  | { type: 'values'; before: string[]; after: string[] };

export type ReplyOf<T extends Reply['type']> = Extract<Reply, { type: T }>;

export function repliesOf<T extends Reply['type']>(replies: Reply[], type: T): ReplyOf<T>[] {
  return replies.filter((reply): reply is ReplyOf<T> => reply.type === type);
}
