import { groupBy, unique } from '../../base/collections.ts';
import { type Definition, type Fact, outlineOf } from '../parse/outline.ts';
import type { SourceLanguage } from '../parse/parse.ts';
import { lastName } from '../parse/symbols.ts';
import { countMarks, type Mark, type MarkCounts, protocolCases, scoreMarks } from './marks.ts';
import type { Handler, StateField } from './survey-schema.ts';
import { fieldsWrittenBy } from './writes.ts';

/** What one file shows by itself. */
export interface FileAnalysis {
  counts: MarkCounts;
  state: StateField[];
  handlers: { handler: Handler; score: number }[];
  /** Unqualified names, for the reference graph and the focus. */
  defines: string[];
  callees: string[];
}

interface AnalysedFunction {
  definition: Definition;
  writes: string[];
  guardedWrites: string[];
  counts: MarkCounts;
  callees: Set<string>;
}

const SHOWN_MARKS: Mark[] = ['lock', 'atomic', 'send', 'timer'];
const CONSTRUCTOR = /^(__init__|new|New)($|[A-Z_])|_new$/;
/** A field that a handler writes through a call counts for this much of one that it writes itself. */
const INDIRECT_WEIGHT = 0.5;

export function analyseFile(language: SourceLanguage, text: string): FileAnalysis {
  const { definitions, facts } = outlineOf(language, text);
  const fields = facts.filter(({ kind }) => kind === 'field');
  const declared = new Set(fields.map((field) => field.text));
  const functions = definitions
    .filter((definition) => definition.kind === 'function' && !isConstructor(definition))
    .map((definition) => analyseFunction(definition, declared));
  const written = functions.flatMap(({ writes }) => writes);
  return {
    counts: countMarks(facts, unique(written), unique(functions.flatMap(({ guardedWrites }) => guardedWrites))),
    state: stateOf(written, fields),
    handlers: handlersAmong(functions),
    defines: unique(definitions.filter(({ kind }) => kind !== 'scope').map(({ name }) => lastName(name))),
    callees: unique(calleesIn(facts)),
  };
}

/** What a constructor alone writes is configuration, not state. */
function isConstructor({ name }: Definition): boolean {
  const [own = '', owner] = name.split('.').reverse();
  return own === owner || CONSTRUCTOR.test(own);
}

function calleesIn(facts: readonly Fact[]): string[] {
  return facts.filter(({ kind }) => kind === 'call').map(({ text }) => text);
}

function analyseFunction(definition: Definition, declared: ReadonlySet<string>): AnalysedFunction {
  const writes = fieldsWrittenBy(definition, declared);
  const counts = countMarks(definition.facts, writes, []);
  const guardedWrites = counts.lock + counts.atomic > 0 ? writes : [];
  // `log.append()` is another object's method, even where this file has an `append` too.
  const ownCalls = definition.facts.filter(
    ({ receiver }) => receiver === undefined || (/^\w+$/.test(receiver) && !declared.has(receiver)),
  );
  return {
    definition,
    writes,
    guardedWrites,
    counts: { ...counts, guarded: guardedWrites.length },
    callees: new Set(calleesIn(ownCalls)),
  };
}

function stateOf(written: readonly string[], fields: readonly Fact[]): StateField[] {
  const state = new Map<string, StateField>();
  for (const name of written) {
    const declaration = fields.find(({ text }) => text === name);
    const type = declaration?.type?.replace(/\s+/g, ' ');
    state.set(name, { name, type, line: declaration?.line, writers: (state.get(name)?.writers ?? 0) + 1 });
  }
  return [...state.values()].sort((a, b) => b.writers - a.writers);
}

/** A handler is a function that writes state, itself or through the file's other functions, or sends or dispatches. */
function handlersAmong(functions: readonly AnalysedFunction[]): FileAnalysis['handlers'] {
  const byName = groupBy(functions, ({ definition }) => lastName(definition.name));
  const calledBy = (caller: AnalysedFunction) => [...caller.callees].flatMap((name) => byName.get(name) ?? []);
  const reachedWrites = new Map(functions.map((each) => [each, writesReachedFrom(each, calledBy)]));
  const isHandler = (each: AnalysedFunction) =>
    (reachedWrites.get(each)?.length ?? 0) + each.counts.send + each.counts.dispatch > 0;

  return functions.filter(isHandler).map((each) => {
    const { definition, writes, counts } = each;
    const indirectWrites = reachedWrites.get(each)?.filter((field) => !writes.includes(field)) ?? [];
    const calls = calledBy(each).filter((callee) => callee !== each && isHandler(callee));
    return {
      score: scoreMarks({ ...counts, state: writes.length + INDIRECT_WEIGHT * indirectWrites.length }),
      handler: {
        name: definition.name,
        startLine: definition.startLine,
        endLine: definition.endLine,
        writes,
        calls: unique(calls.map((callee) => lastName(callee.definition.name))),
        indirectWrites,
        cases: protocolCases(definition.facts),
        marks: SHOWN_MARKS.filter((mark) => counts[mark] > 0),
      },
    };
  });
}

function writesReachedFrom(start: AnalysedFunction, calledBy: (caller: AnalysedFunction) => AnalysedFunction[]) {
  const reached = new Set([start]);
  // A set's iterator also visits what is added on the way.
  for (const caller of reached) for (const callee of calledBy(caller)) reached.add(callee);
  return unique([...reached].flatMap(({ writes }) => writes));
}
