import { basename, dirname, join } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import { ifBadInput } from '../../base/errors.ts';
import { hashOf } from '../../base/folder.ts';
import type { ToolOptions } from '../../base/options.ts';
import type { Binding } from '../../conform/binding/binding.ts';
import type { Setting } from '../../conform/binding/setting.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import type { GradeReport } from '../../grade/grade-schema.ts';
import { follow } from '../../hunt/follow.ts';
import { tracedModelOf } from '../../hunt/traces.ts';
import type { Step } from '../../search/check-schema.ts';
import { fingerprintOf } from '../../spec/fingerprint.ts';
import { modelOf } from '../../spec/model.ts';
import { configBeside, readConfig } from '../../spec/sources.ts';
import { type Definition, definitionOf, type Spec, textOf } from '../../spec/tree.ts';
import type { PropertyFailure } from '../request.ts';

const modulesHash = (specPath: string) => hashOf(dirname(specPath), (file) => file.endsWith('.tla'));
const configHash = (specPath: string, config: string) => hashOf(dirname(specPath), (file) => file === config);

/** Changes when the property, anything that it calls, or an override of one of those changes. */
async function meaningOf(spec: Spec, specPath: string, definition: Definition): Promise<string> {
  const config = await readConfig(configBeside(specPath));
  return fingerprintOf({ spec, config: { ...config, constants: {} } }, definition);
}

export async function failureOf(
  spec: Spec,
  specPath: string,
  failed: { name: string; config?: string; counterexample?: Step[] },
): Promise<PropertyFailure | undefined> {
  const { name, config, counterexample } = failed;
  const definition = definitionOf(spec, name);
  if (!definition) return undefined;
  return {
    name,
    definition: textOf(definition),
    fingerprint: await meaningOf(spec, specPath, definition),
    modules: await modulesHash(specPath),
    search: config ? { config, hash: await configHash(specPath, config), counterexample } : undefined,
  };
}

export interface PastFailures {
  /** Found by a longer search, and still possible in this spec, so they stand though the gate's search ends sooner. */
  standing: PropertyFailure[];
  /** Properties that stopped failing because they, or their model, were changed, and how. Mending an action is no change. */
  changed: Map<string, string>;
}

/** Whether a counterexample is a behaviour of the spec as it is now. An edit elsewhere must not make it vanish. */
async function isStillPossible(
  { name, search }: PropertyFailure,
  now: SpecNow,
  options: ToolOptions,
): Promise<boolean> {
  const { spec, binding, setting, conformance } = now;
  if (!search?.counterexample || !spec) return false;
  const { model, footholds } =
    setting && search.config === basename(binding.path)
      ? await tracedModelOf(setting, conformance?.traces.map(({ path }) => path) ?? [], options)
      : {
          model: modelOf({ spec, config: await readConfig(join(dirname(binding.spec), search.config)) }),
          footholds: undefined,
        };
  const states = search.counterexample.map(({ state }) => state);
  return (await follow({ name, states }, model, options, footholds)).violated === name;
}

interface SpecNow {
  binding: Binding;
  grade: GradeReport;
  spec?: Spec;
  setting?: Setting;
  conformance?: ConformReport;
}

export async function pastFailures(failures: PropertyFailure[], current: SpecNow, options: ToolOptions) {
  const { spec, grade } = current;
  const specPath = current.binding.spec;
  const modules = await modulesHash(specPath);
  const standing: PropertyFailure[] = [];
  const changed = new Map<string, string>();
  for (const failure of uniqueBy(failures, (each) => JSON.stringify(each))) {
    const { name, search } = failure;
    const now = grade.invariants[name];
    const definition = spec && definitionOf(spec, name);
    if (!now || !definition) changed.set(name, 'is no longer checked');
    else if ((await meaningOf(spec, specPath, definition)) !== failure.fingerprint)
      changed.set(name, `was changed from \`${failure.definition}\``);
    else if (search && now.holds) {
      const isSame = search.hash === (await configHash(specPath, search.config));
      // Most edits of a binding, such as a waiver, leave its model alone.
      const isStanding =
        (isSame && modules === failure.modules) ||
        ((isSame || search.config === basename(current.binding.path)) &&
          (await isStillPossible(failure, current, options).catch(ifBadInput(() => false))));
      const { conformance } = current;
      const mayBeBroken = !conformance || conformance.violations?.some(({ property }) => property === name);
      if (isStanding) standing.push(failure);
      else if (!isSame && !mayBeBroken) changed.set(name, `holds since ${search.config} was changed or removed`);
    }
  }
  return { standing, changed };
}
