/** The files of a target and its driver, and what each defines. A file is parsed once, when a name first leads to it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, memoized } from '../../base/collections.ts';
import { listFiles } from '../../base/folder.ts';
import { MEBIBYTE } from '../../base/machine.ts';
import { loadGrammars, parseSource, type SyntaxNode } from '../../code/parse/parse.ts';
import { hasGeneratedHeader, isPeripheral, leftOutByPath } from '../../code/survey/select.ts';
import { signatureOf } from '../languages/c/c-syntax.ts';
import { probeLanguageOf } from '../languages/index.ts';
import type { SourceFile, Syntax } from '../languages/language.ts';
import { ancestors, fieldOf, fieldText, isA, type MaybeNode } from '../languages/nodes.ts';
import { type Declared, declaredBy, shapeOf } from './declarations.ts';

/** A file, or code from probes.yaml under the path of the file that it joins. */
export interface Unit extends SourceFile {
  syntax: Syntax;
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
  ...['class_definition', 'abstract_class_declaration'],
];
export const FUNCTIONS = [
  ...['function_declaration', 'method_declaration', 'constructor_declaration', 'method_elem'],
  ...['function_definition', 'function_item', 'function_signature_item'],
];
const ALIASES = ['type_spec', 'type_alias', 'type_item', 'alias_declaration'];
const DEFINING = [
  ...[...CLASSES, ...FUNCTIONS, ...ALIASES],
  ...['type_definition', 'declaration', 'field_declaration', 'var_spec', 'static_item', 'use_as_clause'],
];
const BODIES = ['block', 'compound_statement'];
/** The pieces of a text in which it may define a name: after a keyword, at the margin, or in an indented C++ signature. */
const INTRODUCED = /\b(?:class|interface|record|enum|struct|union|trait|type|using|fn|static|mut|as)\s+(?=(\w+))/g;
const AT_MARGIN: Record<string, RegExp> = {
  go: /^(?:func (?:\(.*?\) ?)?|var |\t)(\w+(?:, \w+)*)/gm,
  c: /^([^\s/#].*|\t\w+|[ \t]+(?!return|else)[\w:<>,*&]+ [\w:<>,*& ]*\((?=[^;\n]*$))/gm,
};

/** C and C++ call each other, and so do JavaScript and TypeScript. */
export const familyOf = (path: string) =>
  probeLanguageOf(path)?.name.replace('cpp', 'c').replace('typescript', 'javascript');
/** `a::b::Node<T>` is `a`, `b`, `Node`. */
export const partsOf = (text: string): string[] => text.replace(/<.*>|\[.*\]/s, '').match(/[\w$]+/g) ?? [];

/** `class Table::Builder` defines `Builder`. */
export const nameIn = (node: MaybeNode) => partsOf(fieldText(node, 'name')).at(-1) ?? '';
export const nameOf = (definition: SyntaxNode) =>
  nameIn(definition) || partsOf(fieldText(signatureOf(definition), 'declarator')).at(-1);

/** The name of the type that a function belongs to. */
export function ownerOf(node: SyntaxNode): string | undefined {
  const receiver = fieldOf(node, 'receiver')?.descendantsOfType('type_identifier')[0];
  const holder = ancestors(node).find((above) => isA(above, ...CLASSES, 'impl_item', 'type_spec', 'function_item'));
  if (isA(holder, 'function_item')) return undefined;
  const written = fieldText(holder, isA(holder, 'impl_item') ? 'type' : 'name');
  return receiver?.text ?? partsOf(fieldText(signatureOf(node), 'declarator')).at(-2) ?? partsOf(written).at(-1);
}

function definedBy(node: SyntaxNode, unit: Unit): Definition[] {
  if (isA(node, 'declaration') && isA(node.parent, ...BODIES)) return [];
  const name = nameIn(node);
  const isPrototype = isA(node, 'declaration', 'field_declaration') && signatureOf(node);
  if (isA(node, ...FUNCTIONS) || isPrototype) {
    const own = nameOf(node);
    return own ? [{ kind: 'function', name: own, unit, node, owner: ownerOf(node) }] : [];
  }
  if (isA(node, 'type_definition')) {
    const shapes = node.childrenForFieldName('declarator').map(shapeOf);
    return shapes.map(({ last, pointers }) => ({ kind: 'type', name: last.text, unit, node, pointers }));
  }
  if (isA(node, 'use_as_clause')) return [{ kind: 'type', name: fieldText(node, 'alias'), unit, node }];
  const isAlias = isA(node, ...ALIASES);
  if (isAlias || (isA(node, ...CLASSES) && (fieldOf(node, 'body') || isA(node, 'struct_item'))))
    return [{ kind: 'type', name, unit, node }];
  const isGlobal = isA(node, 'var_spec', 'static_item', 'declaration');
  const variables = isGlobal && !ancestors(node).some((above) => isA(above, ...BODIES)) ? declaredBy(node) : [];
  return variables.map((declared) => ({ kind: 'variable', name: declared.name.text, unit, node, declared }));
}

export function unitOf(file: Omit<SourceFile, 'root'>, isDriver: boolean): Unit[] {
  const syntax = probeLanguageOf(file.path);
  if (!syntax) return [];
  let root: SyntaxNode | undefined;
  return [
    {
      ...file,
      syntax,
      isDriver,
      get root() {
        root ??= parseSource(syntax.name, file.text);
        return root;
      },
    },
  ];
}

export type Sources = Awaited<ReturnType<typeof sourcesOf>>;

/** `opened` are the files of the target that are parsed already. `added` are the driver and the helpers. */
export async function sourcesOf(folder: string, opened: Unit[], added: Unit[]) {
  await loadGrammars();
  const known = [...opened, ...added];
  const paths = (await listFiles(folder)).filter((path) => !known.some((unit) => unit.path === path));
  const read = (path: string) => new TextDecoder().decode(readFileSync(join(folder, path)));
  const unitsOf = memoized((family?: string) => [
    ...known.filter(({ path }) => familyOf(path) === family),
    ...paths.flatMap((path) => (familyOf(path) === family ? unitOf({ folder, path, text: read(path) }, false) : [])),
  ]);
  const definableIn = memoized(({ path, text }: Unit) => {
    const pieces = [INTRODUCED, AT_MARGIN[familyOf(path) ?? ''] ?? []].flat().flatMap((one) => [...text.matchAll(one)]);
    return new Set(pieces.flatMap(([, piece]) => piece?.match(/\w+/g) ?? []));
  });

  return {
    added,
    drivers: added.filter(({ isDriver }) => isDriver),
    /** Those that code in the language of this file can name. */
    unitsLike: ({ path }: Unit) => unitsOf(familyOf(path)),
    /** Tells without parsing. It misses the methods that are defined inside their class. */
    mayDefine: (unit: Unit, name: string) => known.includes(unit) || definableIn(unit).has(name),
    /** No test, example, generated or vendored file, and not too large or too oddly encoded to be changed safely. */
    isOwn: memoized((unit: Unit) => {
      const { path, text } = unit;
      if (added.includes(unit) || leftOutByPath(path) || isPeripheral(path)) return false;
      return text.length <= MEBIBYTE && !hasGeneratedHeader(text) && !text.includes('\uFFFD');
    }),
    definitionsIn: memoized((unit: Unit) => {
      const nodes = unit.root.descendantsOfType(DEFINING);
      // Most of a file's definitions are never asked for.
      const byName = groupBy(nodes, (node) => (isA(node, 'var_spec') ? '' : nameIn(node)));
      const unnamed = (byName.get('') ?? []).flatMap((node) => definedBy(node, unit));
      return memoized((name: string) => [
        ...(name ? (byName.get(name) ?? []) : []).flatMap((node) => definedBy(node, unit)),
        ...unnamed.filter((one) => one.name === name),
      ]);
    }),
  };
}
