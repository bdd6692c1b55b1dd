import { LOCATION, locationsIn } from '../../tlc/messages.ts';
import { type ConfiguredSpec, copyableCall, effective, originalOf } from '../calls.ts';
import type { Config } from '../config.ts';
import { codeOf, MODULE_HEADER } from '../lexical.ts';
import { filesOf } from '../sources.ts';
import { contains, type Definition, type Source, walk } from '../tree.ts';
import { copyOf, rename } from './definition-copy.ts';
import { ADDED, applyEdits, type Edit, insert, isReplaced, originOf } from './edits.ts';

const SUFFIX = /_tlafit\d+\b/g;
const HEAD = new RegExp(`${MODULE_HEADER.source}\\s*-{4,}(\\s*EXTENDS\\s+\\w+(?:\\s*,\\s*\\w+)*)?`);

/**
 * A private copy of a spec with more definitions, and the way back from its positions to the user's. The user's own
 * definitions stay as they are: a property keeps its meaning when an action's copy of a helper that they share changes.
 */
export class EditedSpec {
  readonly #insertions: Edit[] = [];
  readonly #units: string[] = [];
  readonly #ofRoot: Source[] = [];
  /** The `Name <- Other` lines that the copies need, because their originals have them, and any others. */
  readonly #overrides: Record<string, string> = {};
  #variants = 0;

  /** Every module that gets new text extends the `library`. */
  constructor(
    readonly configured: ConfiguredSpec,
    private readonly library: Source,
  ) {}

  /** What the latest variant added to the names of its copies. */
  get lastSuffix(): string {
    return `_tlafit${this.#variants}`;
  }

  /** Copies `root` and the definitions between it and the edits, each beside its original. Returns the copy's name. */
  variant(root: Definition, edits: Edit[]): string {
    this.#variants++;
    const suffix = this.lastSuffix;
    // One definition of an inner module can have several objects.
    const keyOf = ({ name, range }: Definition) => `${range.source.module} ${range.start} ${name}`;
    const copied = new Map<string, boolean>();
    const write = (definition: Definition, changes: Edit[]) => {
      const text = copyOf(definition, changes, suffix);
      copied.set(keyOf(definition), true);
      if (definition.unnamed) this.append(text);
      else this.#insertions.push(insert(definition.range.source, definition.range.end, text));
    };
    const copy = (definition: Definition): boolean => {
      if (copied.has(keyOf(definition))) return copied.get(keyOf(definition)) === true;
      copied.set(keyOf(definition), false);
      const changes = edits.filter((edit) => contains(definition.range, edit));
      for (const node of walk(definition.body)) {
        const call = copyableCall(this.configured, definition, node);
        if (!call || isReplaced(node, edits) || !copy(call.evaluated)) continue;
        if (!copy(call.named)) write(call.named, []);
        if (call.named !== call.evaluated) this.#overrides[call.named.name + suffix] = call.evaluated.name + suffix;
        changes.push(rename(node.range, call.named.name, suffix));
      }
      if (changes.length > 0 || definition.unnamed) write(definition, changes);
      return copied.get(keyOf(definition)) === true;
    };
    const start = effective(this.configured, root);
    return copy(originalOf(this.configured.spec, start)) ? start.name + suffix : root.name;
  }

  /** Adds declarations and definitions at the end of the root module. */
  append(...units: string[]): void {
    this.#units.push(...units);
  }

  /** Adds `name <- other` to every configuration. */
  override(name: string, other: string): void {
    this.#overrides[name] = other;
  }

  /** Makes the root module extend one more. */
  extend(module: Source): void {
    this.#ofRoot.push(module);
  }

  files(config: Config): Record<string, string> {
    const sources = [...this.#sources(), this.library, ...this.#ofRoot];
    return filesOf(sources, { ...config, overrides: { ...config.overrides, ...this.#overrides } });
  }

  /** Puts the user's own names and lines back into TLC's messages, and drops the ranges that lie in added text. */
  restore<M extends { text: string }>(messages: M[]): M[] {
    const sources = this.#sources();
    const relocate = (written: string) => {
      const [at] = locationsIn(written);
      const source = sources.find(({ module }) => module === at?.module);
      if (!at || !source) return at?.module === this.library.module ? '' : written;
      const [from, to] = [originOf(source, at.line), originOf(source, at.endLine)];
      if (!from || !to) return '';
      return `line ${from.line}, col ${at.column} to line ${to.line}, col ${at.endColumn} of module ${from.module}`;
    };
    return messages.map((each) => ({ ...each, text: each.text.replace(SUFFIX, '').replace(LOCATION, relocate) }));
  }

  #sources(): Source[] {
    return this.configured.spec.sources.map((source, index) => {
      const edits = this.#insertions.filter((edit) => edit.source.module === source.module);
      const units = index === 0 ? this.#units : [];
      if (edits.length + units.length === 0) return source;
      const code = codeOf(source.text).trimEnd();
      const head = HEAD.exec(code);
      const modules = [this.library, ...(index === 0 ? this.#ofRoot : [])].map(({ module }) => module).join(', ');
      edits.push(
        insert(source, head ? head.index + head[0].length : 0, `${head?.[2] ? ',' : ' EXTENDS'} ${modules}`),
        insert(source, code.replace(/=+$/, '').length, units.map((unit) => `${ADDED}${unit}`).join('')),
      );
      return { ...source, text: applyEdits({ source, start: 0, end: source.text.length }, edits) };
    });
  }
}
