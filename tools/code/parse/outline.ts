import { parseSource, queryOf, type SourceLanguage, type SyntaxNode } from './parse.ts';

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

export interface SourceFact {
  kind: (typeof FACT_KINDS)[number];
  text: string;
  start: number;
  line: number;
  type?: string;
  receiver?: string;
  arguments?: string;
}

export interface SourceDefinition {
  kind: (typeof DEFINITION_KINDS)[number];
  /** Qualified with dots in every language: `Outer.Inner.method`. */
  name: string;
  start: number;
  end: number;
  startLine: number;
  endLine: number;
  /** For a function, what it holds outside the named functions nested in it. */
  facts: SourceFact[];
}

/** What a file defines and does, in the order of the text and in the same terms for every language. */
export function outlineOf(language: SourceLanguage, source: string, { keepTests = false } = {}) {
  const matches = queryOf(language)
    .matches(parseSource(language, source))
    .map(
      ({ captures }): Record<string, SyntaxNode> => Object.fromEntries(captures.map(({ name, node }) => [name, node])),
    );
  const tests = matches.flatMap(({ test }) => (test && !keepTests ? { from: test.startIndex, to: test.endIndex } : []));
  const textOf = (node?: SyntaxNode) => node && source.slice(node.startIndex, node.endIndex);
  const found = <Kind extends string>(kinds: readonly Kind[]) =>
    matches
      .flatMap((captures) => kinds.flatMap((kind) => (captures[kind] ? { kind, node: captures[kind], captures } : [])))
      .map((match) => ({ ...match, start: match.node.startIndex, line: match.node.startPosition.row + 1 }))
      .filter(({ start }) => !tests.some(({ from, to }) => from <= start && start < to))
      .sort((a, b) => a.start - b.start);

  const definitions = found(DEFINITION_KINDS).map(({ kind, node, captures, start, line }): SourceDefinition => {
    const parts = [captures.owner, captures.name].flatMap((part) => textOf(part) ?? []);
    const name = parts.map(plainName).join('.');
    return { kind, name, start, end: node.endIndex, startLine: line, endLine: node.endPosition.row + 1, facts: [] };
  });
  const facts = found(FACT_KINDS).map(({ kind, node, captures, start, line }): SourceFact => {
    const [type, receiver, list] = ['field.type', 'call.receiver', 'call.arguments'].map((part) =>
      textOf(captures[part]),
    );
    return { kind, text: source.slice(start, node.endIndex), start, line, type, receiver, arguments: list };
  });
  nest(definitions, facts);
  return { definitions, facts };
}

export function textsOf(facts: readonly SourceFact[], ...kinds: SourceFact['kind'][]): string[] {
  return facts.filter(({ kind }) => kinds.includes(kind)).map(({ text }) => text);
}

/** `*Queue[T]`, `&'a mut Queue<T>` and `Queue<T>` are all `Queue`; `Queue<T>::push` is `Queue.push`. */
export function plainName(written: string): string {
  const [path = '', operator = ''] = written.split(/(?=\boperator\b)/);
  let name = path;
  for (let last = ''; last !== name; ) [last, name] = [name, name.replace(/<[^<>]*>|\[[^[\]]*\]/g, '')];
  return (name.replace(/'\w+|\b(mut|dyn)\b|[*&]/g, '').replaceAll('::', '.') + operator).replace(/\s+/g, '');
}

/** Qualifies each definition by those around it, and hands each fact to the innermost function that holds it. */
function nest(definitions: SourceDefinition[], facts: SourceFact[]): void {
  let open: SourceDefinition[] = [];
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
