import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { type Diagnostic, diagnosticAt } from '../spec/diagnostic-schema.ts';
import { readForTlc } from '../spec/hints/config.ts';
import { formulaOf, modelOf } from '../spec/model.ts';
import type { ConfigFile } from '../spec/sources.ts';
import type { Spec } from '../spec/tree.ts';
import { Exploration } from './exploration.ts';
import type { Configuration, GradeLimits } from './grade-schema.ts';

/** A configuration that TLC cannot use is part of what is graded, and no mistake of the user who asks for a grade. */
async function explorationOf(spec: Spec, file: ConfigFile, limits: GradeLimits, options: ToolOptions) {
  const { config, problems, misfits } = await readForTlc(spec, file, options);
  if (!config) return problems;
  try {
    const model = modelOf({ spec, config });
    // A simulation and the mutants need both.
    formulaOf(model, 'init');
    formulaOf(model, 'next');
    return new Exploration(basename(file.path), model, misfits, limits, options);
  } catch (error) {
    if (error instanceof InputError) return [diagnosticAt(file, undefined, error.message)];
    throw error;
  }
}

function unusable(path: string, errors: Diagnostic[]): Configuration {
  const nothing = { finished: false, distinctStates: 0, simulated: false, taken: [], properties: [] };
  return { file: basename(path), verdict: 'error', errors, ...nothing };
}

function configurationOf(exploration: Exploration): Configuration {
  const { file, model, misfits, finished, distinctStates, simulated, hunt, fatal, deadlock, failures } = exploration;
  const { config, actions, init, next } = model;
  const { constants, overrides } = config;
  const propertyErrors = [...failures.values()].flatMap(({ error }) => error ?? []);
  const errors = [
    ...(fatal ? [fatal] : []),
    ...exploration.actionErrors.values(),
    ...propertyErrors,
    ...(hunt?.errors ?? []),
  ];
  const verdicts = { error: errors.length > 0, violation: failures.size > 0, deadlock, bounded: !finished, ok: true };
  return {
    file,
    finished,
    distinctStates,
    simulated,
    hunt,
    errors,
    deadlock: deadlock?.counterexample,
    verdict: (['error', 'violation', 'deadlock', 'bounded'] as const).find((verdict) => verdicts[verdict]) ?? 'ok',
    taken: actions.map(({ name }) => name).filter((name) => exploration.taken.has(name)),
    properties: [...config.invariants, ...config.properties, ...misfits.keys()],
    model: { init, next, constants, overrides, constraints: [...config.constraints, ...config.actionConstraints] },
  };
}

/** Runs TLC on each configuration. The first is meant to finish, and the others to be too large for that. */
export async function exploreAll(spec: Spec, files: ConfigFile[], limits: GradeLimits, options: ToolOptions) {
  const configurations: Configuration[] = [];
  const all: Exploration[] = [];
  const configurationMs = Math.min(limits.configurationMs, limits.sideMs);
  const labelled = { ...limits, states: limits.labelledStates, configurationMs };
  for (const file of files) {
    const exploration = await explorationOf(spec, file, file === files[0] ? limits : labelled, options);
    if (Array.isArray(exploration)) configurations.push(unusable(file.path, exploration));
    else {
      all.push(await exploration.explore());
      configurations.push(configurationOf(exploration));
    }
  }
  return { configurations, all };
}
