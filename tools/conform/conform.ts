import { groupBy, sumOf, unique, uniqueBy } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { plural } from '../base/text.ts';
import { effective } from '../spec/calls.ts';
import { definitionNamed } from '../spec/model.ts';
import { textOf } from '../spec/tree.ts';
import { isTypeOnly } from '../spec/type-only.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import { rankTrace } from '../trace/rank.ts';
import { readTraces } from '../trace/read.ts';
import { type Compiled, compile } from './binding/compile.ts';
import { loadSetting, type Setting } from './binding/setting.ts';
import { branchCoverageOf, outcomesAlong } from './branches.ts';
import type { ConformReport } from './conform-schema.ts';
import { coverageOf, hollowRefusalsOf, unexercisedGuardsOf } from './explain/coverage.ts';
import { Narrator } from './explain/narrator.ts';
import { Outcome } from './explain/outcome.ts';
import { oneLine } from './explain/places.ts';
import { keepHarness } from './kept-harness.ts';
import { withEngine } from './replay/engine.ts';
import { LineMaker } from './replay/lines.ts';
import { type Reply, type Request, repliesOf } from './replay/protocol.ts';
import { measureStrictness } from './strictness/strictness.ts';

export interface ConformInput {
  binding: string;
  /** Files, or folders of them. */
  traces: string[];
  /** Adds strictness, slack and the guards that no refusal exercises. */
  strictness?: boolean;
  /** Checks the configuration's invariants and action properties along the traces. */
  invariants?: boolean;
  /** With `invariants`, checks them after a mismatch too, on the steps that the code took. */
  pastMismatches?: boolean;
  /** Counts the branches of the spec that the traces take. */
  branches?: boolean;
  config?: string;
  /** Where to keep a harness that stock TLC can run. */
  harnessFolder?: string;
  /** Picks the corruptions. */
  seed?: number;
  timeoutMs?: number;
}

/** Checks that a spec explains every line of the traces, and reports every line that it does not. */
export async function conform(input: ConformInput, options: ToolOptions = {}): Promise<ConformReport> {
  return conformTo(await loadSetting(input.binding, input.config, options), input, options);
}

/** As `conform`, for a binding and a spec that are loaded. */
export async function conformTo(
  setting: Setting,
  input: Omit<ConformInput, 'binding' | 'config'>,
  options: ToolOptions,
): Promise<ConformReport> {
  const started = performance.now();
  const recorded = await readTraces(input.traces);
  const traces = recorded.map((trace) => rankTrace(trace, setting.binding.rank));
  const compiled = await compile(setting, options);
  const maker = new LineMaker(compiled);
  const lines = traces.map((trace, index) => maker.linesOf(trace, recorded[index] ?? trace));
  if (input.harnessFolder) await keepHarness(compiled, maker, traces, input.harnessFolder);

  options.progress?.(`Replaying ${plural(lines.flat().length, 'event')}`);
  const checked = await withEngine({ compiled, traces: lines, timeoutMs: input.timeoutMs }, options, async (ask) => {
    const answer = await ask({
      traces: traces.map((_, index) => ({ index })),
      thorough: input.strictness,
      properties: input.invariants ? propertiesOf(compiled) : undefined,
      pastMismatches: input.pastMismatches,
    });
    const narrator = new Narrator(compiled);
    const outcomes = traces.map(({ warnings }, index) => {
      const trace = { ...(recorded[index] ?? { path: '', events: [] }), warnings };
      return new Outcome(compiled, narrator, trace, answer.traces.get(index) ?? []);
    });
    const report = reportOf(compiled, outcomes, await tlcVersion(options));
    report.warnings.push(...brokenAssumptions(answer.general, narrator));
    if (setting.configuredNext) {
      report.warnings.push(
        `The binding replays ${setting.next}, and the configuration checks ${setting.configuredNext}, so what TLC finds there says nothing of these traces.`,
      );
    }
    if (input.invariants) {
      report.violations = outcomes.flatMap((outcome) => outcome.violations());
      report.unevaluated = uniqueBy(
        outcomes.flatMap((outcome) => outcome.unevaluated()),
        ({ property, slow }) => `${property} ${slow}`,
      );
    }
    if (input.pastMismatches) {
      const reads = readsOfPromises(compiled);
      report.breaches = outcomes.flatMap((outcome) => outcome.breaches(reads));
    }
    if (input.strictness) {
      report.slack = outcomes.flatMap((outcome) => outcome.slack());
      report.unexercisedGuards = unexercisedGuardsOf(compiled, outcomes);
    }
    if (input.strictness && !answer.timedOut) {
      options.progress?.('Trying corrupted traces');
      report.strictness = await measureStrictness({ compiled, maker, traces, lines, outcomes }, ask, input.seed);
    }
    if (input.strictness && !report.strictness)
      report.warnings.push('The time limit was reached before strictness was measured.');
    return report;
  });
  if (input.branches) {
    const taken = await outcomesAlong(compiled, lines, options);
    if (typeof taken === 'string') checked.warnings.push(`The branches of the spec could not be counted (${taken}).`);
    else {
      Object.assign(checked, branchCoverageOf(compiled, taken));
      for (const [index, trace] of checked.traces.entries()) trace.outcomes = taken[index]?.outcomes;
    }
  }
  return { ...checked, ms: Math.round(performance.now() - started) };
}

export function propertiesOf(compiled: Compiled): Request['properties'] {
  const { config } = compiled.setting;
  const harness = { spec: compiled.tree, config };
  return unique([...config.invariants, ...config.properties]).map((name) => {
    const { name: operator, body } = effective(harness, definitionNamed(harness, name));
    const { read, primed } = compiled.accessOf([body]);
    return { name, operator, isInvariant: config.invariants.includes(name), reads: [...read, ...primed] };
  });
}

/** Leaves out type invariants, which a new role or kind of message breaks though nothing is wrong with it. */
function readsOfPromises(compiled: Compiled): Map<string, string[]> {
  const harness = { spec: compiled.tree, config: compiled.setting.config };
  const promises = propertiesOf(compiled)?.filter(
    ({ operator }) => !isTypeOnly(definitionNamed(harness, operator).body),
  );
  return new Map(promises?.map(({ name, reads }) => [name, reads]));
}

function brokenAssumptions(replies: Reply[], narrator: Narrator): string[] {
  return repliesOf(replies, 'assumption').flatMap(({ at }) => {
    const node = narrator.nodeAt(at);
    if (!node) return [];
    const { source, line } = node.range;
    return `${source.module}.tla:${line}: the replay's constants do not satisfy ASSUME ${oneLine(textOf(node))}`;
  });
}

function reportOf(compiled: Compiled, outcomes: Outcome[], tlc: string): Omit<ConformReport, 'ms'> {
  const { binding, config, init, next, configuredNext } = compiled.setting;
  const traces = outcomes.map((outcome) => outcome.summary());
  const mismatches = outcomes.flatMap((outcome) => [...outcome.mismatches.values()]);
  const lines = outcomes.flatMap((outcome) =>
    outcome.trace.events.map((_, index) => ({
      label: outcome.labelAt(index),
      matched: outcome.isMatched(index),
      isRefusal: outcome.matches.get(index)?.every(({ refused, taken }) => refused.length > 0 && taken.length === 0),
    })),
  );
  const byLabel = [...groupBy(lines, ({ label }) => label)];
  const actions = byLabel.map(
    ([label, own]) => [label, { events: own.length, matched: own.filter(({ matched }) => matched).length }] as const,
  );
  return {
    verdict: mismatches.length > 0 ? 'mismatch' : traces.some(({ stopped }) => stopped) ? 'bounded' : 'conforms',
    events: sumOf(traces, ({ events }) => events),
    matched: sumOf(traces, ({ matched }) => matched),
    actions: Object.fromEntries(actions),
    refusals: Object.fromEntries(byLabel.map(([label, own]) => [label, own.filter((line) => line.isRefusal).length])),
    mismatches,
    traces,
    coverage: coverageOf(compiled, outcomes),
    model: {
      init,
      next,
      configuredNext,
      constants: { ...config.constants, ...binding.constants },
      overrides: config.overrides,
    },
    waived: {
      hidden: Object.keys(binding.waive.hidden),
      nondeterministic: Object.keys(binding.waive.nondeterministic),
    },
    warnings: [...outcomes.flatMap((outcome) => outcome.warnings()), ...hollowRefusalsOf(compiled, outcomes)],
    tlc,
  };
}
