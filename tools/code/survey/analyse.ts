import { groupBy, groupsOf, memoized, unique } from '../../base/collections.ts';
import { outlineOf, type SourceDefinition, textsOf } from '../parse/outline.ts';
import type { SourceLanguage } from '../parse/parse.ts';
import { lastName } from '../parse/symbols.ts';
import { countMarks, type Mark, protocolCases, scoreMarks } from './marks.ts';
import type { Handler } from './survey-schema.ts';
import { fieldsWrittenBy } from './written-fields.ts';

type AnalysedFunction = ReturnType<typeof analyseFunction>;

const SHOWN_MARKS: Mark[] = ['lock', 'atomic', 'send', 'timer'];
const CONSTRUCTOR = /^(__init__|new|New)($|[A-Z_])|_new$/;
/** A field that a handler writes through a call counts for this much of one that it writes itself. */
const INDIRECT_WEIGHT = 0.5;

/** What one file shows by itself. `defines` and `callees` are unqualified names, for the reference graph and the focus. */
export function analyseFile(language: SourceLanguage, text: string) {
  const { definitions, facts } = outlineOf(language, text);
  const declared = new Set(textsOf(facts, 'field'));
  const functions = definitions
    .filter((definition) => definition.kind === 'function' && !isConstructor(definition))
    .map((definition) => analyseFunction(definition, declared));
  const written = functions.flatMap(({ writes }) => writes);
  const state = groupsOf(written, (name) => name).map(({ 0: name, length: writers }) => {
    const { type, line } = facts.find(({ kind, text }) => kind === 'field' && text === name) ?? {};
    return { name, type: type?.replace(/\s+/g, ' '), line, writers };
  });
  const guarded = unique(functions.flatMap(({ counts, writes }) => (counts.guarded > 0 ? writes : [])));
  return {
    counts: countMarks(facts, state.length, guarded.length),
    state: state.sort((a, b) => b.writers - a.writers),
    handlers: handlersAmong(functions),
    defines: unique(definitions.filter(({ kind }) => kind !== 'scope').map(({ name }) => lastName(name))),
    callees: unique(textsOf(facts, 'call')),
  };
}

/** What a constructor alone writes is configuration, not state. */
function isConstructor({ name }: SourceDefinition): boolean {
  const [own = '', owner] = name.split('.').reverse();
  return own === owner || CONSTRUCTOR.test(own);
}

function analyseFunction(definition: SourceDefinition, declared: ReadonlySet<string>) {
  const writes = fieldsWrittenBy(definition, declared);
  const counts = countMarks(definition.facts, writes.length, 0);
  if (counts.lock + counts.atomic > 0) counts.guarded = writes.length;
  // `log.append()` is another object's method, even where this file has an `append` too.
  const ownCalls = definition.facts.filter(
    ({ receiver }) => !receiver || (/^\w+$/.test(receiver) && !declared.has(receiver)),
  );
  return { ...definition, writes, counts, callees: unique(textsOf(ownCalls, 'call')) };
}

/** A handler is a function that writes state, itself or through the file's other functions, or sends or dispatches. */
function handlersAmong(functions: readonly AnalysedFunction[]): { handler: Handler; score: number }[] {
  const byName = groupBy(functions, ({ name }) => lastName(name));
  const calledBy = ({ callees }: AnalysedFunction) => callees.flatMap((name) => byName.get(name) ?? []);
  const reachedWrites = memoized((start: AnalysedFunction) => {
    const reached = new Set([start]);
    // A set's iterator also visits what is added on the way.
    for (const caller of reached) for (const callee of calledBy(caller)) reached.add(callee);
    return unique([...reached].flatMap(({ writes }) => writes));
  });
  const isHandler = (each: AnalysedFunction) =>
    reachedWrites(each).length + each.counts.send + each.counts.dispatch > 0;

  return functions.filter(isHandler).map((each) => {
    const { name, startLine, endLine, facts, writes, counts } = each;
    const indirectWrites = reachedWrites(each).filter((field) => !writes.includes(field));
    const called = calledBy(each).filter((callee) => callee !== each && isHandler(callee));
    const calls = unique(called.map((callee) => lastName(callee.name)));
    const marks = SHOWN_MARKS.filter((mark) => counts[mark] > 0);
    return {
      score: scoreMarks({ ...counts, state: writes.length + INDIRECT_WEIGHT * indirectWrites.length }),
      handler: { name, startLine, endLine, writes, calls, indirectWrites, cases: protocolCases(facts), marks },
    };
  });
}
