import { clip } from '../../base/text.ts';
import { formatField, formatJson, isObject, type Json, parseSteps, valueAt } from '../../trace/json.ts';
import type { Trace } from '../../trace/read.ts';
import { type Binding, eventName } from '../binding/binding.ts';
import type { LineContext } from '../conform-schema.ts';

const RECENT_EVENTS = 3;
/** These bound the search for a node's earlier events, which runs once for every mismatch. */
const LOOK_BACK = 2000;
const MOST_READ = 20;
const LINE_LENGTH = 900;
const RECENT_LENGTH = 360;
/** The tracers' stamps that say nothing to a reader who has the line number and the probe's place. */
const NOISE = new Set(['seq', 'probe']);

/** The fields that may name a line's node, likeliest first: those that index the state or lead an action's arguments. */
function nodeFieldsOf(binding: Binding): string[] {
  if (binding.node) return [binding.node];
  const uses = new Map<string, number>();
  for (const { before, after, action, refuses } of Object.values(binding.events).flat()) {
    const indexes = Object.keys({ ...before, ...after }).map((key) => /\[\s*(e(?:\.\w+)+)\s*[\],]/.exec(key));
    const leaders = [action ?? '', ...refuses].map((call) => /^[^(]*\(\s*(e(?:\.\w+)+)\s*[,)]/.exec(call));
    for (const [, field] of [...indexes, ...leaders].filter((found) => found !== null)) {
      if (field) uses.set(field, (uses.get(field) ?? 0) + 1);
    }
  }
  const likeliest = [...uses].sort(([, a], [, b]) => b - a).map(([field]) => field);
  return [...likeliest, 'e.thread', 'e.process'];
}

/** Shows lines of traces, and what led up to them, to someone who must judge a mismatch there. */
export class LineContexts {
  private readonly nodeFields: (string | number)[][];
  private readonly named: Set<string | undefined>;

  constructor(private readonly binding: Binding) {
    const expressions = JSON.stringify([binding.name, binding.events, binding.start, binding.define]);
    this.named = new Set([...expressions.matchAll(/\be\.(\w+)/g)].map(([, name]) => name));
    this.nodeFields = nodeFieldsOf(binding).map((field) => parseSteps(field) ?? []);
  }

  at({ events }: Trace, index: number): LineContext {
    const value = events[index]?.value ?? null;
    const field = this.nodeFields.find((steps) => ['string', 'number'].includes(typeof valueAt(value, steps)));
    const id = field && valueAt(value, field);
    const earlier = this.binding.windows ? [] : events.slice(Math.max(0, index - LOOK_BACK), index);
    const recent: LineContext['recent'] = [];
    let read = 0;
    for (const { line, value: other } of earlier.reverse()) {
      if ((field && valueAt(other, field) !== id) || this.isIgnored(other)) continue;
      // A run of equal lines shows as its last.
      const text = this.shown(other, RECENT_LENGTH);
      if (text !== recent[0]?.text) recent.unshift({ line, text });
      if (recent.length === RECENT_EVENTS || ++read === MOST_READ) break;
    }
    const node = field && `${formatField(field)} = ${formatJson(id ?? null)}`;
    return { text: this.shown(value, LINE_LENGTH), node, recent };
  }

  /** A line as text. If it is too long, the fields that the binding never names go first, such as a logger's own. */
  private shown(value: Json, maxLength: number): string {
    if (!isObject(value)) return clip(formatJson(value), maxLength);
    const only = (keep: (key: string) => boolean) =>
      formatJson(Object.fromEntries(Object.entries(value).filter(([key]) => keep(key))));
    const whole = only((key) => !NOISE.has(key));
    if (whole.length <= maxLength) return whole;
    const named = only((key) => this.named.has(key));
    return `${clip(named, maxLength)} (shortened)`;
  }

  private isIgnored(value: Json): boolean {
    const { events } = this.binding;
    const name = eventName(this.binding, value);
    return Object.hasOwn(events, name) && (events[name] ?? []).every(({ ignore }) => ignore);
  }
}
