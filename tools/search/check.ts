import { existsSync } from 'node:fs';
import { unique } from '../base/collections.ts';
import { EnvironmentError, InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip, plural, singleSpaced } from '../base/text.ts';
import { type Config, ConfigError, emptyConfig, formatConfig, parseConfig } from '../spec/config.ts';
import { diagnosticAt } from '../spec/diagnostics.ts';
import { configDiagnostics } from '../spec/hints/config.ts';
import { actionsOfModel, modelOf } from '../spec/model.ts';
import { parseSources } from '../spec/sany.ts';
import { configBeside, filesOf, readSource, sourcesOf } from '../spec/sources.ts';
import { definitionOf, type Source, type Spec } from '../spec/tree.ts';
import { lacksItsJava } from '../tlc/community.ts';
import { CODE, isFailure } from '../tlc/messages.ts';
import type { TlcResult } from '../tlc/tlc.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import type { CheckReport } from './check-schema.ts';
import { behaviourIn, withActions } from './counterexample.ts';
import { counting, coverageOf, type Subject } from './coverage.ts';
import { runtimeDiagnostics } from './hints/runtime.ts';
import { type SearchLimits, search } from './search.ts';
import { livenessProperties, verdictOf } from './verdict.ts';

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

async function configSourceOf({ spec, config }: CheckRequest): Promise<Source | undefined> {
  if (typeof config === 'object') return { module: '', path: 'the configuration', text: formatConfig(config) };
  const path = config ?? configBeside(spec);
  return config || existsSync(path) ? { module: '', path, text: await readSource(path) } : undefined;
}

/** Without a configuration, the customary names still let TLC look for errors and deadlock. */
function customaryConfig(spec: Spec, specPath: string): Source {
  const defines = (name: string) => definitionOf(spec, name) !== undefined;
  const relation = defines('Init') && defines('Next') ? { init: 'Init', next: 'Next' } : {};
  const config = { ...emptyConfig(), ...(defines('Spec') ? { specification: 'Spec' } : relation) };
  return { module: '', path: configBeside(specPath), text: formatConfig(config) };
}

async function findingsOf(
  sources: [Source, ...Source[]],
  givenConfig: Source | undefined,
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
  try {
    // An ALIAS would replace the states of a counterexample with a display of them.
    const config = { ...parseConfig(configSource.text), alias: undefined };
    const diagnostics = configDiagnostics(spec, config, configSource);
    if (diagnostics.length > 0) return { verdict: 'error', diagnostics, warnings };
    const findings = await explore(sources, spec, config, request, options);
    return { ...findings, warnings: [...warnings, ...(findings.warnings ?? [])] };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { verdict: 'error', diagnostics: [diagnosticAt(configSource, error.position, error.reason)], warnings };
  }
}

/** Nothing when there is no behaviour, or none of the usual form. TLC then says what it makes of it. */
function subjectOf(sources: [Source, ...Source[]], spec: Spec, config: Config): Subject | undefined {
  try {
    const model = modelOf(spec, config);
    return { sources, spec, config, model, actions: actionsOfModel(spec, config, model) };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function explore(
  sources: [Source, ...Source[]],
  spec: Spec,
  config: Config,
  request: CheckRequest,
  options: ToolOptions,
): Promise<Findings> {
  const subject = subjectOf(sources, spec, config);
  const limits = { ...request, timeoutMs: request.timeoutMs ?? DEFAULT_TIMEOUT_MS };
  const deadline = performance.now() + limits.timeoutMs;
  const runPlain = (plain: Config, timeoutMs = deadline - performance.now()) =>
    search({ files: filesOf(sources), spec, config: plain }, { ...limits, timeoutMs }, options);

  const counted = subject && request.coverage !== false ? await searchCounting(subject, limits, options) : undefined;
  let result = counted ?? (await runPlain(config, limits.timeoutMs));
  if (result.messages.length === 0 && result.status === 'exited') {
    throw new EnvironmentError(`TLC did not start:\n${clip(result.parserOutput, 2000)}`);
  }
  const counts = countsOf(result);
  const verdict = verdictOf(result, spec, config, Boolean(request.simulate));

  // TLC does not say which of several liveness properties failed, so each is tried alone.
  for (const name of verdict.violatedKind === 'liveness' && !verdict.violated ? livenessProperties(spec, config) : []) {
    const alone = await runPlain({ ...config, invariants: [], properties: [name] });
    if (!alone.messages.some(({ code }) => code === CODE.livenessViolated)) continue;
    [result, verdict.violated] = [alone, name];
    break;
  }

  const { counterexample, loop } = behaviourIn(result.messages);
  const explained = verdict.verdict === 'error' || verdict.violatedKind === 'assertion';
  return {
    ...verdict,
    ...counts,
    counterexample:
      counterexample && counted && subject ? await withActions(counterexample, subject, options) : counterexample,
    loop,
    actions: counted && subject ? coverageOf(subject.actions, counted.counts) : {},
    checked: [...config.invariants, ...config.properties],
    diagnostics: explained ? runtimeDiagnostics(result, { spec, config, ...subject }) : [],
  };
}

/** Nothing when the marks make the spec illegal, as they can where a proof points into an action by position. */
async function searchCounting(
  subject: Subject,
  limits: SearchLimits,
  options: ToolOptions,
): Promise<TlcResult | undefined> {
  const { marked, config } = counting(subject);
  const result = await search({ files: marked.files(), spec: subject.spec, config }, limits, options);
  if (result.messages.find(isFailure)?.code === CODE.parsingFailed) return undefined;
  return {
    ...result,
    messages: result.messages.map((message) => ({ ...message, text: marked.relocate(message.text) })),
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
