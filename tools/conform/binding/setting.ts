import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { didYouMean } from '../../base/text.ts';
import { type Config, parseConfig } from '../../spec/config.ts';
import type { Diagnostic } from '../../spec/diagnostic-schema.ts';
import { withoutComments } from '../../spec/lexical.ts';
import { type Model, modelOf } from '../../spec/model.ts';
import { parseSpec } from '../../spec/sany.ts';
import { configBeside, configsOf, readConfig, readSource } from '../../spec/sources.ts';
import { builtinOf, definitionOf, type Spec } from '../../spec/tree.ts';
import { type Binding, loadBinding } from './binding.ts';
import { bindingError, namesIn } from './expressions.ts';

/** The model that a binding replays. Its configuration is the user's, without the constants that the binding gives. */
export interface Setting extends Model {
  binding: Binding;
  /** The configuration's next-state relation, where the binding names another. */
  configuredNext?: string;
  /** The model values that the constants name and the spec does not. */
  modelValues: string[];
}

const SET_OF_NAMES = /^[\w\s,{}]+$/;
const BUILT_IN_VALUES = new Set(['TRUE', 'FALSE', 'BOOLEAN', 'STRING', 'SUBSET', 'UNION', 'Nat', 'Int']);

export async function loadSetting(path: string, config: string | undefined, options: ToolOptions): Promise<Setting> {
  const binding = await loadBinding(path);
  const parsed = await parseSpec(binding.spec, options);
  if (!parsed.ok) throw new InputError(`The spec does not parse.\n${parsed.diagnostics.map(describe).join('\n')}`);
  return settingOf(binding, parsed.spec, config);
}

export async function settingOf(binding: Binding, spec: Spec, configPath?: string): Promise<Setting> {
  if (spec.variables.length === 0) throw new InputError(`${binding.spec} declares no variables`);

  const given = await configOf(binding, configPath);
  checkConstants(binding, spec, given);
  const config = {
    ...given,
    ...(configPath ? {} : await allProperties(binding.spec, spec, given)),
    constants: without(given.constants, binding),
    overrides: without(given.overrides, binding),
  };
  const hasBehaviour = config.specification || config.init || config.next;
  const configured = {
    spec,
    config: hasBehaviour ? config : { ...config, init: 'Init', next: binding.next ?? 'Next' },
  };
  const own = modelOf(configured);
  // In a spec that has no Next, `next: Next` stands for the configuration's relation.
  const isDefault = !binding.next || (binding.next === 'Next' && !definitionOf(spec, 'Next'));
  const model = isDefault ? own : modelOf(configured, binding.next);
  const configuredNext = model.next === own.next ? undefined : own.next;
  const modelValues = modelValuesOf(binding, spec, config);
  return { ...model, binding: withWaiversHandedDown(binding, model), configuredNext, modelValues };
}

/** `Work == (Up \/ Down) /\ UNCHANGED x` reads as one action, so a waiver for it covers the two that it frames. */
function withWaiversHandedDown(binding: Binding, { actions }: Model): Binding {
  const waive = structuredClone(binding.waive);
  for (const reasons of [waive.unobservable, waive.spontaneous, waive.nondeterministic]) {
    for (const { name, routes } of actions) {
      const operators = [name, ...routes.flatMap(({ framing }) => framing)];
      const waived = operators.find((operator) => Object.hasOwn(reasons, operator));
      if (waived) reasons[name] = reasons[waived] ?? '';
    }
  }
  return { ...binding, waive };
}

export function namesOf(spec: Spec): Set<string> {
  return new Set(
    [...spec.variables, ...spec.constants, ...spec.definitions].map(({ name }) => name.replace(/!.*/, '')),
  );
}

/** The names that a binding's `define` gives a meaning, with some from LETs among them. */
export function definedBy(binding: Binding): Set<string> {
  return new Set(
    [...withoutComments(binding.define).matchAll(/(\w+)\s*(?:\([^=]*?\)|\[[^=]*?\])?\s*==/g)].map(
      ([, name = '']) => name,
    ),
  );
}

function describe({ file, line, message }: Diagnostic): string {
  return `${file}${line ? `:${line}` : ''}: ${message}`;
}

async function configOf(binding: Binding, given: string | undefined): Promise<Config> {
  const path = given ?? binding.config;
  return path ? parseConfig(await readSource(path), path) : readConfig(configBeside(binding.spec));
}

/** A property that only a labelled configuration lists is the spec's all the same, and a trace can break it. */
async function allProperties(
  specPath: string,
  spec: Spec,
  own: Config,
): Promise<Pick<Config, 'invariants' | 'properties'>> {
  // A broken configuration that the replay does not use is for `check` to report.
  const beside = await Promise.allSettled((await configsOf(specPath)).map((path) => readConfig(path)));
  const others = beside.flatMap((read) => (read.status === 'fulfilled' ? read.value : []));
  const listed = (section: 'invariants' | 'properties') => [
    ...new Set([
      ...own[section],
      ...others.flatMap((other) => other[section]).filter((name) => definitionOf(spec, name)),
    ]),
  ];
  return { invariants: listed('invariants'), properties: listed('properties') };
}

function without(values: Record<string, string>, binding: Binding): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !Object.hasOwn(binding.constants, name)));
}

/** TLC would let a binding replace any definition, and with it the spec's guards. */
function checkConstants(binding: Binding, spec: Spec, config: Config): void {
  const declared = spec.constants.filter(({ arity }) => arity === 0).map(({ name }) => name);
  for (const name of Object.keys(binding.constants)) {
    const definition = definitionOf(spec, name);
    const standsForValue =
      definition && (name in config.constants || builtinOf(definition.body) === '$UnboundedChoose');
    if (declared.includes(name) || standsForValue) continue;
    const problem = definition
      ? `${name} is a definition, and a binding cannot replace one. Declare it as a CONSTANT.`
      : `${spec.name} has no constant ${name}.${didYouMean(name, declared)}`;
    throw bindingError(binding, ['constants', name], problem);
  }
  const given = [binding.constants, config.constants, config.overrides].flatMap(Object.keys);
  const missing = spec.constants.filter(({ name }) => !given.some((key) => key.replace(/\(.*/, '') === name));
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(', ');
  throw bindingError(binding, ['constants'], `give ${names} a value here, or in ${spec.name}.cfg`);
}

function modelValuesOf(binding: Binding, spec: Spec, config: Config): string[] {
  const values = [
    ...Object.values(config.constants).map((value) => value.replace(/^\[\w+\]/, '')),
    ...Object.values(binding.constants).filter((value) => SET_OF_NAMES.test(value)),
  ];
  const known = new Set([...namesOf(spec), ...definedBy(binding), ...BUILT_IN_VALUES]);
  return [...new Set(values.flatMap(namesIn))].filter((name) => !known.has(name));
}
