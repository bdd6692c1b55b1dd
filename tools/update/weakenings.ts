/** Compares two versions of a spec folder, for all in which the later may check less. Whether it does is not decided. */
import { basename } from 'node:path';
import { unique } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip, singleSpaced } from '../base/text.ts';
import type { Binding } from '../conform/binding/binding.ts';
import { inBinding } from '../gate/loosenings.ts';
import { bindingIn } from '../gate/spec-folder.ts';
import type { ConfiguredSpec } from '../spec/calls.ts';
import { fingerprintOf } from '../spec/fingerprint.ts';
import { parseSpec } from '../spec/sany.ts';
import { configsOf, readConfig } from '../spec/sources.ts';
import { definitionOf, isWritten, textOf } from '../spec/tree.ts';

const MAX_TEXT_LENGTH = 300;

async function read(folder: string, options: ToolOptions) {
  const binding = await bindingIn(folder);
  const parsed = await parseSpec(binding.spec, options);
  const configs = new Map<string, ConfiguredSpec>();
  const spec = parsed.ok ? parsed.spec : undefined;
  for (const path of await configsOf(binding.spec))
    if (spec) configs.set(basename(path), { spec, config: await readConfig(path) });
  return { binding, spec, configs };
}

function meaningOf({ spec, config }: ConfiguredSpec, name: string) {
  const definition = definitionOf(spec, name);
  const text = clip(singleSpaced(definition ? textOf(definition.body) : name), MAX_TEXT_LENGTH);
  return { text, hash: definition && fingerprintOf({ spec, config: { ...config, constants: {} } }, definition) };
}

function* inConfig(file: string, before: ConfiguredSpec, after: ConfiguredSpec | undefined): Generator<string> {
  if (!after) return yield `The model ${file} is no longer searched.`;
  const [was, is] = [before.config, after.config];
  const changeOf = (name: string) => {
    const [old, now] = [meaningOf(before, name), meaningOf(after, name)];
    if (old.hash === now.hash) return undefined;
    return old.text === now.text
      ? 'uses a definition that has changed'
      : `was \`${old.text}\`, and is now \`${now.text}\``;
  };
  for (const name of [...was.invariants, ...was.properties]) {
    if (![...is.invariants, ...is.properties].includes(name))
      yield `The property ${name} is no longer checked in ${file}.`;
    else if (changeOf(name)) yield `The property ${name} ${changeOf(name)}.`;
  }
  for (const name of [...is.constraints, ...is.actionConstraints]) {
    if (![...was.constraints, ...was.actionConstraints].includes(name))
      yield `The search of ${file} has a new bound, ${name}.`;
    else if (changeOf(name)) yield `The bound ${name} ${changeOf(name)}.`;
  }
  const settings = ({
    constants,
    overrides,
    specification,
    init,
    next,
    view,
    symmetry,
    checkDeadlock,
  }: typeof was): Record<string, unknown> => ({
    ...constants,
    ...overrides,
    ...{
      SPECIFICATION: specification,
      INIT: init,
      NEXT: next,
      VIEW: view,
      SYMMETRY: symmetry,
      CHECK_DEADLOCK: checkDeadlock,
    },
  });
  const now = settings(is);
  for (const [name, value] of Object.entries(settings(was)))
    if (value !== now[name])
      yield `In ${file}, ${name} was ${value ?? 'not set'}, and is now ${now[name] ?? 'not set'}.`;
}

function waiversOf(binding: Binding): Map<string, string> {
  const { branches, code } = binding.waive;
  return new Map([
    ...[...inBinding(binding)].map(({ kind, subject, reason }) => [`${kind} ${subject}`, reason] as const),
    ...Object.entries({ branches, code }).flatMap(([kind, all]) =>
      Object.entries(all).map(([key, reason]) => [`${kind} ${key}`, reason] as const),
    ),
  ]);
}

function* inBindings(before: Binding, after: Binding): Generator<string> {
  const known = waiversOf(before);
  for (const [subject, reason] of waiversOf(after))
    if (!known.has(subject)) yield `A new waiver, ${subject}: ${reason}`;
  for (const [event, cases] of Object.entries(before.events)) {
    const kept = after.events[event]?.flatMap(({ expect }) => expect.map(singleSpaced));
    if (!kept) yield `The event ${event} is no longer checked.`;
    for (const demand of cases.flatMap(({ expect }) => expect.map(singleSpaced)))
      if (kept && !kept.includes(demand)) yield `The event ${event} no longer expects \`${demand}\`.`;
  }
}

/** Also gives the names of the definitions that are new or read differently. */
export async function weakeningsOf(earlier: string, later: string, options: ToolOptions) {
  const [before, after] = [await read(earlier, options), await read(later, options)];
  const inConfigs = [...before.configs].flatMap(([file, one]) => [...inConfig(file, one, after.configs.get(file))]);
  const unparsed = before.spec ? [] : ['The earlier spec does not parse, so its properties could not be compared.'];
  const changed = (after.spec?.definitions ?? []).filter((definition) => {
    const old = before.spec && definitionOf(before.spec, definition.name);
    return isWritten(definition) && (!old || singleSpaced(textOf(old)) !== singleSpaced(textOf(definition)));
  });
  return {
    weakenings: unique([...unparsed, ...inConfigs, ...inBindings(before.binding, after.binding)]),
    definitions: changed.map(({ name }) => name),
  };
}
