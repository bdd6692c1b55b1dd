import { unique, uniqueBy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { compile, harnessModelOf } from '../conform/binding/compile.ts';
import type { Setting } from '../conform/binding/setting.ts';
import { traceFilesOf } from '../conform/replay/engine.ts';
import { loadLines } from '../conform/replay/load.ts';
import type { Plan } from '../conform/replay/protocol.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import { type Edit, wrap } from '../spec/edit/edits.ts';
import type { Model } from '../spec/model.ts';
import { builtinOf } from '../spec/tree.ts';
import { formatValue } from '../spec/values.ts';
import { isObject, type Json } from '../trace/json.ts';

/** Every state is kept, and a counterexample has to be shrunk from its whole length. */
const MOST_EVENTS_EACH = 1000;
const MOST_EVENTS = 6000;
/** The explorer takes `\E x \in {e}` for a name, and must still see that it is one. */
const LISTED = ['$SetEnumerate', '$SetOfAll'];

/** What the explorer needs to start from the states on real traces. */
export interface Footholds {
  plan: Plan;
  files: Record<string, string>;
  /** A binding may make the set of an argument huge. With these edits it holds only values that the traces mention. */
  narrow(edited: EditedSpec): Edit[];
}

const scalarsIn = (value: Json): Json[] =>
  Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(scalarsIn) : [value];

export async function tracedModelOf(setting: Setting, paths: string[], options: ToolOptions) {
  const { binding } = setting;
  if (binding.windows) throw new InputError('With `windows` a trace is no behaviour, so a hunt cannot start from it.');
  const compiled = await compile(setting, options);
  let left = MOST_EVENTS;
  const traces = (await loadLines(compiled, paths)).flatMap((all) => {
    const lines = all.slice(0, Math.min(left, MOST_EVENTS_EACH));
    left -= lines.length;
    return lines.length > 0 ? [lines] : [];
  });
  const model = harnessModelOf(compiled);
  const { plan } = compiled.harness;
  const scalars = unique(traces.flat().flatMap(({ value }) => scalarsIn(value)));
  const footholds: Footholds = {
    plan,
    files: traceFilesOf(traces),
    narrow: (edited) => narrow(model, scalars, edited),
  };
  return { model, footholds };
}

function narrow({ actions, idle }: Model, scalars: Json[], edited: EditedSpec): Edit[] {
  const samples = [scalars.filter((one) => typeof one === 'number'), scalars.filter((one) => typeof one === 'string')];
  // A negative number needs Integers, which the spec may not extend.
  edited.extend({
    module: 'TlafitTraced',
    text: `---- MODULE TlafitTraced ----\nLOCAL INSTANCE Integers\nTlafitSampled == ${formatValue(samples)}\n====`,
  });
  edited.append('TlafitSamplesOf(tlafitA) == TlafitSampled');
  edited.override('TlafitSamples', 'TlafitSamplesOf');
  const routes = [...actions.flatMap(({ routes }) => routes), ...idle];
  const sets = routes.flatMap(({ bounds }) => bounds.flatMap(({ set }) => set ?? []));
  return uniqueBy(sets, ({ range }) => `${range.source.module} ${range.start}`)
    .filter((set) => !LISTED.includes(builtinOf(set) ?? ''))
    .map((set) => wrap(set, 'TlafitAmong(', ', TlafitSamples(0))'));
}
