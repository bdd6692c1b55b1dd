/** Makes a trace of a log: follows each thread's calls, and joins the records that belong to one event. */
import { stringify } from 'lossless-json';
import { listsOf } from '../instrument/records.ts';
import type { Probe } from '../probes-schema.ts';
import type { LogRecord } from '../run/log.ts';
import { parsePayload, shaped, type Values } from './payload.ts';

export interface Assembled {
  lines: { event: string; text: string }[];
  /** The ids of the probes that added to the trace. */
  fired: Set<string>;
  faults: { probe: string; message: string }[];
  /** The probe whose unfinished call ends the trace early. */
  cutAt?: string;
}

interface Reading {
  /** Its record's index in the log. */
  position: number;
  record: LogRecord;
  values: Values;
  awaitsLate?: boolean;
}

interface Call {
  name: string;
  events: readonly string[];
  entries: Map<Probe, Values>;
  /** What exit probes read when the call last released its lock. */
  locked: Map<Probe, Reading>;
  /** By `Event.field`. */
  lists: Map<string, unknown[]>;
}

interface Thread {
  calls: Call[];
  /** By event. */
  opened: Map<string, Reading>;
}

interface TraceEvent extends Reading {
  since?: number;
  fields: Record<string, unknown>;
}

const newCall = (name: string, events: readonly string[] = []): Call => ({
  name,
  events,
  entries: new Map(),
  locked: new Map(),
  lists: new Map(),
});

class Assembler {
  readonly events: TraceEvent[] = [];
  readonly threads = new Map<string, Thread>();
  readonly fired = new Set<string>();
  readonly faults: Assembled['faults'] = [];

  constructor(private readonly probes: readonly Probe[]) {}

  take(record: LogRecord, position: number): void {
    const { role, probe, names, call: name, events, awaitsLate } = record.meaning;
    const values = parsePayload(record.payload, names);
    if (typeof values === 'string') {
      this.faults.push({ probe: probe.id, message: values });
      return;
    }
    const thread: Thread = this.threads.get(record.thread) ?? { calls: [], opened: new Map() };
    this.threads.set(record.thread, thread);
    const call = thread.calls.findLast((open) => open.name === name);
    const reading = { position, record, values, awaitsLate };
    const locked = call?.locked.get(probe);
    switch (role) {
      case 'enter':
        thread.calls.push(newCall(name, events));
        break;
      case 'entry':
        // A function that takes its lock again must not read its entry fields again.
        if (!call?.locked.size) call?.entries.set(probe, values);
        break;
      case 'fire':
        this.fire(reading, thread, call);
        break;
      case 'release':
        call?.locked.clear();
        break;
      case 'locked':
        call?.locked.set(probe, reading);
        break;
      case 'late':
        if (locked)
          call?.locked.set(probe, { ...locked, values: new Map([...locked.values, ...values]), awaitsLate: false });
        break;
      case 'leave':
        if (call) this.leave(thread, call);
        break;
    }
  }

  /** Ends the calls that the process died in, and gives the first event that cannot be completed. */
  finish(): Reading | undefined {
    const unfinished: Reading[] = [];
    for (const thread of this.threads.values()) {
      for (const call of thread.calls.toReversed()) {
        for (const [probe, reading] of call.locked) {
          if (probe.kind === 'event' && reading.awaitsLate) unfinished.push(reading);
        }
        this.leave(thread, call);
      }
    }
    return unfinished.sort((a, b) => a.position - b.position)[0];
  }

  private leave(thread: Thread, call: Call): void {
    for (const reading of call.locked.values()) if (!reading.awaitsLate) this.fire(reading, thread, call);
    thread.calls.length = thread.calls.indexOf(call);
  }

  private fire(reading: Reading, thread: Thread, call: Call | undefined): void {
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
    } else if (probe.kind === 'opens') thread.opened.set(probe.event, reading);
    else {
      const opened = thread.opened.get(probe.event);
      for (const opener of this.probes.filter(({ kind, event }) => kind === 'opens' && event === probe.event)) {
        Object.assign(fields, shaped(opener.fields, opened?.values));
      }
      for (const list of listsOf(probe.event, this.probes)) {
        fields[list] = call?.lists.get(`${probe.event}.${list}`) ?? [];
        call?.lists.delete(`${probe.event}.${list}`);
      }
      const since = opened && opened.position < reading.position ? opened.position : undefined;
      this.events.push({ ...reading, since, fields: { ...shaped(probe.entry, call?.entries.get(probe)), ...fields } });
    }
    this.fired.add(probe.id);
  }
}

/** Numbers things from 1, in the order in which they first appear. */
function numbered<T>(items: T[]): Map<T, number> {
  return new Map([...new Set(items)].map((item, index) => [item, index + 1]));
}

/** Stops at the first event past `maxEvents`. */
export function assemble(records: readonly LogRecord[], probes: readonly Probe[], maxEvents: number): Assembled {
  const assembler = new Assembler(probes);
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
  const threads = numbered(events.map(({ record }) => record.thread));
  const processes = numbered(events.map(({ record }) => record.pid));
  const hasIntervals = probes.some(({ kind }) => kind === 'opens');
  const lines = events.map(({ position, since, record, fields }) => {
    const stamps = {
      event: record.meaning.probe.event,
      seq: seqs.get(position),
      probe: record.meaning.probe.id,
      since: since === undefined ? undefined : seqs.get(since),
      thread: hasIntervals ? threads.get(record.thread) : undefined,
      process: processes.size > 1 ? processes.get(record.pid) : undefined,
    };
    return { event: stamps.event, text: stringify({ ...stamps, ...fields }) ?? '' };
  });
  return { lines, fired: assembler.fired, faults: assembler.faults, cutAt: cut?.record.meaning.probe.id };
}
