import type { Config } from './config.ts';
import { positionAt, withoutComments } from './lexical.ts';
import { contains, type Definition, definitionOf, type Expression, isWritten, type Spec } from './tree.ts';

/** A spec as one configuration sees it: `Name = value` and `Name <- Other` both take the place of a definition. */
export interface ConfiguredSpec {
  spec: Spec;
  config: Config;
}

/** The `I!J!` of `I!J!Send`. */
export const prefixOf = (name: string) => name.slice(0, name.lastIndexOf('!') + 1);

/** The definition that a node uses, by a call or as an argument. */
export function usedBy(node: Expression): Definition | undefined {
  const isUse = node.kind === 'apply' || node.kind === 'operator';
  return isUse && node.operator.kind === 'definition' ? node.operator : undefined;
}

const ofInnerModules = new WeakMap<Definition, Definition | undefined>();

/** The definition as its own module has it, for one that comes through INSTANCE. */
export function originalOf(spec: Spec, definition: Definition): Definition {
  let body = definition.body;
  while (body.kind === 'substitution') body = body.body;
  const name = definition.name.slice(prefixOf(definition.name).length);
  if (definition.unnamed || (name === definition.name && contains(definition.range, body.range))) return definition;
  const { definitions = [] } = spec.modules.find((module) => module.name === body.range.source.module) ?? {};
  const own = definitions.find((each) => each.name === name && contains(each.range, body.range));
  if (!own && !ofInnerModules.has(definition))
    ofInnerModules.set(definition, innerDefinitionOf(body, name, definition));
  return own ?? ofInnerModules.get(definition) ?? definition;
}

/** SANY's tree lacks the definitions of a module inside a module, so their ranges are found from their bodies. */
function innerDefinitionOf(body: Expression, name: string, instantiated: Definition): Definition | undefined {
  const { source } = body.range;
  const code = withoutComments(source.text);
  const head = `\\b${name}\\s*(?:\\([\\w\\s,()]*\\))?\\s*==([\\s(]*)$`;
  const found = /^\w+$/.test(name) && new RegExp(head).exec(code.slice(0, body.range.start));
  if (!found) return undefined;
  let { end } = body.range;
  for (const _ of found[1]?.match(/\(/g) ?? []) end = code.indexOf(')', end) + 1;
  const range = { ...body.range, ...positionAt(source, found.index), start: found.index, end };
  return { ...instantiated, name, body, range, params: instantiated.params.filter((p) => contains(range, p.range)) };
}

/** The definition that TLC evaluates in place of this one. */
export function effective({ spec, config }: ConfiguredSpec, definition: Definition): Definition {
  return (definition.unnamed ? undefined : definitionOf(spec, config.overrides[definition.name] ?? '')) ?? definition;
}

/**
 * The top-level definition that `node` names and the one that TLC evaluates for it, if a copy of `user` could call
 * copies of them. It cannot for an infix operator, for a definition further down, which RECURSIVE allows, or for one
 * that is replaced in one module only.
 */
export function copyableCall(configured: ConfiguredSpec, user: Definition, node: Expression) {
  const used = usedBy(node);
  const { constants, overrides } = configured.config;
  if (!used || Object.hasOwn(constants, used.name) || contains(user.range, used.range)) return undefined;
  if (Object.hasOwn(overrides, used.name) && effective(configured, used) === used) return undefined;
  const named = originalOf(configured.spec, used);
  const evaluated = originalOf(configured.spec, effective(configured, used));
  const isLater = named.range.source.module === user.range.source.module && named.range.start > user.range.start;
  const isPlain = [named, evaluated].every((each) => isWritten(each) && /^\w+$/.test(each.name));
  return isPlain && !isLater ? { named, evaluated } : undefined;
}

/** The nodes that `root` leads to by `partsOf`, and through every call that a variant can follow. Parents first. */
export function reachedFrom(
  configured: ConfiguredSpec,
  root: Definition,
  partsOf: (node: Expression) => Expression[],
): Expression[] {
  const reached = new Set<Expression>();
  const visit = (node: Expression, user: Definition): void => {
    if (reached.has(node)) return;
    reached.add(node);
    for (const part of partsOf(node)) visit(part, user);
    const used = usedBy(node);
    if (used && contains(user.range, used.range)) visit(used.body, user);
    const callee = copyableCall(configured, user, node)?.evaluated;
    if (callee) visit(callee.body, callee);
  };
  const start = originalOf(configured.spec, effective(configured, root));
  visit(start.body, start);
  return [...reached];
}
