import { z } from 'zod';
import { clip } from '../../base/text.ts';
import { formatField, formatJson, isObject, type Json, parseSteps, valueAt } from '../../trace/json.ts';
import type { Trace } from '../../trace/read.ts';
import { type Binding, eventName } from '../binding/binding.ts';

const RECENT_EVENTS = 3;
/** These bound the search for a node's earlier events, which runs once for every mismatch. */
const LOOK_BACK = 2000;
const MOST_READ = 20;
const LINE_LENGTH = 900;
const RECENT_LENGTH = 360;
/** The tracers' stamps that say nothing to a reader who has the line number and the probe's place. */
const NOISE = new Set(['seq', 'probe']);

export const contextSchema = z.object({
  /** The line itself, shortened. */
  text: z.string(),
  /** Who wrote the line, such as `node = 2`. */
  node: z.string().optional(),
  /** That node's last events before the line, or the trace's if the node is unknown. */
  recent: z.array(z.object({ line: z.number(), text: z.string() })),
});
export type Context = z.infer<typeof contextSchema>;

const readings = new WeakMap<Binding, { nodeFields: string[]; named: Set<string> }>();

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

function readingOf(binding: Binding) {
  const known = readings.get(binding);
  if (known) return known;
  const expressions = JSON.stringify([binding.name, binding.events, binding.start, binding.define]);
  const names = [...expressions.matchAll(/\be\.(\w+)/g)];
  const reading = { nodeFields: nodeFieldsOf(binding), named: new Set(names.map(([, name = '']) => name)) };
  readings.set(binding, reading);
  return reading;
}

function nodeOf(binding: Binding, value: Json): { steps: (string | number)[]; id: Json } | undefined {
  for (const steps of readingOf(binding).nodeFields.map((field) => parseSteps(field) ?? [])) {
    const id = valueAt(value, steps);
    if (typeof id === 'string' || typeof id === 'number') return { steps, id };
  }
  return undefined;
}

/** A line as text. If it is too long, the fields that the binding never names go first, such as a logger's own. */
function shown(binding: Binding, value: Json, maxLength: number): string {
  if (!isObject(value)) return clip(formatJson(value), maxLength);
  const only = (keep: (key: string) => boolean) =>
    formatJson(Object.fromEntries(Object.entries(value).filter(([key]) => keep(key))));
  const whole = only((key) => !NOISE.has(key));
  if (whole.length <= maxLength) return whole;
  const { named } = readingOf(binding);
  return `${clip(
    only((key) => named.has(key)),
    maxLength,
  )} (shortened)`;
}

function indexOfLine({ events }: Trace, line: number): number {
  let low = 0;
  for (let high = events.length - 1; low < high; ) {
    const middle = (low + high) >> 1;
    if ((events[middle]?.line ?? line) < line) low = middle + 1;
    else high = middle;
  }
  return low;
}

function isIgnored(binding: Binding, value: Json): boolean {
  const name = eventName(binding, value) ?? '';
  return Object.hasOwn(binding.events, name) && (binding.events[name] ?? []).every(({ ignore }) => ignore);
}

/** The last few different events before `index` that pass `isRelevant`. A run of equal lines shows as its last. */
function recentEvents(
  binding: Binding,
  { events }: Trace,
  index: number,
  isRelevant: (value: Json) => boolean,
): Context['recent'] {
  const recent: Context['recent'] = [];
  let read = 0;
  for (let at = index - 1; at >= index - LOOK_BACK && recent.length < RECENT_EVENTS && read < MOST_READ; at--) {
    const earlier = events[at];
    if (!earlier) break;
    if (!isRelevant(earlier.value)) continue;
    read++;
    const text = shown(binding, earlier.value, RECENT_LENGTH);
    if (text !== recent[0]?.text) recent.unshift({ line: earlier.line, text });
  }
  return recent;
}

/** A line of a trace and what led up to it, for someone who must judge a mismatch there. */
export function contextOf(binding: Binding, trace: Trace, line: number): Context {
  const index = indexOfLine(trace, line);
  const value = trace.events[index]?.value ?? null;
  const node = nodeOf(binding, value);
  const isRelevant = (other: Json) => (!node || valueAt(other, node.steps) === node.id) && !isIgnored(binding, other);
  return {
    text: shown(binding, value, LINE_LENGTH),
    node: node && `${formatField(node.steps)} = ${formatJson(node.id)}`,
    recent: binding.windows ? [] : recentEvents(binding, trace, index, isRelevant),
  };
}
