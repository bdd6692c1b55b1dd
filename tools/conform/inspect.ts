import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { rankTrace } from '../trace/rank.ts';
import { readTrace } from '../trace/read.ts';
import { eventName } from './binding/binding.ts';
import { type Compiled, compile } from './binding/compile.ts';
import { loadSetting } from './binding/setting.ts';
import { decodeStrings, encodeStrings } from './binding/strings.ts';
import type { InspectReport } from './conform-schema.ts';
import { Narrator } from './explain/narrator.ts';
import { describeOverflow } from './explain/outcome.ts';
import { withEngine } from './replay/engine.ts';
import { LineMaker } from './replay/lines.ts';
import { type Reply, repliesOf } from './replay/protocol.ts';

export interface InspectInput {
  binding: string;
  trace: string;
  line: number;
  /** TLA+ over the spec's state, the binding's `define` and `e`. */
  expression: string;
  config?: string;
  timeoutMs?: number;
}

/** The values of an expression just before and just after a line of a trace. */
export async function inspect(input: InspectInput, options: ToolOptions = {}): Promise<InspectReport> {
  const { line, expression } = input;
  if (!expression.trim()) throw new InputError('the expression is empty');
  const setting = await loadSetting(input.binding, input.config, options);
  const { binding } = setting;
  const recorded = await readTrace(input.trace);
  const trace = rankTrace(recorded, binding.rank);
  const index = trace.events.findIndex((event) => event.line === line);
  const event = trace.events[index];
  if (!event) {
    const range = `${trace.events[0]?.line} to ${trace.events.at(-1)?.line}`;
    throw new InputError(`${trace.path} has no event at line ${line}; its events are on lines ${range}`);
  }
  const compiled = await compile(setting, options, encodeStrings(expression));
  const question = compiled.operator(compiled.harness.question ?? '');
  const maker = new LineMaker(compiled);
  const lines = maker.linesOf(trace, recorded);
  lines[index] = { ...lines[index], ...maker.lineOf(event.value, `${trace.path}:${line}`, question.fields) };

  const answer = await withEngine({ compiled, traces: [lines], timeoutMs: input.timeoutMs }, options, (ask) =>
    ask({ traces: [{ index: 0, inspect: { line: index, operator: question.name } }] }),
  );
  const replies = answer.traces.get(0) ?? [];
  const [values] = repliesOf(replies, 'values');
  if (!values || values.before.length + values.after.length === 0) throw new InputError(whyNoValue(replies, compiled));
  const mismatches = repliesOf(replies, 'mismatch');
  return {
    trace: trace.path,
    line,
    event: eventName(binding, event.value),
    expression,
    matched: !mismatches.some((mismatch) => mismatch.line === index),
    before: values.before.map(decodeStrings),
    after: values.after.map(decodeStrings),
    earlierMismatches: mismatches.filter((mismatch) => mismatch.line < index).length,
  };
}

function whyNoValue(replies: Reply[], compiled: Compiled): string {
  const [overflow] = repliesOf(replies, 'overflow');
  if (overflow) return describeOverflow(overflow, compiled);
  const error = repliesOf(replies, 'fault')[0]?.error;
  if (error === undefined) return 'The time limit was reached before the replay came to that line.';
  return `TLC cannot evaluate the expression there: ${new Narrator(compiled).errorOf(error)}`;
}
