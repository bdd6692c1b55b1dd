/**
 * Finds the functions that a name stands for, from syntax alone. A type is the list of names in its spelling, so that
 * `map[ID]*Peer` and `Arc<Mutex<Peer>>` both lead to the methods of `Peer`.
 */
import { posix } from 'node:path';
import { groupBy, memoized, unique } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, fieldText, isA, type MaybeNode } from '../languages/nodes.ts';
import type { Definition, Source, Sources } from './sources.ts';
import { SWITCHING } from './spellings.ts';

const DECLARATIONS = [
  ...['parameter_declaration', 'var_spec', 'short_var_declaration', 'range_clause', 'field_declaration'],
  ...['formal_parameter', 'local_variable_declaration', 'enhanced_for_statement', 'instanceof_expression'],
  ...['parameter', 'let_declaration', 'let_condition', 'for_expression', 'declaration', 'for_range_loop'],
];
export const MEMBERS = [
  ...['selector_expression', 'field_expression', 'field_access', 'method_invocation', 'method_reference'],
  ...['scoped_identifier', 'qualified_identifier'],
];
const MAX_DEPTH = 8;

interface Declared {
  name: string;
  node: SyntaxNode;
}

const firstField = (node: MaybeNode, ...names: string[]) => {
  for (const name of names) {
    const found = fieldOf(node, name);
    if (found) return found;
  }
  return undefined;
};
const wordsOf = (text = ''): string[] => text.match(/[A-Za-z_]\w*/g) ?? [];
const folderOf = ({ place }: Source) => posix.dirname(place.path);

function declaredIn(scope: SyntaxNode): Map<string, Declared[]> {
  const all = scope.descendantsOfType(DECLARATIONS).flatMap((node) => {
    const parts = ['name', 'left', 'pattern', 'declarator'].flatMap((part) => node.childrenForFieldName(part));
    const names = parts.flatMap(({ text }) => wordsOf(text.split(/[={[]/)[0]).filter((name) => name !== 'mut'));
    // A struct that Go embeds is a field with the name of its type.
    return (parts.length > 0 ? names : wordsOf(fieldText(node, 'type')).slice(-1)).map((name) => ({ name, node }));
  });
  return groupBy(all, ({ name }) => name);
}

/** The types whose members a type has too. */
function basesOf(type: SyntaxNode): string[] {
  const underlying = fieldOf(type, 'type');
  if (isA(underlying, 'struct_type')) {
    const embedded = codeIn(codeIn(underlying)[0]).filter((field) => !fieldOf(field, 'name'));
    return embedded.flatMap((field) => wordsOf(fieldText(field, 'type')));
  }
  if (underlying) return isA(underlying, 'interface_type', 'function_type') ? [] : wordsOf(underlying.text);
  const clauses = codeIn(type).filter((part) => isA(part, 'superclass', 'super_interfaces', 'base_class_clause'));
  return clauses.flatMap(({ text }) => wordsOf(text.replace(/<.*>/s, '')));
}

function partsOf(member: SyntaxNode): { receiver?: SyntaxNode; name: string } {
  if (isA(member, 'method_reference')) return { receiver: codeIn(member)[0], name: member.lastChild?.text ?? '' };
  const receiver = firstField(member, 'operand', 'object', 'value', 'argument', 'path', 'scope');
  const name = (firstField(member, 'field', 'name') ?? member).text.replace(/<.*/s, '');
  return { receiver, name: wordsOf(name).at(-1) ?? '' };
}

/** Those in the caller's file, or else in its folder, or else all. */
function nearest(found: Definition[], { source }: Definition): Definition[] {
  const inFile = found.filter((one) => one.source === source);
  const inFolder = found.filter((one) => folderOf(one.source) === folderOf(source));
  return [inFile, inFolder].find(({ length }) => length > 0) ?? found;
}

/** For a name or a member in a function, the functions that it may stand for. */
export function resolverOf(sources: Sources): (use: SyntaxNode, within: Definition) => Definition[] {
  const definedIn = (files: Source[], name: string) =>
    files.flatMap((source) => (source.words.has(name) ? (source.parsed.named.get(name) ?? []) : []));
  const inFolder = groupBy(sources.all, folderOf);
  const neighbours = ({ source }: Definition) => inFolder.get(folderOf(source)) ?? [];
  const typesNamed = memoized((name: string) =>
    sources.declaring(name).flatMap((source) => source.parsed.types.get(name) ?? []),
  );
  /** Rust's `use a::Config as Majority`. */
  const renamedAs = (name: string) =>
    (/^[A-Z]/.test(name) ? sources.mentioning(name) : []).flatMap(({ language, place }) =>
      language.name === 'rust' ? (new RegExp(`::([A-Z]\\w*) as ${name}\\b`).exec(place.text)?.[1] ?? []) : [],
    );
  const basesNamed = memoized((name: string) => unique([...typesNamed(name).flatMap(basesOf), ...renamedAs(name)]));
  const fieldsOf = memoized((name: string) => typesNamed(name).map(declaredIn));
  const localsOf = memoized(({ node }: Definition) => declaredIn(node));

  /** What `find` gives for these types, or else for the nearest of their bases. */
  function inherited<T>(types: string[], find: (type: string) => T[], depth = 0): T[] {
    const found = types.flatMap(find);
    if (found.length > 0 || types.length === 0 || depth > MAX_DEPTH) return found;
    return inherited(unique(types.flatMap(basesNamed)), find, depth + 1);
  }
  const fieldNamed = (types: string[], name: string) =>
    inherited(types, (type) => fieldsOf(type).flatMap((fields) => fields.get(name) ?? []))
      .filter(({ node }) => isA(node, 'field_declaration') || isA(node.parent?.parent, 'record_declaration'))
      .flatMap(({ node }) => wordsOf(fieldText(node, 'type')));

  function methodsNamed(types: string[], name: string, within: Definition): Definition[] {
    const own = (type: string) => {
      const isJava = within.source.language.name === 'java';
      const files = isJava || sources.declaring(type).length === 0 ? sources.declaring(type) : sources.mentioning(type);
      // Rust may qualify a method by its trait as well.
      const depth = within.source.language.name === 'rust' ? 2 : 1;
      const found = definedIn(files, name).filter(({ owners }) => owners.slice(0, depth).includes(type));
      return within.source.language.name === 'go' || isJava ? nearest(found, within) : found;
    };
    // What lies behind an interface is most often the system's surroundings: a network, a disk, a clock.
    const implementations = types.flatMap((type) => {
      const isOpen = typesNamed(type).some((node) => /^(\w+ interface\b|(pub\S* )?trait\b)/.test(node.text));
      const probed = definedIn(
        sources.all.filter(({ isProbed }) => isProbed),
        name,
      ).filter(({ owners: [owner] }) => owner && (isOpen || basesNamed(owner).includes(type)));
      return [...probed, ...own(`${type}Impl`), ...own(`Default${type}`)];
    });
    return unique([...inherited(types, own), ...implementations]);
  }

  /** Empty if it is not known. */
  function typeOf(node: MaybeNode, within: Definition, depth: number): string[] {
    if (!node || depth > MAX_DEPTH) return [];
    const of = (inner: MaybeNode) => typeOf(inner, within, depth + 1);
    const { type, text } = node;
    if (/^(this|self|Self|super)$/.test(text))
      return text === 'super' ? basesNamed(within.owners[0] ?? '') : within.owners;
    if (type.endsWith('identifier') && !MEMBERS.includes(type)) {
      const locals = localsOf(within).get(text);
      const declared = locals?.findLast((local) => local.node.startIndex <= node.startIndex)?.node;
      if (!declared) {
        const field = SWITCHING[within.source.language.name]?.hasImplicitThis ? fieldNamed(within.owners, text) : [];
        return field.length > 0 ? field : /^[A-Z]/.test(text) ? [text] : [];
      }
      const spelt = wordsOf(fieldText(declared, isA(declared, 'instanceof_expression') ? 'right' : 'type'));
      if (spelt.length > 0 && !/^(var|auto)$/.test(spelt[0] ?? '')) return spelt;
      return of(firstField(declared, 'value', 'right') ?? fieldOf(fieldOf(declared, 'declarator'), 'value'));
    }
    const callee = type === 'method_invocation' ? node : type === 'call_expression' && fieldOf(node, 'function');
    if (callee) {
      const results = resolve(callee, within, depth + 1).flatMap(({ node: definition, owners }) => {
        const result = wordsOf(firstField(definition, 'result', 'return_type', 'type')?.text);
        return result.includes('Self') ? owners : result;
      });
      if (results.length > 0) return results;
      const { receiver, name } = partsOf(callee);
      // A conversion gives its type. A library's `get`, `lock` or `unwrap` gives something that its receiver holds.
      return typesNamed(name).length > 0 ? [name] : of(receiver);
    }
    if (MEMBERS.includes(type)) {
      const { receiver, name } = partsOf(node);
      const field = fieldNamed(of(receiver), name);
      return field.length > 0 || typesNamed(name).length === 0 ? field : [name];
    }
    // With `type Joint [2]Majority`, an element of a Joint is a Majority.
    if (type === 'index_expression') return of(codeIn(node)[0]).flatMap((name) => [name, ...basesNamed(name)]);
    const spelt = firstField(node, 'type') ?? (type === 'struct_expression' ? fieldOf(node, 'name') : undefined);
    return spelt ? wordsOf(spelt.text) : of(codeIn(node)[0]);
  }

  function withoutReceiver(name: string, within: Definition, isCalled: boolean): Definition[] {
    if (localsOf(within).has(name) && within.source.language.name !== 'java') return [];
    const { language } = within.source;
    const methods = SWITCHING[language.name]?.hasImplicitThis ? methodsNamed(within.owners, name, within) : [];
    if (methods.length > 0 || language.name === 'java') return methods;
    const isFree = ({ owners: [owner] }: Definition) =>
      !owner || (language.name !== 'go' && within.owners.includes(owner) && typesNamed(owner).length === 0);
    const near = nearest(definedIn(neighbours(within), name).filter(isFree), within);
    if (near.length > 0 || language.name === 'go' || !isCalled) return near;
    const far = definedIn(sources.mentioning(name), name).filter(isFree);
    return unique(far.map(({ source }) => source)).length === 1 ? far : [];
  }

  /** The functions of a Go package, a Rust module or a C++ namespace. */
  function inModule(module: string, name: string, { source }: Definition): Definition[] {
    const imported = new RegExp(`^\\s*(?:import\\s+)?${module}\\s+"[^"]*?(\\w+)"`, 'm').exec(source.place.text)?.[1];
    const isNamed = ({ place }: Source) =>
      place.path
        .replace(/\.\w+$/, '')
        .split('/')
        .slice(-2)
        .includes(imported ?? module);
    const files = sources
      .mentioning(name)
      .filter((other) => isNamed(other) || other.words.has('namespace') || other === source);
    return definedIn(files, name).filter((found) =>
      found.owners[0] ? found.owners[0] === module : isNamed(found.source) && found.source !== source,
    );
  }

  function resolve(use: SyntaxNode, within: Definition, depth = 0): Definition[] {
    if (isA(use, 'generic_function', 'template_function')) return resolve(codeIn(use)[0] ?? use, within, depth);
    const { receiver, name } = MEMBERS.includes(use.type) ? partsOf(use) : { receiver: undefined, name: use.text };
    if (!/^\w+$/.test(name)) return [];
    const isCalled = () => isA(use, 'method_invocation') || fieldOf(use.parent, 'function')?.id === use.id;
    if (!receiver) return withoutReceiver(name, within, isCalled());
    const types = typeOf(receiver, within, depth + 1);
    if (types.length > 0) return methodsNamed(types, name, within);
    const last = wordsOf(receiver.text).at(-1) ?? '';
    const isPath = !isA(use, 'field_expression') && /^[\w:]+$/.test(receiver.text) && !localsOf(within).has(last);
    if (isPath && within.source.language.name !== 'java') return inModule(last, name, within);
    // With no type to go by, only a name that one type nearby has is safe to follow.
    const methods = isCalled() ? definedIn(neighbours(within), name).filter(({ owners }) => owners.length > 0) : [];
    const isLibrarys = within.source.language.changesReceiver.test(name) || /^(get|size|len|lock|run)$/i.test(name);
    return !isLibrarys && unique(methods.map(({ owners }) => owners[0])).length === 1 ? methods : [];
  }

  return (use, within) => {
    const found = resolve(use, within);
    if (found.length < 2) return found;
    const given = fieldOf(use, 'arguments') ?? fieldOf(use.parent, 'arguments');
    const fitting = found.filter(({ parameters }) => parameters.length === codeIn(given).length);
    return given && fitting.length > 0 ? fitting : found;
  };
}
