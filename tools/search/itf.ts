import { type Value, viewOf } from '../spec/values.ts';
import type { Step } from './check-schema.ts';

/** A trace in the Informal Trace Format (Apalache's ADR-015), which Quint's and Apalache's tools read. */
export function toItf(steps: Step[], about: { source: string; description: string; loop?: number }) {
  const { source, description, loop } = about;
  return {
    '#meta': { format: 'ITF', source, description },
    vars: Object.keys(steps[0]?.state ?? {}),
    states: steps.map(({ action, state }, index) => ({
      '#meta': { index, action },
      ...Object.fromEntries(Object.entries(state).map(([name, value]) => [name, itfValue(value)])),
    })),
    loop,
  };
}

/** TLC does not tell a tuple from a sequence, so both become lists. The format writes a model value as a string. */
function itfValue(value: Value): unknown {
  const view = viewOf(value);
  switch (view.kind) {
    case 'scalar':
      return typeof view.value === 'number' ? { '#bigint': String(view.value) } : view.value;
    case 'sequence':
      return view.items.map(itfValue);
    case 'set':
      return { '#set': view.items.map(itfValue) };
    case 'map':
      return { '#map': view.pairs.map((pair) => pair.map(itfValue)) };
    case 'record':
      return Object.fromEntries(view.fields.map(([name, item]) => [name, itfValue(item)]));
    case 'model':
      return view.text;
    case 'text':
      return { '#unserializable': view.text };
  }
}
