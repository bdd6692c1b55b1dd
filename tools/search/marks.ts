import type { Action, Route } from '../spec/actions.ts';
import { codeOf, MODULE_HEADER, offsetAt, positionAt } from '../spec/lexical.ts';
import { filesOf } from '../spec/sources.ts';
import { calleeOf, definitionOf, type Expression, LEVEL, type Source, type Spec, textOf, walk } from '../spec/tree.ts';
import { LOCATION, locationsIn } from '../tlc/messages.ts';

/**
 * TLC files a step under `Next` when its action stands below a quantifier over a variable or below a guard. So tlafit
 * runs a private copy of the spec in which each call of an action leaves a mark: a tuple that starts with the action's
 * number, counted from 1.
 */

const MARKS_MODULE = 'TlafitCoverage';

/** jvm/TlafitCoverage.java implements all but TlafitStep, which the configuration replaces. */
const MARKS_TEXT = `---- MODULE ${MARKS_MODULE} ----
TlafitMark(tlafitA) == TRUE
TlafitMarked(tlafitA) == tlafitA
TlafitCount(tlafitA, tlafitB) == TRUE
TlafitSame(tlafitA, tlafitB) == TRUE
TlafitStep(tlafitA) == TRUE
====
`;

export const LAST_MARK = 'TlafitMarked(<<0>>)';

/** `order` sorts the insertions at one offset, so that brackets nest. */
type Insertion = { offset: number; order: number; text: string };

/** A spec with text added to it, and the way back from its positions to the user's. */
export class MarkedSpec {
  private readonly insertions = new Map<string, Insertion[]>();
  private readonly modules: Record<string, string> = { [`${MARKS_MODULE}.tla`]: MARKS_TEXT };

  constructor(
    private readonly spec: Spec,
    private readonly sources: Source[],
    actions: Action[],
    { withArguments = false } = {},
  ) {
    const firstAt = new Map<string, number>();
    const renumbered = new Map<Expression, string[]>();
    for (const [index, action] of actions.entries()) {
      for (const route of action.routes) {
        const place = `${route.site.range.source.module} ${route.site.range.start}`;
        const first = firstAt.get(place);
        if (first === undefined) {
          firstAt.set(place, index + 1);
          this.conjoin(
            route.site,
            `TlafitMark(<<${[index + 1, ...(withArguments ? argumentsOf(route) : [])].join(', ')}>>)`,
          );
        } else if (first !== index + 1) {
          // Two instances of a module share its text, so the call into the second one corrects the number.
          for (const call of instanceCallsOf(spec, route)) {
            renumbered.set(call, [...(renumbered.get(call) ?? []), `@ = ${first} -> ${index + 1}`]);
          }
        }
      }
    }
    for (const [call, arms] of renumbered) {
      this.conjoin(call, `TlafitMark([${LAST_MARK} EXCEPT ![1] = CASE ${arms.join(' [] ')} [] OTHER -> @])`);
    }
  }

  /** Turns an expression into `(expression) /\ conjunct`. All the user's text keeps its column, for the bullets' sake. */
  conjoin({ range: { source, start, end } }: Expression, conjunct: string): void {
    const resume = (offset: number) => `\n${' '.repeat(positionAt(source, offset).column - 1)}`;
    const order = this.insertionsOf(source).length;
    this.insertionsOf(source).push(
      { offset: start, order: source.text.length + order, text: `((${resume(start)}` },
      { offset: end, order: order - start * source.text.length, text: `) /\\ ${conjunct})${resume(end)}` },
    );
  }

  /** Adds definitions at the end of the root module, and a module for them to use. */
  append(definitions: string, extended?: { name: string; text: string }): void {
    const { source } = this.spec;
    const end = /={4,}\s*$/.exec(codeOf(source.text).trimEnd())?.index ?? source.text.length;
    this.insertionsOf(source).push({ offset: end, order: 0, text: `\n${definitions}\n` });
    if (!extended) return;
    this.modules[`${extended.name}.tla`] = extended.text;
    this.insertionsOf(source).push(extension(source, extended.name));
  }

  files(): Record<string, string> {
    return { ...filesOf(this.sources.map((source) => ({ ...source, text: this.textOf(source) }))), ...this.modules };
  }

  /** Rewrites the ranges in a message of TLC's as ranges in the user's files, and drops those that lie in added text. */
  relocate(message: string): string {
    return message.replace(LOCATION, (written) => {
      const [location] = locationsIn(written);
      const source = this.sources.find(({ module }) => module === location?.module);
      if (!location || !source) return location?.module === MARKS_MODULE ? '' : written;
      const marked = { text: this.textOf(source) };
      const start = this.originalOffset(source, offsetAt(marked, location.line, location.column));
      const end = this.originalOffset(source, offsetAt(marked, location.endLine, location.endColumn) + 1);
      if (start === end) return '';
      const [from, to] = [positionAt(source, start), positionAt(source, end - 1)];
      return `line ${from.line}, col ${from.column} to line ${to.line}, col ${to.column} of module ${source.module}`;
    });
  }

  private insertionsOf(source: Source): Insertion[] {
    const insertions = this.insertions.get(source.module) ?? [extension(source, MARKS_MODULE)];
    this.insertions.set(source.module, insertions);
    return insertions;
  }

  private sorted(source: Source): Insertion[] {
    return (this.insertions.get(source.module) ?? []).toSorted((a, b) => a.offset - b.offset || a.order - b.order);
  }

  private textOf(source: Source): string {
    const insertions = this.sorted(source);
    const pieces = insertions.map(
      ({ offset, text }, index) => text + source.text.slice(offset, insertions[index + 1]?.offset),
    );
    return source.text.slice(0, insertions[0]?.offset) + pieces.join('');
  }

  private originalOffset(source: Source, markedOffset: number): number {
    let offset = markedOffset;
    for (const insertion of this.sorted(source)) {
      if (offset > insertion.offset) offset = Math.max(insertion.offset, offset - insertion.text.length);
    }
    return offset;
  }
}

/** Makes a module extend another. One that has no EXTENDS gets it with the first. */
function extension(source: Source, module: string): Insertion {
  const header = new RegExp(`${MODULE_HEADER.source}\\s*-{4,}(\\s*EXTENDS\\s+\\w+(?:\\s*,\\s*\\w+)*)?`).exec(
    codeOf(source.text),
  );
  const offset = header ? header.index + header[0].length : 0;
  const first = module === MARKS_MODULE;
  return { offset, order: first ? -1 : 0, text: first && !header?.[2] ? ` EXTENDS ${module} ` : `, ${module} ` };
}

/** The arguments of an action's call, if each is a value on one line. */
function argumentsOf({ site }: Route): string[] {
  const args = site.kind === 'apply' && calleeOf(site) ? site.args : [];
  const plain = args.every(
    ({ kind, level, range }) => kind !== 'operator' && level <= LEVEL.state && range.line === range.endLine,
  );
  return plain ? args.map(textOf) : [];
}

/** The calls by which a route first enters an instance. */
function instanceCallsOf(spec: Spec, { dispatchers }: Route): Expression[] {
  const index = dispatchers.findIndex((name) => name.includes('!'));
  const caller = definitionOf(spec, dispatchers[index - 1] ?? '');
  return caller ? [...walk(caller.body)].filter((node) => calleeOf(node)?.name === dispatchers[index]) : [];
}
