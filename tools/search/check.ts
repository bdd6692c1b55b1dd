import { existsSync } from 'node:fs';
import { unique, uniqueBy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip, plural, singleSpaced } from '../base/text.ts';
import type { ConfiguredSpec } from '../spec/calls.ts';
import { type Config, emptyConfig, formatConfig } from '../spec/config.ts';
import { readForTlc } from '../spec/hints/config.ts';
import { type Model, modelOf } from '../spec/model.ts';
import { parseSources } from '../spec/sany.ts';
import { type ConfigFile, configBeside, configFile, readConfigFile, sourcesOf } from '../spec/sources.ts';
import { definitionOf, type Sources, type Spec } from '../spec/tree.ts';
import { lacksItsJava } from '../tlc/community.ts';
import { CODE } from '../tlc/messages.ts';
import type { TlcResult } from '../tlc/tlc.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import type { CheckReport } from './check-schema.ts';
import { behaviourIn, namedBehaviourIn } from './counterexample.ts';
import { counting, coverageOf } from './coverage.ts';
import { runtimeDiagnostics } from './hints/runtime.ts';
import { withNotes } from './notes.ts';
import { type SearchLimits, search } from './search.ts';
import { suspectsOf } from './verdict.ts';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_PRINTED_LINES = 50;
const MAX_PRINTED_LENGTH = 500;

export interface CheckRequest extends Partial<SearchLimits> {
  spec: string;
  /** A path, or a configuration as data. The default is the .cfg file of the spec's name. */
  config?: string | Config;
  /** `false` leaves out the counts of steps and the names of a counterexample's actions, which take time. */
  coverage?: boolean;
}

type Findings = Partial<CheckReport> & Pick<CheckReport, 'verdict'>;

/** Parses a spec with SANY and checks it with TLC. A fault of the spec or of its configuration is a verdict. */
export async function check(request: CheckRequest, options: ToolOptions = {}): Promise<CheckReport> {
  const sources = await sourcesOf(request.spec, options);
  const configSource = await configSourceOf(request);
  const tlc = await tlcVersion(options);
  const started = performance.now();
  const { verdict, ...findings } = await findingsOf(sources, configSource, request, options);
  return {
    verdict,
    mode: request.simulate ? 'simulation' : 'search',
    distinctStates: 0,
    generatedStates: 0,
    actions: {},
    checked: [],
    diagnostics: [],
    warnings: [],
    printed: [],
    ...findings,
    tlc,
    ms: Math.round(performance.now() - started),
  };
}

async function configSourceOf({ spec, config }: CheckRequest): Promise<ConfigFile | undefined> {
  if (typeof config === 'object') return configFile('the configuration', formatConfig(config));
  const path = config ?? configBeside(spec);
  return config || existsSync(path) ? readConfigFile(path) : undefined;
}

/** Without a configuration, the customary names still let TLC look for errors and deadlock. */
function customaryConfig(spec: Spec, specPath: string): ConfigFile {
  const defines = (name: string) => definitionOf(spec, name) !== undefined;
  const relation = defines('Init') && defines('Next') ? { init: 'Init', next: 'Next' } : {};
  const config = { ...emptyConfig(), ...(defines('Spec') ? { specification: 'Spec' } : relation) };
  return configFile(configBeside(specPath), formatConfig(config));
}

async function findingsOf(
  sources: Sources,
  givenConfig: ConfigFile | undefined,
  request: CheckRequest,
  options: ToolOptions,
): Promise<Findings> {
  const parsed = await parseSources(sources, options);
  if (!parsed.ok) return { verdict: 'syntax-error', diagnostics: parsed.diagnostics };
  const { spec } = parsed;
  const configSource = givenConfig ?? customaryConfig(spec, request.spec);
  const warnings = [
    ...(givenConfig ? [] : [`${configSource.path} does not exist, so no invariant or property was checked.`]),
    ...sources
      .filter(lacksItsJava)
      .map(
        ({ module }) =>
          `${module} does its work in Java, which is not loaded. Pass the Community Modules' jar with --lib, and a TLC that fits it with --tla2tools.`,
      ),
  ];
  const { config, problems, misfits } = await readForTlc(spec, configSource, options);
  const diagnostics = uniqueBy([...problems, ...misfits.values()], ({ message }) => message);
  if (!config || diagnostics.length > 0) return { verdict: 'error', diagnostics, warnings };
  const findings = await explore({ spec, config }, request, options);
  return { ...findings, warnings: [...warnings, ...(findings.warnings ?? [])] };
}

/** Nothing when there is no behaviour, or none of the usual form. TLC then says what it makes of it. */
function usualModelOf(configured: ConfiguredSpec): Model | undefined {
  try {
    return modelOf(configured);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function explore(configured: ConfiguredSpec, request: CheckRequest, options: ToolOptions): Promise<Findings> {
  const { config } = configured;
  const model = usualModelOf(configured);
  const counted = request.coverage === false ? undefined : model;
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = request;
  const deadline = performance.now() + timeoutMs;
  const edited = withNotes(configured);
  const first = await search(edited, counted ? counting(counted, edited) : config, { ...request, timeoutMs }, options);
  // SANY has accepted the spec, so the fault is in the copies that count.
  if (counted && first.failure?.code === CODE.parsingFailed) {
    return explore(configured, { ...request, coverage: false }, options);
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
    ...{ verdict, limit, violatedKind, violated: isAssert ? 'Assert' : violatedKind && property },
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
