import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import { writeText } from '../base/files.ts';
import { type Clock, compareClocks, readClock } from './clocks.ts';
import { formatJson, isObject, type Json, parseSteps, valueAt } from './json.ts';
import { readTraces, type Trace, type TraceEvent } from './read.ts';

/** The fields that order the events of different processes. Each is a path such as `e.msg.id`. */
export interface MergeFields {
  /** A time, a Lamport clock or a vector clock. */
  clock?: string;
  /** The id of the message that an event sends, or a list of ids. */
  sends?: string;
  /** The id of the message that an event receives, or a list of ids. */
  receives?: string;
}

interface Entry extends TraceEvent {
  path: string;
  clock?: Clock;
  sends: string[];
  receives: string[];
}

/** A process's events, and the first of them that is not merged yet. */
interface Queue {
  process: string;
  entries: Entry[];
  next: number;
}

function fieldReader(field: string | undefined): (value: Json) => Json | undefined {
  if (field === undefined) return () => undefined;
  const steps = parseSteps(field);
  if (!steps) throw new InputError(`${field} is not the path of a field, such as e.msg.id`);
  return (value) => valueAt(value, steps) ?? undefined;
}

const idsOf = (value: Json | undefined) => (value === undefined ? [] : [value].flat().map(formatJson));

function queuesOf(traces: readonly Trace[], fields: MergeFields): Queue[] {
  const clockOf = fieldReader(fields.clock);
  const sendsOf = fieldReader(fields.sends);
  const receivesOf = fieldReader(fields.receives);
  const namesDiffer = new Set(traces.map(({ path }) => basename(path))).size === traces.length;
  return traces.map(({ path, events }) => ({
    process: namesDiffer ? basename(path) : path,
    next: 0,
    entries: events.map(({ line, value }) => ({
      path,
      line,
      value,
      clock: fields.clock === undefined ? undefined : readClock(clockOf(value), `${path}:${line}: ${fields.clock}`),
      sends: idsOf(sendsOf(value)),
      receives: idsOf(receivesOf(value)),
    })),
  }));
}

function checkFields({ clock, sends, receives }: MergeFields, entries: readonly Entry[]): void {
  if ((sends === undefined) !== (receives === undefined))
    throw new InputError('give both sends and receives, or neither');
  if (clock === undefined && sends === undefined) {
    throw new InputError('nothing orders the processes: give a clock, or sends and receives, or all three');
  }
  if (sends !== undefined && entries.every((entry) => entry.sends.length === 0))
    throw new InputError(`no line has ${sends}`);
  if (receives !== undefined && entries.every((entry) => entry.receives.length === 0)) {
    throw new InputError(`no line has ${receives}`);
  }
}

function stamped({ value, line }: Entry, process: string): Json {
  if (!isObject(value)) return value;
  return { ...value, process: value.process ?? process, seq: value.seq ?? line };
}

/**
 * Merges one trace per process into an order that respects causality: each process keeps its own order, and no message
 * is received before it is sent, whatever the clocks say. Where that leaves a choice, the earlier clock goes first.
 */
export function mergeTraces(traces: readonly Trace[], fields: MergeFields): { events: Json[]; warnings: string[] } {
  const queues = queuesOf(traces, fields);
  const entries = queues.flatMap((queue) => queue.entries);
  checkFields(fields, entries);
  const unsent = new Set(entries.flatMap(({ sends }) => sends));
  const orphans = entries.filter(({ receives }) => receives.some((id) => !unsent.has(id)));
  const isReady = ({ receives, sends }: Entry) => receives.every((id) => !unsent.has(id) || sends.includes(id));
  const events: Json[] = [];
  while (events.length < entries.length) {
    const heads = queues.flatMap((queue) =>
      queue.entries.slice(queue.next, queue.next + 1).map((entry) => ({ queue, entry })),
    );
    const [first] = heads
      .filter(({ entry }) => isReady(entry))
      .sort((a, b) => compareClocks(a.entry.clock, b.entry.clock));
    if (!first) {
      const places = heads.map(({ entry }) => `${entry.path}:${entry.line}`).join(', ');
      throw new InputError(`no causal order exists: each of ${places} receives a message that is only sent later`);
    }
    for (const id of first.entry.sends) unsent.delete(id);
    first.queue.next++;
    events.push(stamped(first.entry, first.queue.process));
  }
  const orphan = orphans
    .slice(0, 1)
    .map(
      ({ path, line }) =>
        `${path}:${line} receives a message that no line sends (${orphans.length} such in all); is a process missing?`,
    );
  return { events, warnings: [...traces.flatMap(({ warnings }) => warnings), ...orphan] };
}

/** Merges trace files into the new file `out`. */
export async function mergeFiles(paths: readonly string[], fields: MergeFields, out: string) {
  if (existsSync(out)) throw new InputError(`${out} already exists; name a new file`);
  const traces = await readTraces(paths);
  const { events, warnings } = mergeTraces(traces, fields);
  await writeText(out, events.map((event) => `${formatJson(event)}\n`).join(''));
  return { path: out, events: events.length, processes: traces.length, warnings };
}
