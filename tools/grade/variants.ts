import { type Definition, type Expression, type Parameter, type Source, textOf, walk } from '../spec/tree.ts';
import { type ConfiguredSpec, copyableCall, effective, originalOf, usedBy } from './calls.ts';
import { applyEdits, contains, type Edit, resumeAt, type Span } from './edits.ts';

/** The ending of a variant's name. */
export const VARIANT_SUFFIX = /_tlafit\d+\b/g;

/** Adds `suffix` to the first `name` in a span. */
function rename({ source, start, end }: Span, name: string, suffix: string): Edit {
  const at = start + source.text.slice(start, end).search(new RegExp(`\\b${name}\\b`));
  return { source, start: at, end: at + name.length, text: name + suffix };
}

function bindersOf(node: Expression): (Definition | Parameter)[] {
  if (node.kind === 'let') return node.definitions.flatMap((each) => [each, ...each.params]);
  return node.kind === 'apply' ? node.bounds.flatMap(({ names }) => names) : [];
}

function copyOf(definition: Definition, edits: Edit[], suffix: string): string {
  const { name, params, range } = definition;
  const nodes = [...walk(definition.body)];
  const uses = nodes.filter((node) => 'operator' in node && node.operator.name === name);
  // A body may bind its definition's own name, which in a copy would clash with the original above it.
  const binders = [...params, ...nodes.flatMap(bindersOf)].filter((binder) => binder.name === name);
  const renames = [definition, ...uses, ...binders].map((node) => rename(node.range, name, suffix));
  const isRecursive = uses.some((node) => usedBy(node) === definition);
  const isFunction = new RegExp(`^(LOCAL\\s+)?${name}\\s*\\[`).test(textOf(definition));
  const blanks = params.length > 0 ? `(${params.map(() => '_').join(', ')})` : '';
  const declaration = isRecursive && !isFunction ? `RECURSIVE ${name}${suffix}${blanks}` : '';
  return `\n${declaration}${resumeAt(range.source, range.start)}${applyEdits(range, [...edits, ...renames])}`;
}

/**
 * Edited copies of definitions, each beside its original and so in the same scope. The originals stay as they are:
 * a property keeps its meaning when an action's copy of a helper that they share is mutated.
 */
export class Variants {
  /** The `Name <- Other` lines that the copies need, because their originals have them. */
  readonly overrides: Record<string, string> = {};
  readonly #copies = new Map<Definition, string[]>();
  readonly #configured: ConfiguredSpec;
  #count = 0;

  constructor(configured: ConfiguredSpec) {
    this.#configured = configured;
  }

  /** Copies `root` and the definitions between it and the edits. Returns the name of what stands for `root`. */
  add(root: Definition, edits: Edit[]): string {
    const suffix = `_tlafit${++this.#count}`;
    const copied = new Map<Definition, boolean>();
    const write = (definition: Definition, changes: Edit[]) => {
      copied.set(definition, true);
      this.#copies.set(definition, [...(this.#copies.get(definition) ?? []), copyOf(definition, changes, suffix)]);
    };
    const copy = (definition: Definition): boolean => {
      if (copied.has(definition)) return copied.get(definition) === true;
      copied.set(definition, false);
      const changes = edits.filter((edit) => contains(definition.range, edit));
      for (const node of walk(definition.body)) {
        const call = copyableCall(this.#configured, definition, node);
        if (!call || edits.some((edit) => contains(edit, node.range)) || !copy(call.evaluated)) continue;
        if (!copy(call.named)) write(call.named, []);
        if (call.named !== call.evaluated) this.overrides[call.named.name + suffix] = call.evaluated.name + suffix;
        changes.push(rename(node.range, call.named.name, suffix));
      }
      if (changes.length > 0) write(definition, changes);
      return changes.length > 0;
    };
    const start = effective(this.#configured, root);
    return copy(originalOf(this.#configured.spec, start)) ? start.name + suffix : root.name;
  }

  /** The new text of each module that holds a variant, by module name. */
  modules(): Map<string, string> {
    const insertions = [...this.#copies].map(
      ([{ range }, texts]): Edit => ({ source: range.source, start: range.end, end: range.end, text: texts.join('') }),
    );
    const edited = (source: Source) => applyEdits({ source, start: 0, end: source.text.length }, insertions);
    const sources = new Set(insertions.map(({ source }) => source));
    return new Map([...sources].map((source) => [source.module, edited(source)]));
  }
}
