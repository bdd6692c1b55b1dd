import { InputError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';
import { type Alternatives, alternativesOf } from './actions.ts';
import { type ConfiguredSpec, effective, originalOf } from './calls.ts';
import { boxedActionOf, type Conjunct, type PropertyKind, propertyKindOf, temporalConjunctsOf } from './temporal.ts';
import {
  alignedTextOf,
  calleeOf,
  contains,
  type Definition,
  definitionOf,
  type Expression,
  isWritten,
  LEVEL,
  type Operator,
  type Spec,
  textOf,
  walk,
} from './tree.ts';

/** Something that a configuration lists under INVARIANT or PROPERTY. */
export interface Property {
  name: string;
  definition: Definition;
  section: 'invariants' | 'properties';
  kind: PropertyKind;
}

/** A spec under a configuration: the behaviours that it allows, and what is claimed of them. */
export interface Model extends ConfiguredSpec, Alternatives {
  /** The initial predicate and the next-state relation for a report: the name that TLC ends at, or else the text. */
  init: string;
  next: string;
  /** The same two as the root module can write them. Absent for one that uses names of a LET or of an instance. */
  formulas: { init?: string; next?: string };
  initParts: Expression[];
  /** The next-state relation, before any `<-`. */
  relation: Definition;
  /** The SPECIFICATION, and the `A` of its `[][A]_v`. */
  specification?: { definition: Definition; step: Expression };
  properties: Property[];
}

type InitAndNext = Pick<Model, 'init' | 'next' | 'formulas' | 'initParts' | 'relation' | 'specification'>;

/**
 * `next` names a relation to take in place of the configuration's. Throws an InputError when the configuration names
 * no behaviour, or one that TLC cannot check.
 */
export function modelOf({ spec, config }: ConfiguredSpec, next?: string): Model {
  const configured = { spec, config };
  const behaviour = config.specification ? specified(configured, config.specification) : givenApart(configured);
  if (next) {
    behaviour.relation = definitionNamed(configured, next);
    behaviour.next = effective(configured, behaviour.relation).name;
    behaviour.formulas.next = next;
    behaviour.specification = undefined;
  }
  return {
    ...configured,
    ...behaviour,
    ...alternativesOf(configured, behaviour.relation),
    properties: propertiesOf(configured),
  };
}

/** The formula of the initial predicate or of the next-state relation, for a tool that cannot do without it. */
export function formulaOf({ formulas }: Model, which: 'init' | 'next'): string {
  const formula = formulas[which];
  if (formula) return formula;
  const what = which === 'init' ? 'initial predicate' : 'next-state relation';
  throw new InputError(`Give the ${what} a name, and write the SPECIFICATION as Init /\\ [][Next]_vars.`);
}

/** Those that the spec defines. */
export function propertiesOf(configured: ConfiguredSpec): Property[] {
  return (['invariants', 'properties'] as const).flatMap((section) =>
    configured.config[section].flatMap((name) => {
      const definition = lookUp(configured, name);
      if (!definition) return [];
      const kind = section === 'invariants' ? 'invariant' : propertyKindOf(configured, definition);
      return { name, definition, section, kind };
    }),
  );
}

const lookUp = ({ spec, config }: ConfiguredSpec, name: string) =>
  definitionOf(spec, name) ?? definitionOf(spec, config.overrides[name] ?? '');

/** The definition for a name in a configuration, before any `<-`. */
export function definitionNamed(configured: ConfiguredSpec, name: string): Definition {
  const { spec } = configured;
  const definition = lookUp(configured, name);
  if (definition) return definition;
  const names = spec.definitions.filter(isWritten).map((other) => other.name);
  throw new InputError(`${spec.name} does not define ${name}.${didYouMean(name, names)}`);
}

/** A replay can do without an initial predicate, so one that the spec lacks only has no parts. */
function givenApart(configured: ConfiguredSpec): InitAndNext {
  const { init, next, overrides } = configured.config;
  if (!init || !next) throw new InputError('The configuration needs SPECIFICATION, or INIT and NEXT.');
  const relation = definitionNamed(configured, next);
  const start = definitionOf(configured.spec, overrides[init] ?? init);
  return {
    init: start?.name ?? init,
    next: effective(configured, relation).name,
    formulas: { init, next },
    initParts: start ? [start.body] : [],
    relation,
  };
}

function specified(configured: ConfiguredSpec, name: string): InitAndNext {
  const { spec } = configured;
  const definition = definitionNamed(configured, name);
  const conjuncts = temporalConjunctsOf(configured, definition);
  const starts = conjuncts.filter(({ node }) => node.level <= LEVEL.state);
  const [step, ...otherSteps] = conjuncts.flatMap((conjunct) => {
    const node = boxedActionOf(conjunct.node);
    return node ? { ...conjunct, node } : [];
  });
  if (!step || otherSteps.length > 0 || starts.length === 0) {
    throw new InputError(`${name} must have the form Init /\\ [][Next]_vars, with any fairness after that.`);
  }
  const reported = (conjunct: Conjunct) => {
    const named = rootDefinitionOf(spec, conjunct);
    return named ? effective(configured, named).name : textOf(conjunct.node);
  };
  const startFormulas = starts.map((start) => rootFormulaOf(spec, start));
  return {
    init: starts
      .map((start) => (starts.length > 1 && !calleeOf(start.node) ? `(${reported(start)})` : reported(start)))
      .join(' /\\ '),
    next: reported(step),
    formulas: {
      init: startFormulas.every(Boolean) ? startFormulas.join(' /\\ ') : undefined,
      next: rootFormulaOf(spec, step),
    },
    initParts: starts.map(({ node }) => node),
    relation:
      rootDefinitionOf(spec, step) ?? standInFor(step, definitionOf(spec, `${step.prefix}Next`) ? name : 'Next'),
    specification: { definition, step: step.node },
  };
}

function standInFor({ node: body, prefix }: Conjunct, name: string): Definition {
  const { range, level } = body;
  return { kind: 'definition', name: prefix + name, params: [], body, recursive: false, unnamed: true, range, level };
}

/** What the root module calls an operator, which under an instance is `I!Name`. */
function seenFromRoot(spec: Spec, operator: Definition, prefix: string): Definition | undefined {
  const named = definitionOf(spec, prefix + operator.name);
  return named && originalOf(spec, named) === originalOf(spec, operator) ? named : undefined;
}

/** The root module's definition for a conjunct that is a bare name. */
function rootDefinitionOf(spec: Spec, { node, prefix }: Conjunct): Definition | undefined {
  const callee = calleeOf(node);
  const named = callee && seenFromRoot(spec, callee, prefix);
  return named?.params.length === 0 ? named : undefined;
}

function rootFormulaOf(spec: Spec, conjunct: Conjunct): string | undefined {
  const { node, prefix } = conjunct;
  const isVisible = (operator: Operator) => {
    if (operator.kind === 'builtin' || !isWritten(operator) || contains(node.range, operator.range)) return true;
    if (operator.kind === 'definition') return seenFromRoot(spec, operator, '') !== undefined;
    return [...spec.variables, ...spec.constants].some(({ name }) => name === operator.name);
  };
  const canPaste = prefix === '' && [...walk(node)].every((part) => !('operator' in part) || isVisible(part.operator));
  return rootDefinitionOf(spec, conjunct)?.name ?? (canPaste ? `(\n${alignedTextOf(node)})` : undefined);
}
