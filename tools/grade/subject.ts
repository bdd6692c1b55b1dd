import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { type Action, actionsOf } from '../spec/actions.ts';
import type { Config } from '../spec/config.ts';
import type { Diagnostic } from '../spec/diagnostics.ts';
import { configDiagnostics } from '../spec/hints/config.ts';
import { configuredDefinition, type Model, modelOf } from '../spec/model.ts';
import { parseSources } from '../spec/sany.ts';
import {
  alignedTextOf,
  calleeOf,
  type Definition,
  definitionOf,
  type Expression,
  type Source,
  type Spec,
} from '../spec/tree.ts';
import { type ConfiguredSpec, originalOf } from './calls.ts';
import type { Edit } from './edits.ts';
import { type Property, propertyOf } from './properties.ts';
import { isolate } from './steps.ts';

const NAMING_MODULE = 'TlafitNamed';

export type Sources = [Source, ...Source[]];

/** A spec under one configuration, taken apart into actions and properties. */
export interface Subject extends ConfiguredSpec {
  /** The configuration's file name. */
  file: string;
  sources: Sources;
  config: Config;
  model: Model;
  /** The initial predicate, as the root module can write it. */
  init: string;
  next: Definition;
  actions: (Action & { isolation: Edit[] })[];
  properties: Property[];
  /** What the configuration lists as a property and TLC could not take as one, such as an undefined name. */
  misfits: Map<string, Diagnostic>;
}

/** The root module's definition for a bare name, which in an instantiated module is `I!Name`. */
function rootDefinition(spec: Spec, node: Expression): Definition | undefined {
  const callee = calleeOf(node);
  if (!callee || callee.params.length > 0) return undefined;
  return definitionOf(spec, callee.name) ?? spec.definitions.find((each) => originalOf(spec, each) === callee);
}

const formulaOf = (spec: Spec, node: Expression) => rootDefinition(spec, node)?.name ?? `(\n${alignedTextOf(node)})`;

/** Gives a name to a next-state relation that is written out in the SPECIFICATION. */
async function withNamedNext(sources: Sources, { nextExpression }: Model, options: ToolOptions) {
  const name = definitionOf(await parsed(sources, options), 'Next') ? 'TlafitNext' : 'Next';
  const head = `---- MODULE ${NAMING_MODULE} ----\nEXTENDS ${sources[0].module}`;
  const named: Sources = [
    { module: NAMING_MODULE, text: `${head}\n${name} ==\n${alignedTextOf(nextExpression)}\n====\n` },
    ...sources,
  ];
  return { named, name };
}

async function parsed(sources: Sources, options: ToolOptions): Promise<Spec> {
  const result = await parseSources(sources, options);
  if (result.ok) return result.spec;
  throw new InputError('Give the next-state relation a name, and write the SPECIFICATION as Init /\\ [][Next]_vars.');
}

/** Throws an InputError when the configuration names no behaviour that TLC can check. */
export async function subjectOf(
  written: Sources,
  source: Source,
  config: Config,
  options: ToolOptions,
): Promise<Subject> {
  const root = await parsed(written, options);
  const model = modelOf(root, config);
  const init = config.init ?? model.initParts.map((part) => formulaOf(root, part)).join(' /\\ ');
  const nextName = config.next ?? rootDefinition(root, model.nextExpression)?.name;
  const { named: sources, name } = nextName
    ? { named: written, name: nextName }
    : await withNamedNext(written, model, options);
  const spec = await parsed(sources, options);
  const configured = { spec, constants: config.constants, overrides: config.overrides };
  const next = definitionOf(spec, name) ?? configuredDefinition(spec, config, name);
  const misfits = new Map<string, Diagnostic>();
  const listed = (key: 'invariants' | 'properties', section: Property['section']) =>
    [...new Set(config[key])].flatMap((each) => {
      const [problem] = configDiagnostics(root, { ...config, invariants: [], properties: [], [key]: [each] }, source);
      if (problem) misfits.set(each, problem);
      return problem
        ? []
        : [propertyOf(configured, definitionOf(spec, each) ?? configuredDefinition(spec, config, each), section)];
    });
  return {
    ...{ ...configured, sources, config, model, init, next, misfits },
    file: basename(source.path ?? ''),
    actions: actionsOf(spec, name, config.overrides).map((action) => ({
      ...action,
      isolation: isolate(configured, next, action),
    })),
    properties: [...listed('invariants', 'INVARIANT'), ...listed('properties', 'PROPERTY')],
  };
}
