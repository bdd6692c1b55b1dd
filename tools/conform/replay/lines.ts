import { intervalsOf } from '../../trace/intervals.ts';
import type { FieldPath, Json } from '../../trace/json.ts';
import type { Trace } from '../../trace/read.ts';
import { eventName } from '../binding/binding.ts';
import type { Compiled } from '../binding/compile.ts';
import { project } from '../binding/projection.ts';
import { Selection } from '../binding/selection.ts';
import type { Line } from './protocol.ts';

const NOTHING = new Selection([]);

/** Turns events into the engine's lines, which hold only the fields that the binding reads. */
export class LineMaker {
  private readonly events = new Map<string, { index: number; selection: Selection; ignored: boolean }>();

  constructor(private readonly compiled: Compiled) {
    const { plan } = compiled.harness;
    const starts = plan.start.flatMap(({ operator }) => compiled.operator(operator).fields);
    for (const [index, name] of Object.keys(compiled.setting.binding.events).entries()) {
      const own = compiled.casesOf(name);
      const read = own.flatMap((one) => compiled.operatorsOf(one)).flatMap((operator) => operator.fields);
      const ignored = own.every(({ ignore, when }) => ignore && !when);
      this.events.set(name, { index, selection: new Selection(ignored ? [] : [...read, ...starts]), ignored });
    }
  }

  /** Throws an InputError that begins with `place` if TLC cannot hold a value that the binding reads, or `more` does. */
  lineOf(value: Json, place = '', more?: FieldPath[]): Line {
    const { index, selection = NOTHING } = this.eventOf(value) ?? {};
    return {
      event: index,
      value: project(value, more ? new Selection([...selection.paths, ...more]) : selection, place),
    };
  }

  /** Adds to the ranked trace's warnings. Intervals come from the recorded stamps, which a `rank` could set apart. */
  linesOf({ path, events, warnings }: Trace, recorded: Trace): Line[] {
    const lines = events.map(({ value, line }) => this.lineOf(value, `${path}:${line}`));
    if (this.compiled.setting.binding.windows) return lines;
    const values = recorded.events.map(({ value }) => value);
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
    return this.events.get(eventName(this.compiled.setting.binding, value));
  }
}
