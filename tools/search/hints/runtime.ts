import { advice } from '../../base/advice.ts';
import { clip, singleSpaced } from '../../base/text.ts';
import type { ConfiguredSpec } from '../../spec/calls.ts';
import { type Diagnostic, diagnosticAt } from '../../spec/diagnostic-schema.ts';
import type { Model } from '../../spec/model.ts';
import { calleeOf, definitionOf, isWritten, type Range } from '../../spec/tree.ts';
import { CODE, type Location, locationsIn, type Message } from '../../tlc/messages.ts';
import type { SearchResult } from '../search.ts';
import { liesIn } from '../verdict.ts';
import { branchWithout } from './assignments.ts';

type Context = ConfiguredSpec & Partial<Model>;

const MAX_MESSAGE_LENGTH = 800;
/** TLC gives the place of an error in one of these, after the behaviour that leads to it. */
const STACK_CODES: number[] = [CODE.nestedExpression, CODE.valueError];
const CONSTANT_PROPERTY = /^The \w+ of (\S+) is equal to/;

/** TLC gives most evaluation errors one code, so these go by its wording. One that misses costs only the hint. */
const HINTS: [RegExp, string | ((definition: string, matched: string) => string)][] = [
  [
    /unbounded CHOOSE/,
    (name) =>
      `TLC can only choose from a finite set: write CHOOSE x \\in S : P. For a value unlike any other, put CONSTANT ${name} = ${name} in the .cfg file.`,
  ],
  [/unbounded (\\[AE]|quantifier)/, 'Give the quantifier a finite set: \\A x \\in S : P.'],
  [
    /(enumer|cardinality)[\s\S]*\bSeq\(/i,
    'Seq(S) is infinite, so TLC can test membership in it but not list it. Use UNION {[1..n -> S] : n \\in 0..MaxLength}.',
  ],
  [
    /(enumer|cardinality)[\s\S]*\b(Nat|Int|STRING)\b/i,
    'TLC can test membership in an infinite set but not list it. Use a finite set such as 0..Max, with Max a constant.',
  ],
  [
    /Attempted to (check equality|compare)/,
    'TLC compares only values of one kind. For "none", use a model value (CONSTANT Nil, and Nil = Nil in the .cfg file) or a value of the same kind, such as 0.',
  ],
  [
    /is either undefined[\s\S]*(\]'|\.\w+'|'\[.*\]|'\.\w+) *=/,
    "Priming a part of a variable does not assign it. Write x' = [x EXCEPT ![i] = value].",
  ],
  [
    /identifier (\w+) is either undefined[^\n]*\n.*\w\s*<-\s*\1\b/,
    (_, variable) =>
      `TLC cannot follow an UNCHANGED through this substitution. Write UNCHANGED ${variable} itself, or give ${variable}' a value before it is read.`,
  ],
  [
    /identifier \w+ is either undefined/,
    "A variable is read before it has a value. Put the conjunct x' = ... (in Init, x = ...) before every use of it.",
  ],
  [
    /nonexistent field|select field/,
    'The value lacks this field. Test which kind of record it is first, or give every record the field.',
  ],
  [
    /domain|out of bounds/,
    'The argument is outside the domain. Guard it with x \\in DOMAIN f first. Sequences start at 1.',
  ],
  [/TLCGet\("?[a-z]+"?\) was undefined/, `This needs TLC 1.8.0. ${advice('newerJar')}`],
  [/empty sequence/, 'Guard it with s # <<>> first.'],
  [/no element of S satisfied/, 'CHOOSE found nothing. Guard it with \\E x \\in S : P first.'],
  [/CASE with no conditions true/, 'Add [] OTHER -> ..., or a guard that rules this case out.'],
  [/\bOverflow|too big/, "TLC's integers have 32 bits. Bound the counter with a guard or a CONSTRAINT."],
  [/StackOverflow/, 'A recursion does not end. Check its base case.'],
  [/non-boolean|boolean.*but|expected.*bool/i, "An action is a formula: write x' = value, not the value alone."],
];

/** Turns the first failure of a TLC run into positions in the user's files, with the fix where it is known. */
export function runtimeDiagnostics(result: SearchResult, context: Context): [Diagnostic, ...Diagnostic[]] {
  const { spec, initParts } = context;
  const { failure } = result;
  const init = initParts?.map((part) => calleeOf(part) ?? part)[0]?.range;
  const at = (range: Range | undefined, message: string, hint?: string) =>
    diagnosticAt(range?.source ?? spec.source, range, message, hint);
  if (failure?.code === CODE.noInitialState || (!failure && result.counts.states === 0)) {
    return [
      at(init, 'No state satisfies the initial predicate.', 'Look for an empty set, or two conjuncts that contradict.'),
    ];
  }
  if (!failure)
    return [at(undefined, `TLC ended without a verdict. ${clip(result.printed.join('\n'), MAX_MESSAGE_LENGTH)}`)];

  const unset = [...failure.text.matchAll(/^(?:\/\\ )?(\w+) = null$/gm)].map(([, name]) => name);
  if (unset.length > 0 && /not a legal state|not completely specified by the initial/.test(failure.text)) {
    const message = `The initial predicate gives no value to ${unset.join(', ')}.`;
    return [at(init, message, `Add a conjunct ${unset[0]} = ... to it.`)];
  }
  const [first, ...rest] = unassignedVariables(failure, result.messages, context);
  return first ? [first, ...rest] : [evaluationError(failure, result, context)];
}

function unassignedVariables(failure: Message, messages: Message[], { spec, actions = [] }: Context): Diagnostic[] {
  const lastState = messages.findLast(({ code }) => code === CODE.state)?.text ?? '';
  // A constraint or a property that reads the variable fails before TLC notices that it is missing.
  const read = /identifier (\w+) is either undefined/.exec(failure.text)?.[1];
  const isMissing = (name: string) =>
    name === read ||
    (failure.code === CODE.incompleteNextState && new RegExp(`\\b${name} = null$`, 'm').test(lastState));
  if (!spec.variables.some(({ name }) => isMissing(name))) return [];
  return actions.flatMap(({ name: action, bodies, routes }) => {
    const gaps = spec.variables.flatMap((variable) => {
      const framed = routes.every(({ frame }) => frame.some((part) => !branchWithout(variable, part)));
      const branch = framed ? undefined : bodies.map((body) => branchWithout(variable, body)).find(Boolean);
      return branch ? [{ name: variable.name, range: branch.range }] : [];
    });
    const first = gaps.find(({ name }) => isMissing(name));
    if (!first) return [];
    const names = gaps.map(({ name }) => name).join(', ');
    const hint = `Add /\\ UNCHANGED ${gaps.length > 1 ? `<<${names}>>` : names}, or ${first.name}' = ..., in every branch.`;
    const message = `The action ${action} leaves ${names} unassigned.`;
    return { ...diagnosticAt(first.range.source, first.range, message, hint), action };
  });
}

function evaluationError(failure: Message, { messages, property }: SearchResult, { spec, actions = [] }: Context) {
  const stack = messages.filter(({ code }) => STACK_CODES.includes(code)).flatMap(({ text }) => locationsIn(text));
  const sourceOf = ({ module }: Location) => spec.modules.find(({ name }) => name === module)?.source;
  const frames = [...stack, ...locationsIn(failure.text)].filter((frame) => sourceOf(frame)?.text);
  const innermost = frames.at(-1);
  const enclosing = innermost
    ? spec.definitions.find((d) => isWritten(d) && liesIn(innermost, d.range))
    : definitionOf(spec, property ?? CONSTANT_PROPERTY.exec(failure.text)?.[1] ?? '');
  const source = (innermost ? sourceOf(innermost) : enclosing?.range.source) ?? spec.source;
  const message = bareTextOf(failure);
  const lines = innermost ? source.text.split('\n').slice(innermost.line - 1, innermost.endLine) : [];
  const hint =
    failure.code === CODE.assumptionFalse
      ? 'Change the constants in the .cfg file, or the assumption.'
      : hintFor(`${message}\n${lines.join(' ')}`, enclosing?.name ?? 'Name');
  const action = frames
    .flatMap((frame) => actions.find(({ definition }) => liesIn(frame, definition.range)) ?? [])
    .at(-1)?.name;
  return { ...diagnosticAt(source, innermost ?? enclosing?.range, message, hint), action };
}

function hintFor(text: string, definition: string): string | undefined {
  const [pattern, hint] = HINTS.find(([pattern]) => pattern.test(text)) ?? [];
  return typeof hint === 'function' ? hint(definition, pattern?.exec(text)?.[1] ?? '') : hint;
}

/** Without TLC's preamble, Java's stack, and the range that the diagnostic already has. */
function bareTextOf({ text }: Message): string {
  const bare = text
    .replace(/^TLC threw an unexpected exception[\s\S]*?The exception was a \S+\s*:?/, '')
    .replace(/^(\s+at .*|line \d+, col \d+ to line \d+, col \d+ of module \w+\s*)$/gm, '');
  return clip(singleSpaced(bare), MAX_MESSAGE_LENGTH);
}
