import { unique } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip, plural, singleSpaced } from '../base/text.ts';
import type { ConfiguredSpec } from '../spec/calls.ts';
import { CODE } from '../tlc/messages.ts';
import type { TlcResult } from '../tlc/tlc.ts';
import type { CheckReport } from './check-schema.ts';
import { behaviourIn, namedBehaviourIn } from './counterexample.ts';
import { counting, coverageOf } from './coverage.ts';
import { reportOn, type Sighting, type SpecRequest, usualModelOf } from './frame.ts';
import { runtimeDiagnostics } from './hints/runtime.ts';
import { withNotes } from './notes.ts';
import { type SearchLimits, search } from './search.ts';
import { suspectsOf } from './verdict.ts';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_PRINTED_LINES = 50;
const MAX_PRINTED_LENGTH = 500;

export interface CheckSettings extends Partial<SearchLimits> {
  /** `false` leaves out the counts of steps and the names of a counterexample's actions, which take time. */
  coverage?: boolean;
}
export type CheckRequest = SpecRequest & CheckSettings;

/** Parses a spec with SANY and checks it with TLC. A fault of the spec or of its configuration is a verdict. */
export function check(request: CheckRequest, options: ToolOptions = {}): Promise<CheckReport> {
  const mode = request.simulate ? 'simulation' : 'search';
  return reportOn(request, mode, options, (configured) => modelCheck(configured, request, options));
}

export async function modelCheck(
  configured: ConfiguredSpec,
  request: CheckSettings,
  options: ToolOptions,
): Promise<Sighting> {
  const { config } = configured;
  const model = usualModelOf(configured);
  const counted = request.coverage === false ? undefined : model;
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = request;
  const deadline = performance.now() + timeoutMs;
  const edited = withNotes(configured);
  const first = await search(edited, counted ? counting(counted, edited) : config, { ...request, timeoutMs }, options);
  // SANY has accepted the spec, so the fault is in the copies that count.
  if (counted && first.failure?.code === CODE.parsingFailed) {
    return modelCheck(configured, { ...request, coverage: false }, options);
  }

  // Where TLC does not say which property is violated, as for liveness, each is tried alone.
  let result = first;
  for (const name of first.violatedKind && first.inProperty ? suspectsOf(configured, first.violatedKind) : []) {
    if (result.property) break;
    const only = (names: string[]) => names.filter((each) => each === name);
    const alone = { ...config, invariants: only(config.invariants), properties: only(config.properties) };
    const limits = { ...request, timeoutMs: deadline - performance.now() };
    const run = await search(withNotes(configured), alone, limits, options);
    if (run.violatedKind && run.property) result = run;
  }

  const { verdict, limit, violatedKind, property, messages } = result;
  const isAssert = violatedKind === 'assertion';
  return {
    verdict,
    limit,
    violatedKind,
    violated: isAssert ? 'Assert' : violatedKind && property,
    ...countsOf(first),
    ...(counted ? await namedBehaviourIn(messages, counted, options) : behaviourIn(messages)),
    actions: counted ? coverageOf(counted, first.counts) : {},
    checked: [...config.invariants, ...config.properties],
    diagnostics: verdict === 'error' || isAssert ? runtimeDiagnostics(result, model ?? configured) : [],
  };
}

function countsOf({ counts, messages, printed }: TlcResult): Partial<CheckReport> {
  const depth = /\d+/.exec(messages.findLast(({ code }) => code === CODE.depth)?.text ?? '')?.[0];
  const warnings = messages.filter(({ severity, code }) => severity === 'warning' && code !== CODE.garbageCollector);
  const unseen = printed.length - MAX_PRINTED_LINES;
  return {
    distinctStates: counts.distinctStates ?? 0,
    generatedStates: counts.states ?? 0,
    depth: depth ? Number(depth) : undefined,
    traces: counts.traces,
    warnings: unique(warnings.map(({ text }) => singleSpaced(text.replace(/\(Use the -nowarning.*/, '')))),
    printed: [
      ...printed.slice(0, MAX_PRINTED_LINES).map((line) => clip(line, MAX_PRINTED_LENGTH)),
      ...(unseen > 0 ? [`... and ${plural(unseen, 'more line')}`] : []),
    ],
  };
}
