import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import type { LockUse } from '../flow.ts';
import type { SourceFile, Syntax, TargetFunction } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, INNER_SCOPES, isA, nodesIn, withoutSpace } from '../nodes.ts';
import type { Holding } from '../writes.ts';

const BASIC_TYPE = /^(u?int(8|16|32|64)?|float(32|64)|byte|rune|string|bool|any)$/;
const PLATFORM_FILE =
  /_(test|aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)\.go$/;

export const namesOf = (node: SyntaxNode) => node.childrenForFieldName('name').filter((name) => name.isNamed);
export const packageOf = (root: SyntaxNode) => root.descendantsOfType('package_identifier')[0];

/** Closures are numbered as in Go's own stack traces: `run.func1`. */
function withClosures(name: string, node: SyntaxNode): TargetFunction[] {
  const parameters = codeIn(fieldOf(node, 'parameters')).map((parameter) => fieldText(parameter, 'type'));
  const closures = node
    .descendantsOfType('func_literal')
    .filter((inner) => inner.id !== node.id && !ancestors(inner, node).some((above) => isA(above, 'func_literal')));
  const inner = closures.flatMap((closure, index) => withClosures(`${name}.func${index + 1}`, closure));
  const body = fieldOf(node, 'body');
  return body || inner.length > 0 ? [{ name, parameters, node, body }, ...inner] : [];
}

function lockUses(node: SyntaxNode): LockUse[] {
  const statement = node.parent;
  if (isA(node, 'func_literal') && isA(statement?.parent, 'defer_statement')) {
    const inner = nodesIn(node, INNER_SCOPES).flatMap((call) => (isA(call, 'call_expression') ? lockUses(call) : []));
    return inner.filter(({ releases }) => releases).map((use) => ({ ...use, atEnd: 'deferred' }));
  }
  const call = isA(node, 'call_expression') ? withoutSpace(node.text) : '';
  const [, name, verb] = /^(.+)\.(?:Try)?R?(Lock|Unlock)\(\)$/.exec(call) ?? [];
  const atEnd = isA(statement, 'defer_statement') && 'deferred';
  return name && statement ? [{ name, statement, takes: verb === 'Lock', releases: verb === 'Unlock', atEnd }] : [];
}

function holdingOf(value: SyntaxNode | undefined, name: string): Holding {
  const text = value?.text ?? '';
  if (/^&?[\w.[\]*{} ]+\{|^(make|new|(slices|maps|proto)\.(Clone|Collect|Sorted))\(|^nil$/.test(text)) return 'fresh';
  if (!text.startsWith('append(')) return text.startsWith('*') ? 'copy' : 'shared';
  const [first] = codeIn(fieldOf(value, 'arguments'));
  return first?.text === name || first?.text.endsWith('(nil)') ? 'fresh' : holdingOf(first, name);
}

/** The blocks of constants in a file, and in those that are built with it on every platform. */
function constantBlocks(file: SourceFile): SyntaxNode[][] {
  const folder = join(file.folder, dirname(file.path));
  const others = readdirSync(folder)
    .filter((name) => /^[^._].*\.go$/.test(name) && !PLATFORM_FILE.test(name) && name !== basename(file.path))
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .filter((text) => /^const\b/m.test(text) && !/^\/\/(go:build| \+build) /m.test(text))
    .map((text) => parseSource('go', text))
    .filter((root) => packageOf(root)?.text === packageOf(file.root)?.text);
  return [file.root, ...others]
    .flatMap(codeIn)
    .flatMap((node) => (isA(node, 'const_declaration') ? [codeIn(node)] : []));
}

/** The package's enum members: constants of a named type that count up with `iota`. */
export function enumMembers(file: SourceFile): string[] {
  return constantBlocks(file).flatMap((specs) => {
    let counting = false;
    const members = specs.flatMap((spec) => {
      const [value, type] = [fieldText(spec, 'value'), fieldText(spec, 'type')];
      if (value) counting = /^iota(\s*[+-]\s*\d+)?$/.test(value) && /^\w+$/.test(type) && !BASIC_TYPE.test(type);
      return counting ? namesOf(spec).flatMap(({ text }) => (text === '_' ? [] : text)) : [];
    });
    // A lone constant, such as `None ID = iota`, names one value of a number.
    return members.length > 1 ? members : [];
  });
}

export const GO: Syntax = {
  name: 'go',
  aroundExpression: ['package p\nfunc _() { _ = ', '\n}\n'],
  endsStatement: /([\w)\]}"'`]|\+\+|--)$/,
  leaves: ['return'],
  neverReturns: /^panic\s*\(/,
  lockUses,
  changesArgument:
    /^(delete|clear|copy|close|sort\.(Slice|SliceStable|Sort|Stable|Ints|Strings)|slices\.(Sort|SortFunc|SortStableFunc|Reverse)|maps\.(Copy|DeleteFunc)|atomic\.(Store|Add|Swap|CompareAndSwap)\w+)$/,
  changesReceiver: /^(Store|Swap|CompareAndSwap|LoadOrStore|LoadAndDelete|Delete|Reset|Set[A-Z]?\w*)$/,

  functions(root) {
    const variables = codeIn(root).flatMap((node) => (isA(node, 'var_declaration') ? nodesIn(node, ['var_spec']) : []));
    const declared = root.descendantsOfType(['function_declaration', 'method_declaration']);
    return [...declared, ...variables.filter((node) => isA(node, 'var_spec'))].flatMap((node) => {
      const receiver = fieldOf(node, 'receiver')?.descendantsOfType('type_identifier')[0];
      return withClosures(`${receiver ? `${receiver.text}.` : ''}${fieldText(node, 'name')}`, node);
    });
  },

  isStatement({ id, type, parent }) {
    if (!/_statement$|_declaration$|^block$/.test(type) || type === 'empty_statement') return false;
    if (parent?.type.endsWith('_case')) return fieldOf(parent, 'communication')?.id !== id;
    return isA(parent, 'if_statement') ? type === 'if_statement' : isA(parent, 'block', 'labeled_statement');
  },

  ways(node) {
    const cases = codeIn(node).filter(({ type }) => type.endsWith('_case'));
    return isA(node, 'select_statement') || cases.some((part) => isA(part, 'default_case')) ? cases : undefined;
  },

  bound(node) {
    if (isA(node, 'parameter_declaration')) {
      const given = isA(fieldOf(node, 'type'), 'pointer_type') ? 'shared' : 'copy';
      const isResult = fieldOf(node.parent?.parent, 'result')?.id === node.parent?.id;
      return namesOf(node).map(({ text }) => ({ name: text, holds: isResult ? 'fresh' : given }));
    }
    if (!isA(node, 'var_spec', 'short_var_declaration', 'assignment_statement', 'range_clause')) return [];
    const values = isA(node, 'range_clause') ? [] : codeIn(fieldOf(node, 'value') ?? fieldOf(node, 'right'));
    const isVar = isA(node, 'var_spec');
    return (isVar ? namesOf(node) : codeIn(fieldOf(node, 'left'))).map(({ text }, index) => ({
      name: text,
      holds: isVar && values.length === 0 ? 'fresh' : holdingOf(values[index], text),
      assigns: !isVar && !node.children.some((child) => isA(child, ':=')),
    }));
  },

  constants(file) {
    const names = new Set(constantBlocks(file).flatMap((specs) => specs.flatMap(namesOf).map(({ text }) => text)));
    return (name) => names.has(name) || BASIC_TYPE.test(name) || name === 'len';
  },
};
