import { ifBadInput } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import type { Compiled } from './binding/compile.ts';
import { propertiesOf } from './conform.ts';
import { withEngine } from './replay/engine.ts';
import { loadLines } from './replay/load.ts';

/** The traces that have a mismatch, or surely break a property besides the `excused`. It does not say where or why. */
export async function rejectedAmong(
  compiled: Compiled,
  paths: string[],
  excused: string[],
  options: ToolOptions,
): Promise<string[]> {
  // A value that the binding cannot read, such as a counter that wrapped round, is rejected too.
  const loaded = await Promise.all(paths.map((path) => loadLines(compiled, [path]).catch(ifBadInput(() => []))));
  const traces = loaded.flat();
  const properties = propertiesOf(compiled)?.filter(({ name }) => !excused.includes(name));
  const request = { traces: traces.map((_, index) => ({ index })), properties, firstMismatch: true };
  const answer = traces.length > 0 ? await withEngine({ compiled, traces }, options, (ask) => ask(request)) : undefined;
  return paths.filter((_, place) => {
    const [lines] = loaded[place] ?? [];
    const replies = lines && answer?.traces.get(traces.indexOf(lines));
    return (
      !lines || replies?.some((reply) => reply.type === 'mismatch' || (reply.type === 'violation' && reply.certain))
    );
  });
}
