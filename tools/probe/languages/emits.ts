/** The code that probes and helpers add, as far as all languages spell it alike. */
import { InputError } from '../../base/errors.ts';
import type { Emit, ProbedFunction, SourceFile } from './language.ts';
import { at } from './wraps.ts';

export const HELPERS = 'helpers';
/** Comments that say who is blamed for a compile error between them: a probe's id, or `HELPERS`. */
export const owned = (owner: string, code: string) => (code ? `/*<${owner}*/${code}/*>*/ ` : '');
export const OWNED = /\/\*<(\S+?)\*\/.*?\/\*>\*\//gs;
export const helpersAtEnd = ({ text }: SourceFile, code: string) =>
  at(text.length, code && `\n${owned(HELPERS, `\n${code}\n`)}\n`);

/** What keeps one probe out of its file, where the others could go in. */
export class RefusedProbe extends InputError {
  constructor(
    readonly probe: string | undefined,
    message: string,
  ) {
    super(message);
  }
}

/** The code that logs some records. */
export type Logging = (emits: readonly Emit[]) => string;

export function logging(spell: (emit: Emit) => string): Logging {
  return (emits) => emits.map((emit) => owned(emit.probe, spell(emit))).join('');
}

/** What runs on the way out of a function, given the flag that its `release` code sets. */
export function leaving({ exit, late }: ProbedFunction, released: string, code: Logging): string {
  return `if (${released}) { ${code(late)}} else { ${code(exit)}} `;
}

/** Whether code names this variable, and not just a field, a part of a path or a part of a longer name. */
function holds(code = '', name: string): boolean {
  return name.startsWith('$') ? code.includes(name) : new RegExp(`(?<![\\w.:])${name}\\b`).test(code);
}

export function mentions(emits: readonly Emit[], name: string): boolean {
  return emits.some(({ when, values }) => [when, ...values].some((code) => holds(code, name)));
}

/** For where `name` is out of scope: a value that needs it becomes `nothing`, and a condition does not hold. */
export function without(emits: readonly Emit[], name: string, nothing: string): Emit[] {
  return emits
    .filter(({ when }) => !holds(when, name))
    .map((emit) => ({ ...emit, values: emit.values.map((code) => (holds(code, name) ? nothing : code)) }));
}
