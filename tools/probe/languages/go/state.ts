import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { SyntaxNode } from 'tree-sitter';
import { readText } from '../../../base/files.ts';
import { parseSource } from '../../../code/parse/parse.ts';
import type { SourceFile } from '../language.ts';
import { codeIn, fieldOf } from '../nodes.ts';
import type { Holding, WriteRules } from '../writes.ts';

const CHANGES_ARGUMENT =
  /^(delete|clear|copy|close|sort\.(Slice|SliceStable|Sort|Stable|Ints|Strings)|slices\.(Sort|SortFunc|SortStableFunc|Reverse)|maps\.(Copy|DeleteFunc)|atomic\.(Store|Add|Swap|CompareAndSwap)\w+)$/;
const CHANGES_RECEIVER = /^(Store|Swap|CompareAndSwap|LoadOrStore|LoadAndDelete|Delete|Reset|Set[A-Z]?\w*)$/;
const BASIC_TYPE = /^(u?int(8|16|32|64)?|float(32|64)|byte|rune|string|bool|any)$/;
const PLATFORM_FILE =
  /_(test|aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)\.go$/;

function holdingOf(value: SyntaxNode | undefined, name: string): Holding {
  const text = value?.text ?? '';
  if (!value) return 'shared';
  if (/^&?[\w.[\]*{} ]+\{|^(make|new|(slices|maps|proto)\.(Clone|Collect|Sorted))\(|^nil$/.test(text)) return 'fresh';
  if (text.startsWith('append(')) {
    const [first] = codeIn(fieldOf(value, 'arguments'));
    return first?.text === name || first?.text.endsWith('(nil)') ? 'fresh' : holdingOf(first, name);
  }
  return text.startsWith('*') ? 'copy' : 'shared';
}

const namesOf = (node: SyntaxNode) => node.childrenForFieldName('name').filter((name) => name.isNamed);

export const WRITE_RULES: WriteRules = {
  functions: ['function_declaration', 'method_declaration', 'func_literal'],
  written(node) {
    if (node.type === 'assignment_statement') {
      return codeIn(fieldOf(node, 'left')).flatMap((target) => (target.text === '_' ? [] : { target }));
    }
    const [first] = codeIn(node);
    if (first && ['inc_statement', 'dec_statement'].includes(node.type)) return [{ target: first }];
    const channel = node.type === 'send_statement' || (node.type === 'unary_expression' && node.text.startsWith('<-'));
    if (first && channel) return [{ target: first, inPlace: true }];
    if (!first || node.type !== 'call_expression') return [];
    const argument = CHANGES_ARGUMENT.test(first.text) ? codeIn(fieldOf(node, 'arguments'))[0] : undefined;
    const receiver = CHANGES_RECEIVER.test(fieldOf(first, 'field')?.text ?? '') ? fieldOf(first, 'operand') : undefined;
    const target = argument ?? receiver;
    return target ? [{ target, inPlace: true }] : [];
  },
  step(place) {
    const from = place.type === 'parenthesized_expression' ? codeIn(place)[0] : fieldOf(place, 'operand');
    return from && { from, field: fieldOf(place, 'field')?.text };
  },
  bound(node) {
    if (node.type === 'parameter_declaration') {
      const holds = fieldOf(node, 'type')?.type === 'pointer_type' ? 'shared' : 'copy';
      const isResult = fieldOf(node.parent?.parent, 'result')?.id === node.parent?.id;
      return namesOf(node).map(({ text }) => ({ name: text, holds: isResult ? 'fresh' : holds, declares: true }));
    }
    if (node.type === 'var_spec') {
      const values = codeIn(fieldOf(node, 'value'));
      return namesOf(node).map(({ text }, index) => ({
        name: text,
        holds: values.length === 0 ? 'fresh' : holdingOf(values[index], text),
        declares: true,
      }));
    }
    if (!['short_var_declaration', 'assignment_statement', 'range_clause'].includes(node.type)) return [];
    const values = codeIn(fieldOf(node, 'right'));
    return codeIn(fieldOf(node, 'left')).map(({ text }, index) => ({
      name: text,
      holds: node.type === 'range_clause' ? 'shared' : holdingOf(values[index], text),
      declares: node.children.some((child) => child.type === ':='),
    }));
  },
};

/** The trees of a file and of those that are built with it on every platform. */
async function packageOf(file: SourceFile): Promise<SyntaxNode[]> {
  const folder = join(file.folder, dirname(file.path));
  const names = (await readdir(folder)).filter(
    (name) => /^[^._].*\.go$/.test(name) && !PLATFORM_FILE.test(name) && name !== basename(file.path),
  );
  const texts = await Promise.all(names.map((name) => readText(join(folder, name))));
  const others = texts.filter((text) => /^const\b/m.test(text) && !/^\/\/(go:build| \+build) /m.test(text));
  const nameOf = (root: SyntaxNode) => root.descendantsOfType('package_identifier')[0]?.text;
  const roots = others.map((text) => parseSource('go', text).rootNode);
  return [file.root, ...roots.filter((root) => nameOf(root) === nameOf(file.root))];
}

async function constantBlocks(file: SourceFile): Promise<SyntaxNode[][]> {
  const declarations = (await packageOf(file)).flatMap((root) => codeIn(root));
  return declarations.filter((node) => node.type === 'const_declaration').map(codeIn);
}

export async function constants(file: SourceFile): Promise<(name: string) => boolean> {
  const names = new Set((await constantBlocks(file)).flat().flatMap((spec) => namesOf(spec).map(({ text }) => text)));
  return (name) => names.has(name) || BASIC_TYPE.test(name) || name === 'len';
}

/** The package's enum members: constants of a named type that count up with `iota`. */
export async function enumMembers(file: SourceFile): Promise<string[]> {
  return (await constantBlocks(file)).flatMap((specs) => {
    let counting = false;
    const members = specs.flatMap((spec) => {
      const value = fieldOf(spec, 'value')?.text;
      const type = fieldOf(spec, 'type')?.text ?? 'int';
      if (value) counting = /^iota(\s*[+-]\s*\d+)?$/.test(value) && /^\w+$/.test(type) && !BASIC_TYPE.test(type);
      return counting ? namesOf(spec).flatMap(({ text }) => (text === '_' ? [] : text)) : [];
    });
    // A lone constant, such as `None ID = iota`, names one value of a number.
    return members.length > 1 ? members : [];
  });
}
