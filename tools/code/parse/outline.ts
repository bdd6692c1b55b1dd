import { readFileSync } from 'node:fs';
import type Parser from 'tree-sitter';
import { compileQuery, parseSource, type SourceLanguage, type SyntaxNode } from './parse.ts';

/**
 * `function`, `type` and `scope` come with a `@name`, and with an `@owner` where it does not enclose them.
 * A scope only qualifies the names inside it.
 */
const DEFINITION_KINDS = ['function', 'type', 'scope'] as const;

/**
 * - `field`: a field or a global that is declared, with `@field.type`. `constant`: a member of an enumeration.
 * - `parameter`, `local`: a name bound in a function. `fresh`: a local that holds an object built right there.
 * - `write`: the target of an assignment. `call`: a callee's name, with `@call.receiver` and `@call.arguments`.
 * - `case`: a label of a switch. `lock`, `send`: the language's own syntax for them.
 *
 * Whatever lies inside a `@test` is dropped.
 */
const FACT_KINDS = [
  'field',
  'constant',
  'parameter',
  'local',
  'fresh',
  'write',
  'call',
  'case',
  'lock',
  'send',
] as const;

export type FactKind = (typeof FACT_KINDS)[number];

export interface Fact {
  kind: FactKind;
  text: string;
  start: number;
  line: number;
  type?: string;
  receiver?: string;
  arguments?: string;
}

export interface Definition {
  kind: (typeof DEFINITION_KINDS)[number];
  /** Qualified with dots in every language: `Outer.Inner.method`. */
  name: string;
  start: number;
  end: number;
  startLine: number;
  endLine: number;
  /** For a function, what it holds outside the named functions nested in it. */
  facts: Fact[];
}

export interface Outline {
  /** In the order of the text. */
  definitions: Definition[];
  /** Every fact of the file. */
  facts: Fact[];
}

type Captures = Partial<Record<string, SyntaxNode>>;

const queries = new Map<SourceLanguage, Parser.Query>();

function queryOf(language: SourceLanguage): Parser.Query {
  const query =
    queries.get(language) ??
    compileQuery(language, readFileSync(new URL(`queries/${language}.scm`, import.meta.url), 'utf8'));
  queries.set(language, query);
  return query;
}

/** What a file defines and does, in the same terms for every language. All that is particular lies in queries/. */
export function outlineOf(language: SourceLanguage, text: string, { keepTests = false } = {}): Outline {
  const matches = queryOf(language)
    .matches(parseSource(language, text))
    .map(({ captures }): Captures => Object.fromEntries(captures.map(({ name, node }) => [name, node])));
  const tests = matches.flatMap(({ test }) => (test && !keepTests ? [[test.startIndex, test.endIndex] as const] : []));
  const inOrder = <T extends { start: number }>(items: T[]) =>
    items
      .filter(({ start }) => !tests.some(([from, to]) => from <= start && start < to))
      .sort((a, b) => a.start - b.start);
  const definitions = inOrder(matches.flatMap((captures) => definitionIn(captures, text)));
  const facts = inOrder(matches.flatMap((captures) => factIn(captures, text)));
  nest(definitions, facts);
  return { definitions, facts };
}

/** `*Queue[T]`, `&'a mut Queue<T>` and `Queue<T>` are all `Queue`; `Queue<T>::push` is `Queue.push`. */
export function plainName(written: string): string {
  const [path = '', operator = ''] = written.split(/(?=\boperator\b)/);
  let name = path;
  for (let last = ''; last !== name; ) [last, name] = [name, name.replace(/<[^<>]*>|\[[^[\]]*\]/g, '')];
  return (name.replace(/'\w+|\b(mut|dyn)\b|[*&]/g, '').replaceAll('::', '.') + operator).replace(/\s+/g, '');
}

function textOf(node: SyntaxNode | undefined, text: string): string | undefined {
  return node && text.slice(node.startIndex, node.endIndex);
}

function definitionIn(captures: Captures, text: string): Definition[] {
  const kind = DEFINITION_KINDS.find((candidate) => captures[candidate]);
  const node = kind && captures[kind];
  if (!kind || !node) return [];
  const parts = [captures.owner, captures.name].flatMap((part) => textOf(part, text) ?? []);
  return [
    {
      kind,
      name: parts.map(plainName).join('.'),
      start: node.startIndex,
      end: node.endIndex,
      startLine: node.startPosition.row + 1,
      endLine: node.endPosition.row + 1,
      facts: [],
    },
  ];
}

function factIn(captures: Captures, text: string): Fact[] {
  const kind = FACT_KINDS.find((candidate) => captures[candidate]);
  const node = kind && captures[kind];
  if (!kind || !node) return [];
  const start = node.startIndex;
  return [
    {
      kind,
      text: text.slice(start, node.endIndex),
      start,
      line: node.startPosition.row + 1,
      type: textOf(captures['field.type'], text),
      receiver: textOf(captures['call.receiver'], text),
      arguments: textOf(captures['call.arguments'], text),
    },
  ];
}

/** Qualifies each definition by those around it, and hands each fact to the innermost function that holds it. */
function nest(definitions: Definition[], facts: Fact[]): void {
  let open: Definition[] = [];
  for (const item of [...definitions, ...facts].sort((a, b) => a.start - b.start)) {
    open = open.filter(({ end }) => item.start < end);
    if ('facts' in item) {
      const outer = open.at(-1);
      if (outer) item.name = `${outer.name}.${item.name}`;
      open.push(item);
    } else {
      open.findLast(({ kind }) => kind === 'function')?.facts.push(item);
    }
  }
}
