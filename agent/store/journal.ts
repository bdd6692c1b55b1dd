import type { Measures, RunEnding, Usage } from '../../report/run-schema.ts';
import type { Budget } from '../../report/task-schema.ts';
import { sumOf } from '../../tools/base/collections.ts';
import { redact } from '../../tools/base/process/redact.ts';
import type { PropertyFailure } from '../../tools/gate/request.ts';
import type { UnrunBranch } from '../../tools/probe/switches/branches.ts';
import type { ProbeSite } from '../../tools/probe/trace-schema.ts';
import { NO_USAGE, promptTokens, TOKEN_KINDS } from '../providers/cost.ts';
import type { ToolResult, Turn } from '../providers/provider.ts';
import { deadlineAt } from '../time.ts';
import { appendLine, mendJournal, readJournal } from './jsonl.ts';

/** What happened in a run. All its state is derived from these, so a resumed run decides as the first one would. */
export type Fact =
  /** A context begins, with `text` as its first message. */
  | { type: 'context'; text: string; why: 'start' | 'full' | 'stall' }
  | { type: 'hint'; text: string }
  | { type: 'turn'; turn: Turn; dollars: number | null }
  /** The pending call is about to leave a file with this hash. It lets an edit run twice and apply once. */
  | { type: 'editing'; hash: string }
  /** `asked` is a hash of the call's input and of the spec folder as the call left it. */
  | { type: 'result'; tool: string; result: ToolResult; ms: number; asked?: string }
  /** Paths are relative to the run's folder. `inputs` is a hash of the probes and the driver. */
  | { type: 'traced'; inputs: string; traces: string[]; sites: ProbeSite[]; unrun?: UnrunBranch[] }
  /** Traces were checked against a spec. `probes` is a hash of the probes alone. */
  | { type: 'replayed'; probes: string; traces: { path: string; hash: string; failed: boolean }[] }
  | { type: 'propertyFailed'; failure: PropertyFailure }
  /** The spec noticed too few of the gate's latest sample of changes to the code. */
  | { type: 'sampleFailed' }
  | { type: 'revision'; number: number; hash: string }
  | { type: 'measured'; revision: number; measures: Measures; report: string }
  /** The gate accepted a revision. Unless `final`, the model goes on to hunt for bugs. */
  | { type: 'verdict'; revision: number; outcome: 'validated' | 'violation'; final: boolean }
  /** The run stopped, with revision `kept` in spec/, while the model was at work on revision `working`. */
  | { type: 'end'; ending: RunEnding; kept?: number; working?: number }
  | { type: 'resumed' };

/** `elapsedMs` counts the time that the run has been live, over all its resumptions. */
export type JournalEntry = Fact & { at: string; elapsedMs: number };
export type EntryOf<Type extends Fact['type']> = Extract<JournalEntry, { type: Type }>;

/** A file of facts, and the time for which it has been written to. */
export class Journal {
  readonly entries: JournalEntry[];
  private readonly startedAt: number;

  constructor(private readonly path: string) {
    mendJournal(path);
    this.entries = readJournal<JournalEntry>(path);
    this.startedAt = Date.now() - (this.entries.at(-1)?.elapsedMs ?? 0);
  }

  get elapsedMs(): number {
    return Date.now() - this.startedAt;
  }

  /** Aborts when the budget's minutes are spent. */
  deadlineOf({ minutes }: Budget): AbortSignal {
    return deadlineAt(this.startedAt + minutes * 60_000, `the budget of ${minutes} minutes is spent`);
  }

  /** Journals a fact. It is on the disk before anything acts on it. */
  append(fact: Fact): void {
    const line = redact(JSON.stringify({ ...fact, at: new Date().toISOString(), elapsedMs: this.elapsedMs }));
    appendLine(this.path, line);
    this.entries.push(JSON.parse(line) as JournalEntry);
  }
}

export function entriesOf<Type extends Fact['type']>(entries: readonly JournalEntry[], type: Type): EntryOf<Type>[] {
  return entries.filter((entry): entry is EntryOf<Type> => entry.type === type);
}

export function lastOf<Type extends Fact['type']>(
  entries: readonly JournalEntry[],
  type: Type,
): EntryOf<Type> | undefined {
  return entries.findLast((entry): entry is EntryOf<Type> => entry.type === type);
}

/** The entries after the last one that `marks` accepts, or all of them. */
export function since(entries: readonly JournalEntry[], marks: (entry: JournalEntry) => boolean): JournalEntry[] {
  return entries.slice(entries.findLastIndex(marks) + 1);
}

/** Splits the journal at its last result. What follows that is left from a call that was cut off, and will run again. */
export function splitAtPendingCall(entries: readonly JournalEntry[]): {
  settled: JournalEntry[];
  pending: JournalEntry[];
} {
  const start = entries.findLastIndex(({ type }) => type === 'result') + 1;
  return { settled: entries.slice(0, start), pending: entries.slice(start) };
}

export function usageOf(entries: readonly JournalEntry[]): Usage {
  const turns = entriesOf(entries, 'turn');
  const counts = { ...NO_USAGE };
  for (const kind of TOKEN_KINDS) counts[kind] = sumOf(turns, ({ turn }) => turn.usage[kind]);
  // Results without turns come from an MCP client, whose model tlafit does not see.
  const priced = turns.length > 0 ? turns.every(({ dollars }) => dollars !== null) : !lastOf(entries, 'result');
  return {
    ...counts,
    turns: turns.length,
    tokens: promptTokens(counts) + counts.output,
    estimated: turns.some(({ turn }) => turn.usage.estimated),
    dollars: priced ? sumOf(turns, ({ dollars }) => dollars ?? 0) : null,
    seconds: (entries.at(-1)?.elapsedMs ?? 0) / 1000,
    toolSeconds: sumOf(entriesOf(entries, 'result'), ({ ms }) => ms) / 1000,
  };
}
