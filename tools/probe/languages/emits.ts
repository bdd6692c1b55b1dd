/** For languages in which a name is in scope on some ways out of a function and not on others. */
import type { Emit } from './language.ts';

/** The name as a variable: not a field, a part of a path or a part of a longer name. */
function holds(code: string | undefined, name: string): boolean {
  return code?.match(/(?<![\w.:])\$?\w+/g)?.includes(name) ?? false;
}

export function mentions(emits: readonly Emit[], name: string): boolean {
  return emits.some(({ when, values }) => [when, ...values].some((code) => holds(code, name)));
}

/** A value that needs `name` becomes `nothing`, and a condition that needs it does not hold. */
export function without(emits: readonly Emit[], name: string, nothing: string): Emit[] {
  return emits
    .filter(({ when }) => !holds(when, name))
    .map((emit) => ({ ...emit, values: emit.values.map((code) => (holds(code, name) ? nothing : code)) }));
}
