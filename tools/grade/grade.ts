import { basename, dirname, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { type Binding, loadBinding } from '../conform/binding/binding.ts';
import { settingOf } from '../conform/binding/setting.ts';
import { MODULE_HEADER } from '../spec/lexical.ts';
import type { Model } from '../spec/model.ts';
import { type ParseResult, parseSources, parseSpec } from '../spec/sany.ts';
import { type ConfigFile, configFile, configsOf, readConfigFile, sourcesOf } from '../spec/sources.ts';
import type { Sources, Spec } from '../spec/tree.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import { exploreAll } from './configurations.ts';
import { withConformance } from './conformance.ts';
import { type GradeLimits, type GradeReport, limitsSchema } from './grade-schema.ts';
import { guessConfig } from './guess-config.ts';
import { mutateActions, mutateInvariants } from './mutate.ts';
import { gradeActions, gradeProperties, shareOf, unprotectedGuards, vacuousImplications } from './summary.ts';
import { partialSyntax } from './syntax-score.ts';
import { repairReward, tierOf } from './tier.ts';

export interface GradeInput {
  spec: string;
  /** The one configuration to use. The default is Name.cfg and every Name.<label>.cfg beside the spec. */
  config?: string;
  binding?: string;
  traces?: string[];
  /** An earlier version of the spec, for TLA-Prover's repair reward. */
  before?: string;
  limits?: Partial<GradeLimits>;
}

export interface Graded {
  report: GradeReport;
  /** That of the first configuration that TLC could use. */
  model?: Model;
}

/** Scores a spec and puts it in a tier. No model is involved, and the same files give the same report. */
export async function grade(input: GradeInput, options: ToolOptions = {}): Promise<GradeReport> {
  const limits = limitsSchema.parse(input.limits ?? {});
  const parsed = await parseSpec(input.spec, options);
  const configs = input.config ? [await readConfigFile(input.config)] : await configFilesOf(input.spec);
  const binding = await bindingOf(input);
  const before = input.before === undefined ? undefined : await earlierVersion(input.before, input, configs, options);
  // The replay goes first, so that a bad binding or trace is refused before the long part.
  const replay = parsed.ok && binding ? await replayOf(binding, parsed.spec, input, options) : undefined;
  const report = withConformance((await gradeParsed(parsed, configs, limits, options)).report, replay);
  if (replay?.verdict === 'bounded') report.timeouts.push('replay of the traces');
  if (before) {
    options.progress?.(`Grading ${input.before}`);
    const earlier = await gradeParsed(before.parsed, before.configs, { ...limits, tlaProver: false }, options);
    const { tier, timeouts } = earlier.report;
    report.repair = { before: tier, reward: repairReward(tier, report.tier) };
    report.timeouts.push(...timeouts.map((step) => `${step}, before the repair`));
  }
  return report;
}

export const configFilesOf = async (specPath: string) => Promise.all((await configsOf(specPath)).map(readConfigFile));

async function bindingOf({ spec, binding: path, traces = [] }: GradeInput): Promise<Binding | undefined> {
  if ((path === undefined) !== (traces.length === 0)) {
    throw new InputError('Conformance needs both a binding and traces: give --binding and --traces together');
  }
  const binding = path === undefined ? undefined : await loadBinding(path);
  if (!binding || resolve(binding.spec) === resolve(spec)) return binding;
  throw new InputError(`${path} is a binding for ${binding.spec}, not for ${spec}`);
}

async function replayOf(binding: Binding, spec: Spec, { traces = [], config }: GradeInput, options: ToolOptions) {
  const { conformTo } = await import('../conform/conform.ts');
  return conformTo(await settingOf(binding, spec, config), { traces }, options);
}

/** An earlier version is often kept under another name, and without the modules and the .cfg that it shares. */
async function earlierVersion(path: string, { spec, config }: GradeInput, shared: ConfigFile[], options: ToolOptions) {
  const [root, ...rest] = await sourcesOf(path, { ...options, lib: [dirname(spec), ...(options.lib ?? [])] });
  const module = basename(spec, '.tla');
  const sources: Sources = [MODULE_HEADER.exec(root.text)?.[1] === module ? { ...root, module } : root, ...rest];
  const own = config ? [] : await configFilesOf(path);
  return { parsed: await parseSources(sources, options), configs: own.length > 0 ? own : shared };
}

/** As `grade`, for a spec that SANY has read, and without traces. */
export async function gradeParsed(
  parsed: ParseResult,
  files: ConfigFile[],
  limits: GradeLimits,
  options: ToolOptions,
): Promise<Graded> {
  const tlc = await tlcVersion(options);
  if (!parsed.ok) {
    const { score, definitions } = await partialSyntax(parsed.sources[0].text);
    const report: GradeReport = {
      tier: 'bronze',
      reason: 'SANY rejects the spec',
      scores: { syntax: score, runtime: null, conformance: null, invariants: null },
      diagnostics: parsed.diagnostics,
      definitions,
      configurations: [],
      actions: {},
      invariants: {},
      unprotectedGuards: [],
      vacuousImplications: [],
      timeouts: [],
      tlc,
    };
    return { report };
  }
  const guessedConfig = files.length === 0 ? guessConfig(parsed.spec) : undefined;
  const configs = guessedConfig ? [configFile('the guessed configuration', guessedConfig)] : files;
  const { configurations, all } = await exploreAll(parsed.spec, configs, limits, options);

  const invariants = gradeProperties(all);
  const bench = { limits, options, timeouts: all.flatMap(({ timeouts }) => timeouts) };
  const mutation = await mutateActions(all, invariants, bench);
  const tlaProver = limits.tlaProver && all[0] ? await mutateInvariants(all[0], invariants, bench) : undefined;
  const mutants = mutation?.mutants ?? [];
  const actions = gradeActions(all, mutants);
  const { tier, reason } = tierOf({ configurations, invariants, mutation });
  const properties = Object.values(invariants);
  const report: GradeReport = {
    tier,
    reason,
    scores: {
      syntax: 1,
      runtime: shareOf(Object.values(actions), ({ taken, error }) => taken && !error) ?? 0,
      conformance: null,
      invariants: properties.some(({ holds }) => holds !== null) ? shareOf(properties, ({ holds }) => !!holds) : null,
    },
    diagnostics: configurations.flatMap(({ errors }) => errors),
    guessedConfig,
    configurations,
    actions,
    invariants,
    mutation,
    unprotectedGuards: unprotectedGuards(mutants),
    vacuousImplications: vacuousImplications(all, invariants),
    tlaProver: tlaProver && { ...tlaProver, diamond: tlaProver.diamond && tier !== 'silver' },
    timeouts: bench.timeouts,
    tlc,
  };
  return { report, model: all[0]?.model };
}
