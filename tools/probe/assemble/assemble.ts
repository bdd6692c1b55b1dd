/** Makes a trace of a log: follows each thread's calls, and joins the records that belong to one event. */
import { stringify } from 'lossless-json';
import { memoized } from '../../base/collections.ts';
import { CALL_ID, listsOf, probesFor } from '../instrument/records.ts';
import type { Probe, Probes } from '../probes-schema.ts';
import type { LogRecord } from '../run/log.ts';
import { type Aliases, parsePayload, shaped, type Values } from './payload.ts';

interface Reading {
  /** Its record's index in the log. */
  position: number;
  record: LogRecord;
  values: Values;
  awaitsLate?: boolean;
}

/** A call or a thread, as the owner of the intervals that were opened in it. */
interface Opener {
  /** By event. */
  opened: Map<string, Reading>;
  /** For a call that others overtook while it waited: its intervals are not in line with its thread's events. */
  ownThread?: string;
}

interface OpenCall extends Opener {
  name: string;
  events: readonly string[];
  /** Where it ran last, and how many events that thread had written when the call gave it up. */
  thread: Thread;
  suspendedAfter?: number;
  entries: Map<Probe, Values>;
  /** What exit probes read when the call last released its lock. */
  locked: Map<Probe, Reading>;
  /** By `Event.field`. */
  lists: Map<string, unknown[]>;
}

interface Thread extends Opener {
  /** Those that are running on it, the innermost last. */
  calls: OpenCall[];
  written: number;
}

interface AssembledEvent extends Reading {
  since?: number;
  thread: string;
  fields: Record<string, unknown>;
}

/** Takes a call off its thread, with any inside it that were left without a word, as by `longjmp`. */
function unstack(call: OpenCall): void {
  const index = call.thread.calls.indexOf(call);
  if (index >= 0) call.thread.calls.length = index;
}

class Assembler {
  readonly events: AssembledEvent[] = [];
  /** The ids of the probes that added to the trace. */
  readonly fired = new Set<string>();
  readonly faults: { probe: string; message: string }[] = [];
  private readonly threadOf = memoized((_id: string): Thread => ({ calls: [], opened: new Map(), written: 0 }));
  private readonly unfinished = new Set<OpenCall>();
  private readonly byId = new Map<string, OpenCall>();

  constructor(
    private readonly probes: readonly Probe[],
    private readonly aliases: Aliases,
  ) {}

  take(record: LogRecord, position: number): void {
    const { role, probe, awaitsLate } = record.meaning;
    const values = parsePayload(record, this.aliases);
    if (typeof values === 'string') {
      this.faults.push({ probe: probe.id, message: values });
      return;
    }
    const thread = this.threadOf(record.thread);
    const reading = { position, record, values, awaitsLate };
    const call = this.callOf(reading, thread);
    if (role === 'fire') this.fire(reading, thread, call);
    if (!call) return;
    const locked = call.locked.get(probe);
    // A function that takes its lock again must not read its entry fields again.
    if (role === 'entry' && call.locked.size === 0) call.entries.set(probe, values);
    else if (role === 'release') call.locked.clear();
    else if (role === 'locked') call.locked.set(probe, reading);
    else if (role === 'late' && locked) {
      call.locked.set(probe, { ...locked, values: new Map([...locked.values, ...values]), awaitsLate: false });
    } else if (role === 'suspend') {
      unstack(call);
      call.suspendedAfter = thread.written;
    } else if (role === 'leave') this.leave(call);
  }

  /** Ends the calls that never returned, and gives the first event that cannot be completed. */
  finish(): Reading | undefined {
    const calls = [...this.unfinished].reverse();
    for (const call of calls) this.leave(call);
    return calls
      .flatMap(({ locked }) => [...locked.values()])
      .filter(({ record, awaitsLate }) => awaitsLate && record.meaning.probe.kind === 'event')
      .sort((a, b) => a.position - b.position)[0];
  }

  /** The call that wrote a record. One with an id becomes its thread's innermost, wherever it ran before. */
  private callOf({ record, values, position }: Reading, thread: Thread): OpenCall | undefined {
    const { role, call: name, events } = record.meaning;
    const id = values.has(CALL_ID) && `${record.pid} ${name} ${values.get(CALL_ID)}`;
    if (role !== 'enter' && !id) return thread.calls.findLast((call) => call.name === name);
    const call: OpenCall | undefined =
      id && role !== 'enter'
        ? this.byId.get(id)
        : { name, events, thread, opened: new Map(), entries: new Map(), locked: new Map(), lists: new Map() };
    // A task that is dropped while it waits releases its lock without running again.
    if (!call || (call.suspendedAfter !== undefined && role !== 'resume')) return call;
    if (id) this.byId.set(id, call);
    this.unfinished.add(call);
    unstack(call);
    const { suspendedAfter = thread.written } = call;
    if (call.thread !== thread || suspendedAfter !== thread.written) call.ownThread ??= `task ${position}`;
    Object.assign(call, { thread, suspendedAfter: undefined });
    thread.calls.push(call);
    return call;
  }

  private leave(call: OpenCall): void {
    const { thread } = call;
    for (const reading of call.locked.values()) if (!reading.awaitsLate) this.fire(reading, thread, call);
    unstack(call);
    this.unfinished.delete(call);
    // An interval outlasts the call that opened it, but does not replace that of an outer call of the same function.
    if (thread.calls.some(({ name }) => name === call.name)) return;
    for (const [event, reading] of call.opened) (thread.calls.at(-1) ?? thread).opened.set(event, reading);
  }

  private fire(reading: Reading, thread: Thread, call: OpenCall | undefined): void {
    const { probe } = reading.record.meaning;
    const fields = shaped(probe.fields, reading.values);
    if (probe.kind === 'collect') {
      const owner = thread.calls.findLast((open) => open.events.includes(probe.event));
      if (!owner) return;
      for (const [field, value] of Object.entries(fields)) {
        const list = owner.lists.get(`${probe.event}.${field}`) ?? [];
        list.push(value);
        owner.lists.set(`${probe.event}.${field}`, list);
      }
    } else if (probe.kind === 'opens') (thread.calls.at(-1) ?? thread).opened.set(probe.event, reading);
    else {
      const opener = [thread, ...thread.calls, call].findLast((scope) => scope?.opened.has(probe.event));
      const opened = opener?.opened.get(probe.event);
      for (const opens of probesFor(probe.event, 'opens', this.probes))
        Object.assign(fields, shaped(opens.fields, opened?.values));
      for (const list of listsOf(probe.event, this.probes)) {
        fields[list] = call?.lists.get(`${probe.event}.${list}`) ?? [];
        call?.lists.delete(`${probe.event}.${list}`);
      }
      thread.written++;
      this.events.push({
        ...reading,
        since: opened && opened.position < reading.position ? opened.position : undefined,
        thread: opener?.ownThread ?? reading.record.thread,
        fields: { ...shaped(probe.entry, call?.entries.get(probe)), ...fields },
      });
    }
    this.fired.add(probe.id);
  }
}

/** Numbers things from 1, in the order in which they first appear. */
function numbered<T>(items: T[]): Map<T, number> {
  return new Map([...new Set(items)].map((item, index) => [item, index + 1]));
}

/** Stops at the first event past `maxEvents`. `cutAt` is the probe whose unfinished call ends the trace early. */
export function assemble(records: readonly LogRecord[], { probes, aliases }: Probes, maxEvents: number) {
  const assembler = new Assembler(probes, aliases);
  for (const [position, record] of records.entries()) {
    if (assembler.events.length > maxEvents) break;
    assembler.take(record, position);
  }
  // Later events may depend on one that is missing, and a prefix is still a true trace.
  const cut = assembler.finish();
  const events = assembler.events
    .filter(({ position }) => !cut || position < cut.position)
    .sort((a, b) => a.position - b.position);
  const seqs = numbered(events.flatMap(({ position, since }) => [position, since ?? position]).sort((a, b) => a - b));
  const threads = numbered(events.map(({ thread }) => thread));
  const processes = numbered(events.map(({ record }) => record.pid));
  const hasIntervals = probes.some(({ kind }) => kind === 'opens');
  const lines = events.map(({ position, since, thread, record, fields }) => {
    const stamps = {
      event: record.meaning.probe.event,
      seq: seqs.get(position),
      probe: record.meaning.probe.id,
      since: since === undefined ? undefined : seqs.get(since),
      thread: hasIntervals ? threads.get(thread) : undefined,
      process: processes.size > 1 ? processes.get(record.pid) : undefined,
    };
    return { event: stamps.event, thread: threads.get(thread) ?? 0, text: stringify({ ...stamps, ...fields }) ?? '' };
  });
  return { lines, fired: assembler.fired, faults: assembler.faults, cutAt: cut?.record.meaning.probe.id };
}
