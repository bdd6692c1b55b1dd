import { z } from 'zod';
import { clip, didYouMean } from '../text.ts';
import type { Keys } from './places.ts';

type Issue = z.core.$ZodIssue;

/** One thing wrong with a file's data. `at` is where to point, when that is deeper than what the message names. */
export interface DataProblem {
  keys: Keys;
  at?: Keys;
  message: string;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};
export const SPLIT_HINT =
  'Inside { } and [ ], YAML splits text at each comma: put the whole expression in single quotes.';

/** Whether a text closes a bracket that it did not open, or the reverse, as the halves of `F(a, b)` do. */
export function looksSplit(text: string): boolean {
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return count(/\(|<</g) !== count(/\)|>>/g);
}

/** Makes zod list an object's keys where it meets an unknown one; the issue itself does not carry them. */
export const listKnownKeys: z.core.$ZodErrorMap = (issue) =>
  issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject
    ? Object.keys(issue.inst.shape).join(', ')
    : undefined;

/** Edit distance counts two swapped letters twice, which in a short key is as far as another word. */
function suggest(typed: string, names: string[]): string {
  const letters = (name: string) => [...name.toLowerCase()].sort().join('');
  const reordered = names.filter((name) => letters(name) === letters(typed));
  return didYouMean(typed, reordered) || didYouMean(typed, names);
}

function describe(input: unknown): string {
  if (input === null) return 'nothing';
  if (Array.isArray(input)) return 'a list';
  return typeof input === 'object' ? 'keys with values' : clip(JSON.stringify(input), 60);
}

function quotingHint(input: unknown): string {
  if (input === null) return '';
  if (Array.isArray(input)) return ' YAML reads text that starts with [ as a list: put it in single quotes.';
  if (typeof input !== 'object') return ' Put it in single quotes.';
  return ' YAML reads text that starts with { or holds ": " as keys with values: put it in single quotes.';
}

function wrongValue(keys: Keys, input: unknown, expected: string[]): DataProblem {
  const key = String(keys.at(-1));
  const wanted = [...new Set(expected)];
  if (input === undefined) return { keys: keys.slice(0, -1), message: `the key ${key} is missing` };
  if (input === null && looksSplit(key)) return { keys, message: `this key has no value. ${SPLIT_HINT}` };
  const hint = wanted.includes('text') ? quotingHint(input) : '';
  const offer = typeof input === 'string' ? suggest(input, wanted) : '';
  const list = new Intl.ListFormat('en', { type: 'disjunction' }).format(wanted);
  return { keys, message: `expected ${list}, but found ${describe(input)}.${hint}${offer}` };
}

/** What a value should have been, if the issue rejects it as a whole and not for something inside it. */
function expectedBy(issue: Issue): string[] | undefined {
  if (issue.path.length > 0) return undefined;
  if (issue.code === 'invalid_type') return [KINDS[issue.expected] ?? issue.expected];
  if (issue.code === 'invalid_value') return issue.values.map(String);
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return undefined;
  const options = issue.errors.map(([first]) => first && expectedBy(first));
  return options.every((option) => option !== undefined) ? options.flat() : undefined;
}

function unknownKey(keys: Keys, key: string, known: string): DataProblem {
  const hint = looksSplit(key) ? ` ${SPLIT_HINT}` : suggest(key, known.split(', ')) || ` The keys here are ${known}.`;
  return { keys, at: [...keys, key], message: `unknown key ${clip(key, 60)}.${hint}` };
}

/** The problems of the option that the writer most likely meant: one of the right type, with the fewest faults. */
function likeliestOption(options: Issue[][], keys: Keys, data: unknown): DataProblem[] {
  const candidates = options
    .filter(([first]) => first && !expectedBy(first))
    .map((issues) => problemsOf(issues, data, keys));
  const cost = (problems: DataProblem[]) =>
    problems.length - problems.filter(({ message }) => message.includes('Did you mean')).length / 2;
  return candidates.sort((a, b) => cost(a) - cost(b))[0] ?? [];
}

function dataAt(data: unknown, keys: Keys): unknown {
  return keys.reduce(
    (inner, key) => (typeof inner === 'object' && inner !== null ? Reflect.get(inner, key) : undefined),
    data,
  );
}

function explain(issue: Issue, data: unknown, above: Keys): DataProblem[] {
  const keys = [...above, ...issue.path];
  const expected = expectedBy({ ...issue, path: [] });
  // A schema's own message says more than a type can.
  if (expected && /^Invalid /.test(issue.message)) return [wrongValue(keys, dataAt(data, keys), expected)];
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(keys, key, issue.message));
  if (issue.code === 'invalid_union' && issue.errors.length > 0) return likeliestOption(issue.errors, keys, data);
  if (issue.code !== 'invalid_key') return [{ keys, message: issue.message }];
  const hint = looksSplit(String(keys.at(-1))) ? `. ${SPLIT_HINT}` : '';
  return issue.issues.map(({ message }) => ({ keys, message: message + hint }));
}

/** Turns zod's issues, found with `listKnownKeys`, into messages for the writer of the file. */
export function problemsOf(issues: readonly Issue[], data: unknown, above: Keys = []): DataProblem[] {
  const problems = issues.flatMap((issue) => explain(issue, data, above));
  // A key that is missing because it was misspelt is one mistake, not two.
  const isMisspelt = ({ keys, message }: DataProblem) => {
    const missing = /^the key (.+) is missing$/.exec(message)?.[1];
    return problems.some(
      (other) => String(other.keys) === String(keys) && other.message.endsWith(`Did you mean ${missing}?`),
    );
  };
  return problems.filter((problem) => !isMisspelt(problem));
}
