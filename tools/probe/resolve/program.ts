/** The declarations of a target and its driver, found by name. A file is parsed only if it may hold one that is sought. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { groupBy, memoized } from '../../base/collections.ts';
import { listFiles } from '../../base/folder.ts';
import { parseSource, type SyntaxNode } from '../../code/parse/parse.ts';
import { signatureOf } from '../languages/c/c-syntax.ts';
import { probeLanguageOf } from '../languages/index.ts';
import type { Syntax } from '../languages/language.ts';
import { ancestors, fieldOf, fieldText, isA } from '../languages/nodes.ts';
import { type Declared, declaredBy, shapeOf } from './declarations.ts';

/** A parsed file, or code from probes.yaml under the path of the file that it joins. */
export interface Unit {
  path: string;
  syntax: Syntax;
  root: SyntaxNode;
  isDriver: boolean;
}

export interface Definition {
  kind: 'type' | 'function' | 'variable';
  name: string;
  unit: Unit;
  node: SyntaxNode;
  /** The name of the type whose method it is. */
  owner?: string;
  declared?: Declared;
  /** The stars of a C `typedef`. */
  pointers?: number;
}

export const CLASSES = [
  ...['class_declaration', 'interface_declaration', 'record_declaration', 'enum_declaration'],
  ...['class_specifier', 'struct_specifier', 'union_specifier', 'struct_item', 'enum_item', 'trait_item'],
];
export const FUNCTIONS = [
  ...['function_declaration', 'method_declaration', 'constructor_declaration', 'method_elem'],
  ...['function_definition', 'function_item', 'function_signature_item'],
];
const ALIASES = ['type_spec', 'type_alias', 'type_item', 'alias_declaration'];
const DEFINING = [
  ...[...CLASSES, ...FUNCTIONS, ...ALIASES],
  ...['type_definition', 'declaration', 'field_declaration', 'var_spec', 'static_item'],
];
const BODIES = ['block', 'compound_statement'];

const familyOf = (path: string) => probeLanguageOf(path)?.name.replace('cpp', 'c');
/** `a::b::Node<T>` is `a`, `b`, `Node`. */
export const partsOf = (text: string): string[] => text.replace(/<.*>|\[.*\]/s, '').match(/[\w$]+/g) ?? [];

export const nameOf = (definition: SyntaxNode) =>
  fieldText(definition, 'name') || partsOf(fieldText(signatureOf(definition), 'declarator')).at(-1);

/** The name of the type that a function belongs to. */
export function ownerOf(node: SyntaxNode): string | undefined {
  const receiver = fieldOf(node, 'receiver')?.descendantsOfType('type_identifier')[0];
  const holder = ancestors(node).find((above) => isA(above, ...CLASSES) || isA(above, 'impl_item', 'type_spec'));
  const written = fieldText(holder, isA(holder, 'impl_item') ? 'type' : 'name');
  return receiver?.text ?? partsOf(fieldText(signatureOf(node), 'declarator')).at(-2) ?? partsOf(written).at(-1);
}

function definedBy(node: SyntaxNode, unit: Unit): Definition[] {
  if (isA(node, 'declaration') && isA(node.parent, ...BODIES)) return [];
  const name = fieldText(node, 'name');
  const isPrototype = isA(node, 'declaration', 'field_declaration') && signatureOf(node);
  if (isA(node, ...FUNCTIONS) || isPrototype) {
    const own = nameOf(node);
    return own ? [{ kind: 'function', name: own, unit, node, owner: ownerOf(node) }] : [];
  }
  if (isA(node, 'type_definition')) {
    const shapes = node.childrenForFieldName('declarator').map(shapeOf);
    return shapes.map(({ last, pointers }) => ({ kind: 'type', name: last.text, unit, node, pointers }));
  }
  const isAlias = isA(node, ...ALIASES);
  if (isAlias || (isA(node, ...CLASSES) && fieldOf(node, 'body'))) return [{ kind: 'type', name, unit, node }];
  const isGlobal = isA(node, 'var_spec', 'static_item', 'declaration');
  const variables = isGlobal && !ancestors(node).some((above) => isA(above, ...BODIES)) ? declaredBy(node) : [];
  return variables.map((declared) => ({ kind: 'variable', name: declared.name.text, unit, node, declared }));
}

/** Whether a Go name that is written in `from`, after the package `qualifier` if it has one, can be one of `unit`. */
function isInGoPackage(unit: Unit, from: Unit, qualifier?: string): boolean {
  const folder = posix.dirname(unit.path);
  const packageOf = ({ root }: Unit) => root.namedChildren.find((node) => isA(node, 'package_clause'))?.lastChild?.text;
  const [own, other] = [packageOf(from), packageOf(unit)];
  // Code from probes.yaml has no package clause that counts.
  const isSame = folder === posix.dirname(from.path) && (own === other || ![unit, from].some((one) => one.isDriver));
  if (!qualifier || isSame) return !qualifier && isSame;
  const imports = from.root.descendantsOfType('import_spec');
  const aliased = fieldText(
    imports.find((spec) => fieldText(spec, 'name') === qualifier),
    'path',
  ).slice(1, -1);
  return aliased
    ? partsOf(aliased)
        .slice(-2)
        .some((part) => part === other || part === posix.basename(folder))
    : qualifier === other;
}

/** How well a definition fits a name that is written in `from`, or nothing if it cannot be meant. */
function fitOf({ unit, node, name }: Definition, from: Unit, qualifier?: string): number | undefined {
  if (unit.isDriver && !from.isDriver) return undefined;
  const isGo = from.syntax.name === 'go';
  if (isGo && !isInGoPackage(unit, from, qualifier)) return undefined;
  const homes = [...partsOf(unit.path), ...ancestors(node).map((above) => fieldText(above, 'name'))];
  const isQualified = qualifier !== undefined && homes.includes(qualifier);
  if (qualifier && !isQualified && (from.syntax.name === 'java' || qualifier === 'std')) return undefined;
  const imports = from.root.namedChildren.filter((one) => isA(one, 'import_declaration', 'use_declaration'));
  const imported = isGo ? [] : imports.map(({ text }) => partsOf(text)).filter((parts) => parts.includes(name));
  if (imported.some(([, first]) => first === 'java' || first === 'std') && unit !== from) return undefined;
  const isPromise = node.text.startsWith('extern') || (signatureOf(node) !== undefined && !fieldOf(node, 'body'));
  const merits = [
    !isPromise,
    qualifier ? isQualified : unit.path === from.path,
    imported.some((parts) => homes.includes(parts.at(-2) ?? '')),
    unit.isDriver === (from.isDriver && !qualifier),
    posix.dirname(unit.path) === posix.dirname(from.path),
  ];
  return merits.reduce((fit, merit) => fit * 2 + Number(merit), 0);
}

export function unitOf(path: string, text: string, isDriver: boolean): Unit[] {
  const syntax = probeLanguageOf(path);
  return syntax ? [{ path, syntax, root: parseSource(syntax.name, text), isDriver }] : [];
}

export type Program = Awaited<ReturnType<typeof programOf>>;

/** `known` are parsed already: the driver, the probed files and their helpers. */
export async function programOf(original: string, known: Unit[]) {
  const paths = (await listFiles(original)).filter((path) => !known.some((unit) => unit.path === path));
  const sourcesOf = memoized((family?: string) =>
    paths
      .filter((path) => familyOf(path) === family)
      .map((path) => ({ path, text: readFileSync(join(original, path), 'utf8') })),
  );
  const parsed = memoized(({ path, text }: { path: string; text: string }) => unitOf(path, text, false));
  const definitionsIn = memoized((unit: Unit) => {
    const nodes = unit.root.descendantsOfType(DEFINING);
    // Most of a file's definitions are never asked for.
    const byName = groupBy(nodes, (node) => (isA(node, 'var_spec') ? '' : fieldText(node, 'name')));
    const unnamed = (byName.get('') ?? []).flatMap((node) => definedBy(node, unit));
    return memoized((name: string) => [
      ...(name ? (byName.get(name) ?? []) : []).flatMap((node) => definedBy(node, unit)),
      ...unnamed.filter((one) => one.name === name),
    ]);
  });
  const namedIn = memoized((family?: string) =>
    memoized((name: string) => {
      const word = name.replace(/\W/g, '.');
      const introduced = `\\b(class|interface|record|enum|struct|union|trait|type|using|fn|static|mut)\\s+${word}\\b`;
      const atMargin = family === 'java' ? '' : `|^([^\\s/#].*|\\t)?\\b${word}\\b`;
      const declares = new RegExp(introduced + atMargin, 'm');
      const sources = sourcesOf(family).filter(({ text }) => text.includes(name) && declares.test(text));
      const units = [...known.filter(({ path }) => familyOf(path) === family), ...sources.flatMap(parsed)];
      return units.flatMap((unit) => definitionsIn(unit)(name));
    }),
  );
  const named = (name: string, from: Unit) => namedIn(familyOf(from.path))(name);
  const foundFrom = memoized((from: Unit) =>
    memoized((key: string) => {
      const [kind, name = '', qualifier] = key.split(' ');
      const fits = named(name, from)
        .filter((one) => one.kind === kind && !one.owner)
        .map((one) => ({ one, fit: fitOf(one, from, qualifier) ?? -1 }));
      return fits
        .filter(({ fit }) => fit >= 0)
        .sort((a, b) => b.fit - a.fit)
        .map(({ one }) => one);
    }),
  );

  return {
    drivers: known.filter(({ isDriver }) => isDriver),
    /** What a name, in its parts, may mean where it is written. The likeliest comes first. */
    find: (kind: Definition['kind'], parts: string[], from: Unit) =>
      foundFrom(from)([kind, ...parts.slice(-2).reverse()].join(' ')),
    /** A type's own methods of one name, those with a body first. */
    methods(type: Pick<Definition, 'name' | 'unit'>, name: string): Definition[] {
      const { unit } = type;
      const isElsewhere = (other: Unit) =>
        other.path !== unit.path &&
        other.isDriver === unit.isDriver &&
        (unit.syntax.name !== 'go' || isInGoPackage(other, unit));
      const others = unit.syntax.name === 'java' ? [] : named(name, unit).filter((one) => isElsewhere(one.unit));
      return [...definitionsIn(unit)(name), ...others]
        .filter(({ owner }) => owner === type.name)
        .sort((a, b) => Number(!fieldOf(a.node, 'body')) - Number(!fieldOf(b.node, 'body')));
    },
  };
}
