import type { ToolOptions } from '../../base/options.ts';
import { didYouMean } from '../../base/text.ts';
import { toolchainOf } from '../../tlc/toolchain.ts';
import { type Config, ConfigError, parseConfig } from '../config.ts';
import { type Diagnostic, diagnosticAt } from '../diagnostic-schema.ts';
import { offsetOfWord, withoutComments } from '../lexical.ts';
import { type Declaration, definitionOf, isWritten, LEVEL, type Source, type Spec } from '../tree.ts';
import { belowEndHint } from './module-end.ts';
import { plusCalHint } from './pluscal.ts';

export interface ConfigReading {
  /** Absent when there are problems. It lacks the misfits. */
  config?: Config;
  problems: Diagnostic[];
  /** What is listed as a property and cannot be one, such as an undefined name. */
  misfits: Map<string, Diagnostic>;
}

/** Finds all that TLC would refuse in a configuration. TLC itself stops at the first such fault, and names no line. */
export async function readForTlc(spec: Spec, source: Source, options: ToolOptions): Promise<ConfigReading> {
  const misfits = new Map<string, Diagnostic>();
  try {
    const listed = parseConfig(source.text, source.path, (await toolchainOf(options)).keywords);
    // An ALIAS would replace the states of a counterexample with a display of them.
    const config: Config = { ...listed, alias: undefined, invariants: [], properties: [] };
    const problems = configDiagnostics(spec, config, source);
    for (const section of ['invariants', 'properties'] as const) {
      for (const name of new Set(listed[section])) {
        const [misfit] = unknownNames(spec, config, source, [name], section === 'invariants');
        if (misfit) misfits.set(name, plusCalHint(spec.source) ?? misfit);
        else config[section].push(name);
      }
    }
    return { config: problems.length > 0 ? undefined : config, problems, misfits };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { problems: [diagnosticAt(source, error.position, error.reason)], misfits };
  }
}

function configDiagnostics(spec: Spec, config: Config, source: Source): Diagnostic[] {
  const plusCal = plusCalHint(spec.source);
  const unknown = unknownNames(spec, config, source, namesOfModel(spec, config));
  if (plusCal && (unknown.length > 0 || !hasBehaviour(config))) return [plusCal];
  return [
    ...missingConstants(spec, config, source),
    ...unknown,
    ...missingBehaviour(spec, config, source),
    ...missingSteps(spec, config, source),
    ...negativeNumbers(source),
  ];
}

const hasBehaviour = (config: Config) => Boolean(config.specification ?? (config.init && config.next));

function missingBehaviour(spec: Spec, config: Config, source: Source): Diagnostic[] {
  // A module without variables, or with assumptions to evaluate, can be checked without a behaviour.
  if (hasBehaviour(config) || spec.variables.length === 0 || spec.assumptions.length > 0) return [];
  const hint = 'Add SPECIFICATION Spec, or INIT Init and NEXT Next, with the names that your module defines.';
  return [diagnosticAt(source, undefined, 'The configuration names no behaviour to check.', hint)];
}

/** A simulation would call this a deadlock. */
function missingSteps(spec: Spec, { specification, overrides }: Config, source: Source): Diagnostic[] {
  const definition = specification && definitionOf(spec, specification);
  if (!definition || spec.variables.length === 0) return [];
  const all = [definition, ...Object.values(overrides).flatMap((name) => definitionOf(spec, name) ?? [])];
  if (all.some(({ level }) => level > LEVEL.action)) return [];
  const hint = 'Name a definition of the form Init /\\ [][Next]_vars, or write INIT Init and NEXT Next.';
  const at = offsetOfWord(withoutComments(source.text), 'SPECIFICATION');
  return [diagnosticAt(source, at, `SPECIFICATION ${specification} has no next-state relation.`, hint)];
}

function negativeNumbers(source: Source): Diagnostic[] {
  return [...withoutComments(source.text).matchAll(/(?<!<)-\d+/g)].map(({ 0: number, index }) =>
    diagnosticAt(
      source,
      index,
      `TLC takes no negative number, such as ${number}, in a configuration.`,
      `Define the value in the spec, as in Value == ${number}, and write Name <- Value here.`,
    ),
  );
}

function missingConstants(spec: Spec, config: Config, source: Source): Diagnostic[] {
  const given = Object.keys({ ...config.constants, ...config.overrides }).map((name) => name.replace(/\(.*/, ''));
  const missing = spec.constants.filter(({ name }) => !given.includes(name));
  return missing.map((constant) => {
    const { name, range } = constant;
    const hint = `Add a line to ${source.path}: ${assignmentOf(constant)}`;
    return diagnosticAt(range.source, range, `The constant ${name} has no value in the configuration.`, hint);
  });
}

function assignmentOf({ name, arity }: Declaration): string {
  if (arity > 0) return `CONSTANT ${name} <- SomeOperator, with an operator that the module defines.`;
  return `CONSTANT ${name} = 3 for a number, ${name} = {a, b} for a set, or ${name} = ${name} for a value unlike any other.`;
}

/** The definitions that a configuration names, other than its properties. */
function namesOfModel(spec: Spec, config: Config): string[] {
  const { specification, init, next, constraints, actionConstraints, view, symmetry, postcondition } = config;
  const isKnown = (name: string) => definitionOf(spec, name) ?? spec.constants.some((each) => each.name === name);
  const replacements = Object.values(config.overrides).filter((name) => /^\w+$/.test(name) && !isKnown(name));
  const single = [specification, init, next, view, symmetry, postcondition].flatMap((name) => name ?? []);
  return [...single, ...constraints, ...actionConstraints, ...replacements];
}

function unknownNames(spec: Spec, config: Config, source: Source, names: string[], ofState = false): Diagnostic[] {
  const defined = spec.definitions.filter(isWritten).map(({ name }) => name);
  const code = withoutComments(source.text);
  return names.flatMap((name) => {
    if (name in config.overrides || name in config.constants) return [];
    const report = (message: string, hint?: string) => [diagnosticAt(source, offsetOfWord(code, name), message, hint)];
    const definition = definitionOf(spec, name);
    if (!definition) {
      if (spec.variables.some((variable) => variable.name === name)) return [];
      const hint =
        belowEndHint(spec.source, name) || didYouMean(name, defined).trim() || `Define ${name}, or take it out.`;
      return report(`${spec.name} does not define ${name}.`, hint);
    }
    if (definition.params.length > 0) {
      return report(`${name} takes arguments.`, 'Name a definition without parameters, which quantifies over them.');
    }
    if (ofState && definition.level > LEVEL.state) {
      const hint = definition.level === LEVEL.action ? `Define P == [][${name}]_vars and list P` : 'List it';
      return report(`${name} is not a state predicate, so it cannot be an invariant.`, `${hint} under PROPERTY.`);
    }
    return [];
  });
}
