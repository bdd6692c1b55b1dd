import { advice } from '../../base/advice.ts';
import { didYouMean } from '../../base/text.ts';
import { type Diagnostic, diagnosticAt } from '../diagnostic-schema.ts';
import { codeOf, namesListedAfter, offsetAt, offsetOfWord, type Position, positionAt } from '../lexical.ts';
import type { Source } from '../tree.ts';
import { BORROWED_OPERATORS } from './mistakes.ts';
import { belowEndHint } from './module-end.ts';
import { plusCalHint } from './pluscal.ts';

const STANDARD_MODULES: Record<string, string> = {
  Naturals: 'Nat + - * ^ < > \\leq \\geq <= >= =< % \\div ..',
  Integers: 'Int -.',
  Sequences: 'Seq Len Append Head Tail SubSeq SelectSeq \\o',
  FiniteSets: 'Cardinality IsFiniteSet',
  Bags: 'IsABag BagToSet SetToBag BagIn EmptyBag BagUnion SubBag BagOfAll BagCardinality CopiesIn \\oplus \\ominus',
  TLC: 'Print PrintT Assert ToString Permutations SortSeq RandomElement TLCGet TLCSet TLCEval :> @@',
};

const MODULES_ELSEWHERE: [RegExp, string][] = [
  [/^(TLAPS|\w+Theorems|\w+Induction)$/, `It belongs to the proof system. ${advice('proofModules')}`],
  [/^TLCExt$/, `It came with TLC 1.8.0. ${advice('newerJar')}`],
];

/** What other languages have built in. */
const EXPECTED_NAMES: [RegExp, string][] = [
  [/^(true|false)$/i, 'Write TRUE or FALSE, in capitals.'],
  [/^(Boolean|Bool)$/i, 'The set of truth values is BOOLEAN.'],
  [/^String$/i, 'The set of strings is STRING.'],
  [/^Max$/i, 'Define it first: Max(S) == CHOOSE m \\in S : \\A n \\in S : m >= n'],
  [/^Min$/i, 'Define it first: Min(S) == CHOOSE m \\in S : \\A n \\in S : m <= n'],
  [/^Range$/, 'Define it first: Range(f) == {f[x] : x \\in DOMAIN f}'],
  [/^Last$/, 'Define it first: Last(s) == s[Len(s)]'],
  [/^\/$/, 'Integer division is \\div.'],
];

/** One of SANY's semantic errors, with its fix where that is known. */
export function nameDiagnostic(
  message: string,
  source: Source,
  position: Position | undefined,
  sources: Source[],
): Diagnostic {
  const code = codeOf(source.text);
  const offset = position ? offsetAt(source, position.line, position.column) : 0;

  const unknown = /^Unknown operator: `(.+)'\.$|^Could not find declaration or definition of symbol '(.+)'\.$/.exec(
    message,
  );
  if (unknown) {
    const name = unknown[1] ?? unknown[2] ?? '';
    const plusCal = plusCalHint(source);
    const what = name === '-.' ? 'The minus sign' : name;
    const hint = belowEndHint(source, name) ?? hintForName(name, source, offset, sources);
    return plusCal ?? diagnosticAt(source, position, `${what} is not defined here.`, hint);
  }

  const module = /^Cannot find source file for module (\w+)/.exec(message)?.[1];
  if (module) {
    const known = MODULES_ELSEWHERE.find(([pattern]) => pattern.test(module))?.[1];
    const guess = didYouMean(module, Object.keys(STANDARD_MODULES)).trim();
    const hint = known || guess || `Put ${module}.tla ${advice('otherModule')}`;
    return diagnosticAt(source, offsetOfWord(code, module), message, hint);
  }
  return diagnosticAt(source, position, message, hintForUse(message, code.slice(offset)));
}

function hintForUse(message: string, rest: string): string | undefined {
  const [, name, arity] = /^The operator (\S+) requires (\d+) argument/.exec(message) ?? [];
  if (arity === '0')
    return `${name} takes no arguments. If it is a function or a sequence, write ${name}[...], not ${name}(...).`;
  if (name && /^\w+\s*\[/.test(rest)) return `${name} is an operator, so write ${name}(...), not ${name}[...].`;
  if (/Multiply-defined|already defined/.test(message)) {
    return 'Rename one of the two. No name can hide another, not even a parameter or a bound name.';
  }
  if (/^Level error in applying operator (UNCHANGED|')/.test(message))
    return 'What is primed here already holds a prime.';
  if (/^(\[\] followed by action|<> followed by action)/.test(message)) return 'Write [][A]_vars or <><<A>>_vars.';
  return undefined;
}

function hintForName(name: string, source: Source, offset: number, sources: Source[]): string {
  const module = Object.entries(STANDARD_MODULES).find(([, names]) => names.split(' ').includes(name))?.[0];
  const order = /^\w+$/.test(name) ? hintForOrder(name, source, offset) : undefined;
  if (order) return order;
  if (module) return `Add ${module} to EXTENDS, on the line after the module's header.`;
  const known = BORROWED_OPERATORS[name] ?? EXPECTED_NAMES.find(([pattern]) => pattern.test(name))?.[1];
  if (known) return known;
  if (/^(nil|null|none|undefined|nothing)$/i.test(name)) {
    return `Declare CONSTANT ${name}, and put CONSTANT ${name} = ${name} in the .cfg file: that makes it a value unlike any other.`;
  }
  const declared = sources.flatMap(({ text }) => declaredIn(codeOf(text))).filter((other) => other !== name);
  const guess =
    name.length > 2 ? didYouMean(name, [...declared, ...Object.values(STANDARD_MODULES).join(' ').split(' ')]) : '';
  return (
    guess.trim() ||
    `Define it above its first use, declare it as a CONSTANT or a VARIABLE, or write "${name}" if it is a string.`
  );
}

function declaredIn(code: string): string[] {
  const defined = [...code.matchAll(/(\w+)\s*(?:\([^()]*\))?\s*==(?!=)/g)].map(([, name = '']) => name);
  return [...namesListedAfter('VARIABLES?|CONSTANTS?', code), ...defined];
}

/** For a name that the module does introduce, but too late. */
function hintForOrder(name: string, source: Source, offset: number): string | undefined {
  const code = codeOf(source.text);
  const definitions = [...code.matchAll(/^[ \t]{0,2}(\w+)\s*(\([^()]*\)|\[.*\])?\s*==(?!=)/gm)];
  const enclosing = definitions.findLast(({ index }) => index < offset);
  if (enclosing?.[1] === name && enclosing[2]?.startsWith('(')) {
    const blanks = enclosing[2].split(',').fill('_').join(', ');
    return `An operator that calls itself needs this line before it: RECURSIVE ${name}(${blanks})`;
  }
  const declaration = new RegExp(`\\b(?:VARIABLE|CONSTANT)S?\\s+(?:\\w+\\s*,\\s*)*${name}\\b`, 'g');
  const later = [...definitions.filter((match) => match[1] === name), ...code.matchAll(declaration)].find(
    ({ index }) => index > offset,
  );
  if (!later) return undefined;
  return `${name} is introduced on line ${positionAt(source, later.index).line}, after this use. Move it above: TLA+ reads from the top.`;
}
