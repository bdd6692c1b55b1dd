import { InputError } from '../../base/errors.ts';
import { withoutComments } from '../../spec/lexical.ts';
import type { Binding } from './binding.ts';

/** A binding's TLA+ as text, before SANY sees it. */

/** A path into the binding, such as `['events', 'Vote', 0, 'when']`. */
export type Key = (string | number)[];

const NAME = /(?<![\w\\])\w*[A-Za-z]\w*/g;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const DECLARING = new Set(
  'EXTENDS INSTANCE MODULE VARIABLE VARIABLES CONSTANT CONSTANTS ASSUME ASSUMPTION AXIOM THEOREM LOCAL'.split(' '),
);
/** With these, a value could depend on something besides the state and the line. */
const IMPURE =
  /^(TLCSet|TLCGet|TLCGetOrDefault|TLCGetAndSet|JavaTime|Random(Element|Subset|SetOfSubsets)|IO(Env|Exec)\w*)$/;

export function formatKey(binding: Binding, key: Key): string {
  const isOnlyCase = key[0] === 'events' && binding.events[key[1] ?? '']?.length === 1;
  const steps = key.filter((_, index) => !(isOnlyCase && index === 2));
  const spell = (step: string | number) =>
    /^[A-Za-z_]\w*$/.test(`${step}`) ? `.${step}` : `[${JSON.stringify(step)}]`;
  return steps.map(spell).join('').slice(1);
}

export function bindingError(binding: Binding, key: Key, problem: string): InputError {
  return new InputError(`${binding.path}:${binding.lineOf(key)}: ${formatKey(binding, key)}: ${problem}`);
}

export function namesIn(text: string): string[] {
  return withoutComments(text).match(NAME) ?? [];
}

/** What would let a text be more than an expression, or than definitions, once it is put in a module. */
export function problemWith(text: string): string | undefined {
  const code = withoutComments(`${text}\n.`);
  if (!code.endsWith('.')) return 'a comment is not closed';
  if (/[`"]/.test(code.replace(/"[ \t]*"/g, ''))) return 'a string is not closed';
  if (/={4}|-{4}/.test(code)) return 'a row of = or - would end the module';
  const open: string[] = [];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    const closer = CLOSERS[bracket];
    if (closer) open.push(closer);
    else if (open.pop() !== bracket) return `a ${bracket} closes nothing`;
  }
  if (open.length > 0) return `a ${open.pop()} is missing`;
  const banned = namesIn(text).find((name) => DECLARING.has(name) || IMPURE.test(name));
  return banned && `a binding cannot use ${banned}; its expressions depend on the state and the line alone`;
}

/** Replaces names, but not the fields of records, nor anything in a string or a comment. */
export function renamed(text: string, names: ReadonlyMap<string, string>): string {
  if (names.size === 0) return text;
  const code = withoutComments(text);
  return text.replace(NAME, (name, offset: number) => {
    const before = code.slice(0, offset);
    const after = code.slice(offset + name.length);
    const isField =
      /(?<!\.)\.\s*$|!$/.test(before) || /^\s*\|->/.test(after) || (/\[\s*$/.test(before) && /^\s*:(?!>)/.test(after));
    return isField || !code.startsWith(name, offset) ? name : (names.get(name) ?? name);
  });
}
