import type { Revision, RunRecord, RunResult, Usage } from '../report/run-schema.ts';
import type { Budget } from '../report/task-schema.ts';
import { isHeld } from '../tools/base/lock.ts';
import { pendingCall } from './context.ts';
import { type EntryOf, entriesOf, type JournalEntry, lastOf, since, usageOf } from './store/journal.ts';
import { revisionsOf } from './store/revisions.ts';
import { readEntries, readRecord } from './store/store.ts';

/** Where a run stands, for the live view and for `status`. */
export interface RunStatus {
  folder: string;
  repository: string;
  model: string;
  /** Set once the run has ended. */
  outcome?: RunResult['outcome'];
  phase: 'preparing' | 'reading' | 'drafting' | 'fitting' | 'gate' | 'hunting' | 'ended';
  /** The tool that is running. Absent while the model has the turn. */
  tool?: string;
  usage: Usage;
  budget: Budget;
  /** The latest revision that was checked against traces, or else the latest. */
  revision?: Revision;
}

/** The last verdict, unless a hunt has since broken a property, or led the gate to refuse that very revision. */
export function standingVerdict(entries: readonly JournalEntry[]): EntryOf<'verdict'> | undefined {
  const verdict = lastOf(entries, 'verdict');
  const later = since(entries, (entry) => entry === verdict);
  const isRefused = entriesOf(later, 'measured').some(
    ({ revision, measures }) => revision === verdict?.revision && measures.gatePassed !== undefined,
  );
  const isRefuted = verdict?.outcome === 'validated' && lastOf(later, 'propertyFailed');
  return isRefused || isRefuted ? undefined : verdict;
}

export function outcomeOf(entries: readonly JournalEntry[]): RunResult['outcome'] | undefined {
  const end = lastOf(
    since(entries, ({ type }) => type === 'resumed'),
    'end',
  );
  if (!end) return undefined;
  return standingVerdict(entries)?.outcome ?? (end.ending.stop === 'environment' ? 'failed' : 'incomplete');
}

function phaseOf(entries: readonly JournalEntry[], tool: string | undefined): RunStatus['phase'] {
  if (outcomeOf(entries)) return 'ended';
  if (tool === 'finish') return 'gate';
  if (lastOf(entries, 'verdict')) return 'hunting';
  if (lastOf(entries, 'traced')) return 'fitting';
  if (entries.some((entry) => entry.type === 'result' && entry.tool === 'write')) return 'drafting';
  return lastOf(entries, 'context') ? 'reading' : 'preparing';
}

export function statusOf(folder: string, { task }: RunRecord, entries: readonly JournalEntry[]): RunStatus {
  const revisions = revisionsOf(entries);
  const outcome = outcomeOf(entries);
  const tool = outcome ? undefined : pendingCall(entries)?.name;
  return {
    folder,
    repository: task.repository,
    model: task.model,
    outcome,
    phase: phaseOf(entries, tool),
    tool,
    usage: usageOf(entries),
    budget: task.budget,
    revision: revisions.findLast(({ events }) => events !== undefined) ?? revisions.at(-1),
  };
}

/** Reads a run without disturbing it. One that is neither live nor has an outcome was killed. */
export async function readStatus(folder: string): Promise<RunStatus & { live: boolean }> {
  const record = await readRecord(folder);
  return { ...statusOf(folder, record, readEntries(folder)), live: await isHeld(folder) };
}
