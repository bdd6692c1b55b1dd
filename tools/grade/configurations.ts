import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { ConfigError, parseConfig } from '../spec/config.ts';
import { type Diagnostic, diagnosticAt } from '../spec/diagnostics.ts';
import { configDiagnostics } from '../spec/hints/config.ts';
import { readSource } from '../spec/sources.ts';
import type { Spec } from '../spec/tree.ts';
import type { Configuration, Limits } from './grade-schema.ts';
import { explore, type Findings } from './search.ts';
import { type Sources, subjectOf } from './subject.ts';
import { configurationOf } from './summary.ts';

export interface ConfigFile {
  path: string;
  text: string;
}

export function readConfigs(paths: string[]): Promise<ConfigFile[]> {
  return Promise.all(paths.map(async (path) => ({ path, text: await readSource(path) })));
}

/** A configuration that TLC cannot use is part of what is graded, and no mistake of the user who asks for a grade. */
async function subjectOrProblems(sources: Sources, spec: Spec, file: ConfigFile, options: ToolOptions) {
  const source = { module: '', ...file };
  try {
    const config = parseConfig(file.text, file.path);
    const problems = configDiagnostics(spec, { ...config, invariants: [], properties: [] }, source);
    return problems.length > 0 ? problems : await subjectOf(sources, source, config, options);
  } catch (error) {
    if (error instanceof ConfigError) return [diagnosticAt(source, error.position, error.reason)];
    if (error instanceof InputError) return [diagnosticAt(source, undefined, error.message)];
    throw error;
  }
}

function unusable(path: string, errors: Diagnostic[]): Configuration {
  const nothing = { finished: false, distinctStates: 0, simulated: false, taken: [], properties: [] };
  return { file: basename(path), verdict: 'error', errors, ...nothing };
}

/** Runs TLC on each configuration. The first is meant to finish, and the others to be too large for that. */
export async function exploreAll(
  sources: Sources,
  spec: Spec,
  files: ConfigFile[],
  limits: Limits,
  options: ToolOptions,
) {
  const configurations: Configuration[] = [];
  const all: Findings[] = [];
  const labelled = { ...limits, configurationMs: Math.min(limits.configurationMs, limits.sideMs) };
  for (const file of files) {
    const subject = await subjectOrProblems(sources, spec, file, options);
    if (Array.isArray(subject)) {
      configurations.push(unusable(file.path, subject));
      continue;
    }
    const findings = await (file === files[0]
      ? explore(subject, limits.states, limits, options)
      : explore(subject, limits.labelledStates, labelled, options));
    all.push(findings);
    configurations.push(configurationOf(findings));
  }
  return { configurations, all };
}
