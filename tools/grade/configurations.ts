import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { type Diagnostic, diagnosticAt } from '../spec/diagnostics.ts';
import { readForTlc } from '../spec/hints/config.ts';
import { formulaOf, modelOf } from '../spec/model.ts';
import type { ConfigFile } from '../spec/sources.ts';
import type { Spec } from '../spec/tree.ts';
import { Findings, type Subject } from './findings.ts';
import type { Configuration, Limits } from './grade-schema.ts';

/** A configuration that TLC cannot use is part of what is graded, and no mistake of the user who asks for a grade. */
async function subjectOrProblems(spec: Spec, file: ConfigFile, options: ToolOptions): Promise<Subject | Diagnostic[]> {
  const { config, problems, misfits } = await readForTlc(spec, file, options);
  if (!config) return problems;
  try {
    const model = modelOf({ spec, config });
    // A simulation and the mutants need both.
    formulaOf(model, 'init');
    formulaOf(model, 'next');
    return { file: basename(file.path), model, misfits };
  } catch (error) {
    if (error instanceof InputError) return [diagnosticAt(file, undefined, error.message)];
    throw error;
  }
}

function unusable(path: string, errors: Diagnostic[]): Configuration {
  const nothing = { finished: false, distinctStates: 0, simulated: false, taken: [], properties: [] };
  return { file: basename(path), verdict: 'error', errors, ...nothing };
}

function configurationOf(findings: Findings): Configuration {
  const { file, model, misfits, finished, distinctStates, simulated, fatal, deadlock, failures } = findings;
  const { config, actions } = model;
  const { constants, overrides } = config;
  const propertyErrors = [...failures.values()].flatMap(({ error }) => error ?? []);
  const errors = [...(fatal ? [fatal] : []), ...findings.actionErrors.values(), ...propertyErrors];
  const verdicts = { error: errors.length > 0, violation: failures.size > 0, deadlock, bounded: !finished, ok: true };
  return {
    ...{ file, finished, distinctStates, simulated, errors },
    deadlock: deadlock?.counterexample,
    verdict: (['error', 'violation', 'deadlock', 'bounded'] as const).find((verdict) => verdicts[verdict]) ?? 'ok',
    taken: actions.map(({ name }) => name).filter((name) => findings.taken.has(name)),
    properties: [...config.invariants, ...config.properties, ...misfits],
    model: {
      ...{ init: model.init, next: model.next, constants, overrides },
      constraints: [...config.constraints, ...config.actionConstraints],
    },
  };
}

/** Runs TLC on each configuration. The first is meant to finish, and the others to be too large for that. */
export async function exploreAll(spec: Spec, files: ConfigFile[], limits: Limits, options: ToolOptions) {
  const configurations: Configuration[] = [];
  const all: Findings[] = [];
  const labelled = { ...limits, configurationMs: Math.min(limits.configurationMs, limits.sideMs) };
  for (const file of files) {
    const subject = await subjectOrProblems(spec, file, options);
    if (Array.isArray(subject)) {
      configurations.push(unusable(file.path, subject));
      continue;
    }
    const findings = await (file === files[0]
      ? new Findings(subject, limits, options).explore(limits.states)
      : new Findings(subject, labelled, options).explore(limits.labelledStates));
    all.push(findings);
    configurations.push(configurationOf(findings));
  }
  return { configurations, all };
}
