import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import { writeText } from '../base/files.ts';
import { type Clock, readClock } from './clocks.ts';
import { formatJson, isObject, type Json, parseSteps, valueAt } from './json.ts';
import { compareDigits } from './rank.ts';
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
  process: string;
  /** The same for all where there is no clock. */
  clock: Clock;
  sends: string[];
  receives: string[];
}

function fieldReader(field: string | undefined): (value: Json) => Json | undefined {
  if (field === undefined) return () => undefined;
  const steps = parseSteps(field);
  if (!steps) throw new InputError(`${field} is not the path of a field, such as e.msg.id`);
  return (value) => valueAt(value, steps) ?? undefined;
}

const idsOf = (value: Json | undefined) => (value === undefined ? [] : [value].flat().map(formatJson));

function queuesOf(traces: readonly Trace[], fields: MergeFields): Entry[][] {
  const clockOf = fieldReader(fields.clock);
  const sendsOf = fieldReader(fields.sends);
  const receivesOf = fieldReader(fields.receives);
  const namesDiffer = new Set(traces.map(({ path }) => basename(path))).size === traces.length;
  return traces.map(({ path, events }) =>
    events.map(({ line, value }) => ({
      path,
      process: namesDiffer ? basename(path) : path,
      line,
      value,
      clock: fields.clock === undefined ? '0' : readClock(clockOf(value), `${path}:${line}: ${fields.clock}`),
      sends: idsOf(sendsOf(value)),
      receives: idsOf(receivesOf(value)),
    })),
  );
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

function stamped({ value, line, process }: Entry): Json {
  if (!isObject(value)) return value;
  return { ...value, process: value.process ?? process, seq: value.seq ?? line };
}

/**
 * Merges one trace per process into an order that respects causality: each process keeps its own order, and no message
 * is received before it is sent, whatever the clocks say. Where that leaves a choice, the earlier clock goes first.
 */
export function mergeTraces(traces: readonly Trace[], fields: MergeFields): { events: Json[]; warnings: string[] } {
  const queues = queuesOf(traces, fields);
  const entries = queues.flat();
  // Each process's next event is taken off the end.
  for (const queue of queues) queue.reverse();
  checkFields(fields, entries);
  const unsent = new Set(entries.flatMap(({ sends }) => sends));
  const orphans = entries.filter(({ receives }) => receives.some((id) => !unsent.has(id)));
  const isReady = ({ receives, sends }: Entry) => receives.every((id) => !unsent.has(id) || sends.includes(id));
  const events: Json[] = [];
  while (events.length < entries.length) {
    const heads = queues.flatMap((queue) => queue.slice(-1));
    const [first] = heads.filter(isReady).sort((a, b) => compareDigits(a.clock, b.clock));
    if (!first) {
      const places = heads.map(({ path, line }) => `${path}:${line}`).join(', ');
      throw new InputError(`no causal order exists: each of ${places} receives a message that is only sent later`);
    }
    for (const id of first.sends) unsent.delete(id);
    queues.find((queue) => queue.at(-1) === first)?.pop();
    events.push(stamped(first));
  }
  const warnings = traces.flatMap((trace) => trace.warnings);
  if (orphans[0]) {
    const place = `${orphans[0].path}:${orphans[0].line}`;
    warnings.push(
      `${place} receives a message that no line sends (${orphans.length} such in all); is a process missing?`,
    );
  }
  return { events, warnings };
}

/** Merges trace files into the new file `out`. */
export async function mergeFiles(paths: readonly string[], fields: MergeFields, out: string) {
  if (existsSync(out)) throw new InputError(`${out} already exists; name a new file`);
  const traces = await readTraces(paths);
  const { events, warnings } = mergeTraces(traces, fields);
  await writeText(out, events.map((event) => `${formatJson(event)}\n`).join(''));
  return { path: out, events: events.length, processes: traces.length, warnings };
}
