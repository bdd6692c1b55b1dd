import { didYouMean } from '../../base/text.ts';
import type { Config } from '../config.ts';
import { type Diagnostic, diagnosticAt } from '../diagnostics.ts';
import { positionAt, withoutComments } from '../lexical.ts';
import { type Declaration, definitionOf, isWritten, LEVEL, type Source, type Spec } from '../tree.ts';
import { plusCalHint } from './pluscal.ts';

/** What TLC would refuse in a configuration. It stops at the first such fault, and names no line. */
export function configDiagnostics(spec: Spec, config: Config, source: Source): Diagnostic[] {
  const plusCal = plusCalHint(spec.source);
  const unknown = unknownNames(spec, config, source);
  if (plusCal && (unknown.length > 0 || !hasBehaviour(config))) return [plusCal];
  return [...missingConstants(spec, config, source), ...unknown, ...missingBehaviour(spec, config, source)];
}

const hasBehaviour = (config: Config) => Boolean(config.specification ?? (config.init && config.next));

function missingBehaviour(spec: Spec, config: Config, source: Source): Diagnostic[] {
  // A module without variables, or with assumptions to evaluate, can be checked without a behaviour.
  if (hasBehaviour(config) || spec.variables.length === 0 || spec.assumptions.length > 0) return [];
  const hint = 'Add SPECIFICATION Spec, or INIT Init and NEXT Next, with the names that your module defines.';
  return [diagnosticAt(source, undefined, 'The configuration names no behaviour to check.', hint)];
}

function missingConstants(spec: Spec, config: Config, source: Source): Diagnostic[] {
  const given = Object.keys({ ...config.constants, ...config.overrides }).map((name) => name.replace(/\(.*/, ''));
  return spec.constants
    .filter(({ name }) => !given.includes(name))
    .map((constant) =>
      diagnosticAt(
        constant.range.source,
        constant.range,
        `The constant ${constant.name} has no value in the configuration.`,
        `Add a line to ${source.path}: ${assignmentOf(constant)}`,
      ),
    );
}

function assignmentOf({ name, arity }: Declaration): string {
  if (arity > 0) return `CONSTANT ${name} <- SomeOperator, with an operator that the module defines.`;
  return `CONSTANT ${name} = 3 for a number, ${name} = {a, b} for a set, or ${name} = ${name} for a value unlike any other.`;
}

function unknownNames(spec: Spec, config: Config, source: Source): Diagnostic[] {
  const { specification, init, next, invariants, properties, constraints, actionConstraints, view, symmetry } = config;
  const used = [
    specification,
    init,
    next,
    view,
    symmetry,
    ...invariants,
    ...properties,
    ...constraints,
    ...actionConstraints,
  ];
  const defined = spec.definitions.filter(isWritten).map(({ name }) => name);
  const code = withoutComments(source.text);
  const replacements = Object.values(config.overrides).filter((name) => /^\w+$/.test(name));
  const constants = spec.constants.map(({ name }) => name);
  const undefinedReplacements = replacements.filter((name) => !definitionOf(spec, name) && !constants.includes(name));
  return [...used, ...undefinedReplacements].flatMap((name) => {
    if (name === undefined || name in config.overrides || name in config.constants) return [];
    const position = positionAt(source, Math.max(0, code.search(new RegExp(`\\b${name}\\b`))));
    const report = (message: string, hint?: string) => [diagnosticAt(source, position, message, hint)];
    const definition = definitionOf(spec, name);
    if (!definition) {
      if (spec.variables.some((variable) => variable.name === name)) return [];
      return report(
        `${spec.name} does not define ${name}.`,
        didYouMean(name, defined).trim() || `Define ${name}, or take it out.`,
      );
    }
    if (definition.params.length > 0) {
      return report(`${name} takes arguments.`, 'Name a definition without parameters, which quantifies over them.');
    }
    if (invariants.includes(name) && definition.level > LEVEL.state) {
      const hint = definition.level === LEVEL.action ? `Define P == [][${name}]_vars and list P` : 'List it';
      return report(`${name} is not a state predicate, so it cannot be an invariant.`, `${hint} under PROPERTY.`);
    }
    return [];
  });
}
