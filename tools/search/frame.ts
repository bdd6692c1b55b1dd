import { existsSync } from 'node:fs';
import { advice } from '../base/advice.ts';
import { uniqueBy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import type { ConfiguredSpec } from '../spec/calls.ts';
import { type Config, emptyConfig, formatConfig } from '../spec/config.ts';
import { readForTlc } from '../spec/hints/config.ts';
import { type Model, modelOf } from '../spec/model.ts';
import { parseSources } from '../spec/sany.ts';
import { type ConfigFile, configBeside, configFile, readConfigFile, sourcesOf } from '../spec/sources.ts';
import { definitionOf, type Sources, type Spec } from '../spec/tree.ts';
import { lacksItsJava } from '../tlc/community.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import type { CheckReport } from './check-schema.ts';

export interface SpecRequest {
  spec: string;
  /** A path, or a configuration as data. The default is the .cfg file of the spec's name. */
  config?: string | Config;
}

/** What one way of searching has to say. */
export type Sighting = Partial<CheckReport> & Pick<CheckReport, 'verdict'>;
type Look = (configured: ConfiguredSpec) => Promise<Sighting>;

/** What `check` and `hunt` share: a spec and a configuration are read, and `look` gets them unless they have a fault. */
export async function reportOn(
  request: SpecRequest,
  mode: CheckReport['mode'],
  options: ToolOptions,
  look: Look,
): Promise<CheckReport> {
  const sources = await sourcesOf(request.spec, options);
  const configSource = await configSourceOf(request);
  return reportOf(mode, options, () => sightingOf(sources, configSource, request.spec, options, look));
}

export async function reportOf(
  mode: CheckReport['mode'],
  options: ToolOptions,
  look: () => Promise<Sighting>,
): Promise<CheckReport> {
  const tlc = await tlcVersion(options);
  const started = performance.now();
  const { verdict, ...sighting } = await look();
  return {
    verdict,
    mode,
    distinctStates: 0,
    generatedStates: 0,
    actions: {},
    checked: [],
    diagnostics: [],
    warnings: [],
    printed: [],
    ...sighting,
    tlc,
    ms: Math.round(performance.now() - started),
  };
}

async function configSourceOf({ spec, config }: SpecRequest): Promise<ConfigFile | undefined> {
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

async function sightingOf(
  sources: Sources,
  givenConfig: ConfigFile | undefined,
  specPath: string,
  options: ToolOptions,
  look: Look,
): Promise<Sighting> {
  const parsed = await parseSources(sources, options);
  if (!parsed.ok) return { verdict: 'syntax-error', diagnostics: parsed.diagnostics };
  const { spec } = parsed;
  const configSource = givenConfig ?? customaryConfig(spec, specPath);
  const warnings = [
    ...(givenConfig ? [] : [`${configSource.path} does not exist, so no invariant or property was checked.`]),
    ...sources
      .filter(lacksItsJava)
      .map(({ module }) => `${module} does its work in Java, which is not loaded. ${advice('communityJar')}`),
  ];
  const { config, problems, misfits } = await readForTlc(spec, configSource, options);
  const diagnostics = uniqueBy([...problems, ...misfits.values()], ({ message }) => message);
  if (!config || diagnostics.length > 0) return { verdict: 'error', diagnostics, warnings };
  const sighting = await look({ spec, config });
  return { ...sighting, warnings: [...warnings, ...(sighting.warnings ?? [])] };
}

/** Nothing when there is no behaviour, or none of the usual form. TLC then says what it makes of it. */
export function usualModelOf(configured: ConfiguredSpec): Model | undefined {
  try {
    return modelOf(configured);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
