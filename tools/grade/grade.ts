import { basename, dirname, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { loadBinding } from '../conform/binding/binding.ts';
import { MODULE_HEADER } from '../spec/lexical.ts';
import { parseSources } from '../spec/sany.ts';
import { configsOf, sourcesOf } from '../spec/sources.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import { type ConfigFile, exploreAll, readConfigs } from './configurations.ts';
import { scoreConformance } from './conformance.ts';
import { type GradeReport, type Limits, limitsSchema } from './grade-schema.ts';
import { guessConfig } from './guess-config.ts';
import { mutateActions, mutateInvariants } from './mutate.ts';
import type { Sources } from './subject.ts';
import {
  creditMutants,
  gradeActions,
  gradeProperties,
  shareOf,
  unprotectedGuards,
  vacuousImplications,
} from './summary.ts';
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
  limits?: Partial<Limits>;
}

/** Scores a spec and puts it in a tier. No model is involved, and the same files give the same report. */
export async function grade(input: GradeInput, options: ToolOptions = {}): Promise<GradeReport> {
  const limits = limitsSchema.parse(input.limits ?? {});
  const sources = await sourcesOf(input.spec, options);
  const configs = await readConfigs(input.config ? [input.config] : await configsOf(input.spec));
  await checkBinding(input);
  const before = input.before === undefined ? undefined : await earlierVersion(input.before, input, configs, options);
  // The replay goes first, so that a bad binding or trace is refused before the long part.
  const replay = (await parseSources(sources, options)).ok ? await replayOf(input, options) : undefined;
  const report = await gradeSources(sources, configs, limits, options);
  if (replay) {
    const { score, conformance } = scoreConformance(replay);
    report.scores.conformance = score;
    report.conformance = conformance;
    if (replay.verdict === 'bounded') report.timeouts.push('replay of the traces');
  }
  if (before) {
    options.progress?.(`Grading ${input.before}`);
    const { tier, timeouts } = await gradeSources(
      before.sources,
      before.configs,
      { ...limits, tlaProver: false },
      options,
    );
    report.repair = { before: tier, reward: repairReward(tier, report.tier) };
    report.timeouts.push(...timeouts.map((step) => `${step}, before the repair`));
  }
  return report;
}

async function checkBinding({ spec, binding, traces = [] }: GradeInput): Promise<void> {
  if ((binding === undefined) !== (traces.length === 0)) {
    throw new InputError('Conformance needs both a binding and traces: give --binding and --traces together');
  }
  const bound = binding && (await loadBinding(binding)).spec;
  if (bound && resolve(bound) !== resolve(spec))
    throw new InputError(`${binding} is a binding for ${bound}, not for ${spec}`);
}

async function replayOf({ binding, traces = [], config }: GradeInput, options: ToolOptions) {
  if (!binding) return undefined;
  const { conform } = await import('../conform/conform.ts');
  return conform({ binding, traces, config }, options);
}

/** An earlier version is often kept under another name, and without the modules and the .cfg that it shares. */
async function earlierVersion(path: string, { spec, config }: GradeInput, shared: ConfigFile[], options: ToolOptions) {
  const [root, ...rest] = await sourcesOf(path, { ...options, lib: [dirname(spec), ...(options.lib ?? [])] });
  const module = basename(spec, '.tla');
  const sources: Sources = [MODULE_HEADER.exec(root.text)?.[1] === module ? { ...root, module } : root, ...rest];
  const own = config ? [] : await readConfigs(await configsOf(path));
  return { sources, configs: own.length > 0 ? own : shared };
}

async function gradeSources(
  sources: Sources,
  files: ConfigFile[],
  limits: Limits,
  options: ToolOptions,
): Promise<GradeReport> {
  const parsed = await parseSources(sources, options);
  const tlc = await tlcVersion(options);
  if (!parsed.ok) {
    const { score, definitions } = await partialSyntax(sources[0].text);
    return {
      tier: 'bronze',
      reason: 'SANY rejects the spec',
      scores: { syntax: score, runtime: null, conformance: null, invariants: null },
      ...{ diagnostics: parsed.diagnostics, definitions, configurations: [], actions: {}, invariants: {} },
      ...{ unprotectedGuards: [], vacuousImplications: [], timeouts: [], tlc },
    };
  }
  const guessedConfig = files.length === 0 ? guessConfig(parsed.spec) : undefined;
  const configs = guessedConfig ? [{ path: 'the guessed configuration', text: guessedConfig }] : files;
  const { configurations, all } = await exploreAll(sources, parsed.spec, configs, limits, options);

  const verdicts = gradeProperties(all);
  const bench = { limits, options, timeouts: all.flatMap(({ timeouts }) => timeouts) };
  const mutation = await mutateActions(all, verdicts, bench);
  const tlaProver = limits.tlaProver && all[0] ? await mutateInvariants(all[0], verdicts, bench) : undefined;
  const mutants = mutation?.mutants ?? [];
  const actions = gradeActions(all, mutants);
  const invariants = creditMutants(verdicts, mutants);
  const { tier, reason } = tierOf({ configurations, invariants, mutation });
  const properties = Object.values(invariants);
  return {
    tier,
    reason,
    scores: {
      syntax: 1,
      runtime: shareOf(Object.values(actions), ({ taken, error }) => taken && !error) ?? 0,
      conformance: null,
      invariants: properties.some(({ holds }) => holds !== null) ? shareOf(properties, ({ holds }) => !!holds) : null,
    },
    diagnostics: configurations.flatMap(({ errors }) => errors),
    ...{ guessedConfig, configurations, actions, invariants, mutation },
    unprotectedGuards: unprotectedGuards(mutants),
    vacuousImplications: vacuousImplications(all, invariants),
    tlaProver: tlaProver && { ...tlaProver, diamond: tlaProver.diamond && tier !== 'silver' },
    timeouts: bench.timeouts,
    tlc,
  };
}
