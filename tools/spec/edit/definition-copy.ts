import { usedBy } from '../calls.ts';
import { offsetOfWord } from '../lexical.ts';
import { builtinOf, type Definition, type Expression, type Parameter, type Span, walk } from '../tree.ts';
import { applyEdits, type Edit, resumeAt } from './edits.ts';

/** Adds `suffix` to the first `name` in a span. */
export function rename({ source, start, end }: Span, name: string, suffix: string): Edit {
  const at = start + offsetOfWord(source.text.slice(start, end), name);
  return { source, start: at, end: at + name.length, text: name + suffix };
}

function bindersOf(node: Expression): (Definition | Parameter)[] {
  if (node.kind === 'let') return node.definitions.flatMap((each) => [each, ...each.params]);
  return node.kind === 'apply' ? node.bounds.flatMap(({ names }) => names) : [];
}

/** The text of an edited definition, under its name with `suffix`. */
export function copyOf(definition: Definition, edits: Edit[], suffix: string): string {
  const { name, params, range } = definition;
  if (definition.unnamed) return `${name}${suffix} ==${resumeAt(range.source, range.start)}${applyEdits(range, edits)}`;
  const nodes = [...walk(definition.body)];
  const uses = nodes.filter((node) => 'operator' in node && node.operator.name === name);
  // A body may bind its definition's own name, which in a copy would clash with the original above it.
  const binders = [...params, ...nodes.flatMap(bindersOf)].filter((binder) => binder.name === name);
  const renames = [definition, ...uses, ...binders].map((node) => rename(node.range, name, suffix));
  const isRecursive = uses.some((node) => usedBy(node) === definition);
  const isFunction = builtinOf(definition.body) === '$RecursiveFcnSpec';
  const blanks = params.length > 0 ? `(${params.map(() => '_').join(', ')})` : '';
  const declaration = isRecursive && !isFunction ? `RECURSIVE ${name}${suffix}${blanks}` : '';
  return `\n${declaration}${resumeAt(range.source, range.start)}${applyEdits(range, [...edits, ...renames])}`;
}
