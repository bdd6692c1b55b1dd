import { intervalsOf } from '../../trace/intervals.ts';
import { type FieldPath, isObject, type Json, mapEntries, setMembers } from '../../trace/json.ts';
import type { Trace } from '../../trace/read.ts';
import { eventName } from '../binding/binding.ts';
import type { Compiled } from '../binding/compile.ts';
import { LiteralWriter } from '../binding/literal.ts';
import { EVERYTHING, type Selection, selectionOf } from '../binding/selection.ts';
import { quoteString } from '../binding/strings.ts';
import type { Line } from './protocol.ts';

const NOTHING = selectionOf([]);

/** Turns events into the engine's lines, which hold only the fields that the binding reads. */
export class LineMaker {
  private readonly events = new Map<
    string,
    { index: number; fields: FieldPath[]; selection: Selection; ignored: boolean }
  >();
  private readonly writer = new LiteralWriter('Line');

  constructor(private readonly compiled: Compiled) {
    const { plan, cases } = compiled.harness;
    const starts = plan.start.flatMap(({ operator }) => compiled.operator(operator).fields);
    for (const [index, name] of Object.keys(compiled.setting.binding.events).entries()) {
      const own = cases.filter(({ event }) => event === name);
      const read = own.flatMap((one) => compiled.operatorsOf(one)).flatMap((operator) => operator.fields);
      const ignored = own.every(({ ignore, when }) => ignore && !when);
      const fields = ignored ? [] : [...read, ...starts];
      this.events.set(name, { index, fields, selection: selectionOf(fields), ignored });
    }
  }

  selectionOf(value: Json, more?: FieldPath[]): Selection {
    const event = this.eventOf(value);
    return more ? selectionOf([...(event?.fields ?? []), ...more]) : (event?.selection ?? NOTHING);
  }

  /** Throws an InputError if TLC cannot hold a value that the binding reads. */
  lineOf(value: Json, place: { file: string; line: number }, selection = this.selectionOf(value)): Line {
    this.writer.write(value, selection, place);
    return { event: this.eventOf(value)?.index, value: project(value, selection) };
  }

  /** Adds to the trace's warnings. */
  linesOf({ path, events, warnings }: Trace): Line[] {
    const lines = events.map(({ value, line }) => this.lineOf(value, { file: path, line }));
    if (this.compiled.setting.binding.windows) return lines;
    const values = events.map(({ value }) => value);
    const { intervals, ownScales } = intervalsOf(values, (value) => !this.eventOf(value)?.ignored);
    if (ownScales) {
      warnings.push(
        `${path}: each process has its own scale for since and seq, so intervals of different processes count as ` +
          'overlapping, and a stale read can pass. Stamp them from one clock or counter.',
      );
    }
    return lines.map((line, index) => Object.assign(line, intervals.get(index)));
  }

  private eventOf(value: Json) {
    const name = eventName(this.compiled.setting.binding, value);
    return name === undefined ? undefined : this.events.get(name);
  }
}

/** The selected parts of a value, with its strings spelt as the harness spells them. */
export function project(value: Json, selection: Selection): Json {
  if (typeof value === 'string') return spelt(value);
  if (Array.isArray(value)) return value.map((item) => project(item, selection.item()));
  if (!isObject(value)) return value;
  const members = setMembers(value);
  if (members) return { $set: project(members, selection) };
  const entries = mapEntries(value);
  if (entries)
    return { $map: entries.map(([key, item]) => [project(key, EVERYTHING), project(item, selection.entry(key))]) };
  const fields: [string, Json][] = [];
  for (const [key, item] of Object.entries(value)) {
    const inner = selection.field(key);
    if (inner) fields.push([spelt(key), project(item, inner)]);
  }
  // A record whose one field has a `$` would read as a set or a map.
  return fields.length === 1 && fields[0]?.[0].startsWith('$') ? { $map: fields } : Object.fromEntries(fields);
}

function spelt(text: string): string {
  return /^[\w .:/-]*$/.test(text) ? text : JSON.parse(quoteString(text));
}
