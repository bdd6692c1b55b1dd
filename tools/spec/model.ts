import { InputError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';
import { type Action, actionsOf } from './actions.ts';
import type { Config } from './config.ts';
import {
  builtinOf,
  calleeOf,
  conjunctsOf,
  type Definition,
  definitionOf,
  type Expression,
  LEVEL,
  type Spec,
  textOf,
} from './tree.ts';

/** The behaviours that a configuration asks TLC to check. */
export interface Model {
  /** The name of the initial predicate, or its text where it has no name. */
  init: string;
  /** The name of the next-state relation, or its text where it has no name. */
  next: string;
  /** The text of each fairness condition. */
  fairness: string[];
  initParts: Expression[];
  /** The definition's body under INIT and NEXT; the `A` of `[][A]_v` under SPECIFICATION. */
  nextExpression: Expression;
  /** The `v` of `[][A]_v`. */
  subscript?: Expression;
}

export type PropertyKind = 'invariant' | 'action' | 'liveness';

/** The definition that TLC uses for a name in a configuration, after `Name <- Other`. */
export function configuredDefinition(spec: Spec, config: Config, name: string): Definition {
  const used = config.overrides[name] ?? name;
  const definition = definitionOf(spec, used) ?? definitionOf(spec, name);
  if (definition) return definition;
  const names = spec.definitions.map((other) => other.name);
  throw new InputError(
    `The configuration names ${name}, which ${spec.name} does not define.${didYouMean(name, names)}`,
  );
}

/** Throws an InputError when the configuration names no behaviour, or one that TLC cannot check. */
export function modelOf(spec: Spec, config: Config): Model {
  if (config.specification)
    return modelOfFormula(configuredDefinition(spec, config, config.specification), spec, config);
  if (!config.init || !config.next) throw new InputError('The configuration needs SPECIFICATION, or INIT and NEXT.');
  const init = configuredDefinition(spec, config, config.init);
  const next = configuredDefinition(spec, config, config.next);
  return { init: init.name, next: next.name, fairness: [], initParts: [init.body], nextExpression: next.body };
}

function modelOfFormula(formula: Definition, spec: Spec, config: Config): Model {
  const parts = temporalPartsOf(formula.body, (callee) => definitionOf(spec, config.overrides[callee.name] ?? ''));
  const initParts = parts.filter((part) => part.level <= LEVEL.state);
  const [step, ...otherSteps] = parts.flatMap((part) => boxedActionOf(part) ?? []);
  if (!step || otherSteps.length > 0 || initParts.length === 0) {
    throw new InputError(`${formula.name} must have the form Init /\\ [][Next]_vars, with any fairness after that.`);
  }
  const nameOf = (part: Expression) => {
    const text = textOf(part);
    return config.overrides[text] ?? text;
  };
  return {
    init: initParts
      .map((part) => (initParts.length > 1 && !calleeOf(part) ? `(${nameOf(part)})` : nameOf(part)))
      .join(' /\\ '),
    next: nameOf(step.action),
    fairness: parts.filter((part) => part.level > LEVEL.state && !boxedActionOf(part)).map(textOf),
    initParts,
    nextExpression: step.action,
    subscript: step.subscript,
  };
}

/** The actions of a model, also where its next-state relation has no name, as in `[][A \/ B]_vars`. */
export function actionsOfModel(spec: Spec, config: Config, model: Model): Action[] {
  const { next, nextExpression: body } = model;
  const named = definitionOf(spec, next);
  if (named && (named.body === body || calleeOf(body) === named || config.overrides[textOf(body)] === next)) {
    return actionsOf(spec, next, config.overrides);
  }
  const { range, level } = body;
  const unnamed: Definition = { kind: 'definition', name: 'Next', params: [], body, recursive: false, range, level };
  return actionsOf({ ...spec, definitions: [unnamed, ...spec.definitions] }, unnamed.name, config.overrides);
}

/** The conjuncts of a formula, through the temporal definitions that it names. */
function temporalPartsOf(
  formula: Expression,
  overrideOf?: (callee: Definition) => Definition | undefined,
): Expression[] {
  return conjunctsOf(formula).flatMap((part) => {
    if (part.level < LEVEL.temporal) return [part];
    if (part.kind === 'substitution' || part.kind === 'let') return temporalPartsOf(part.body, overrideOf);
    const callee = calleeOf(part);
    return callee && !callee.recursive ? temporalPartsOf((overrideOf?.(callee) ?? callee).body, overrideOf) : [part];
  });
}

function alwaysOf(formula: Expression): Expression | undefined {
  return formula.kind === 'apply' && builtinOf(formula) === '[]' ? formula.args[0] : undefined;
}

function boxedActionOf(formula: Expression): { action: Expression; subscript: Expression } | undefined {
  const boxed = alwaysOf(formula);
  const [action, subscript] = boxed?.kind === 'apply' && builtinOf(boxed) === '$SquareAct' ? boxed.args : [];
  return action && subscript && { action, subscript };
}

/**
 * How TLC checks a formula: `invariant` for a state predicate or `[]P`, `action` for `[][A]_v`, and `liveness` when
 * any part needs whole behaviours.
 */
export function propertyKindOf(property: Definition): PropertyKind {
  const parts = temporalPartsOf(property.body);
  const others = parts.filter((part) => (alwaysOf(part) ?? part).level > LEVEL.state);
  if (others.length === 0) return 'invariant';
  return others.every(boxedActionOf) ? 'action' : 'liveness';
}
