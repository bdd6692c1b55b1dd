import { outlineOf } from './outline.ts';
import type { SourceLanguage } from './parse.ts';

/** The functions and types that a file defines, in the order of the text. */
export function symbolsOf(language: SourceLanguage, text: string) {
  return outlineOf(language, text, { keepTests: true }).definitions.flatMap(({ name, kind, startLine, endLine }) =>
    kind === 'scope' ? [] : [{ name, kind, startLine, endLine }],
  );
}

/** The symbols with this name, or else those whose name ends with it. `::` reads as a dot. Overloads are all given. */
export function symbolsNamed<T extends { name: string }>(symbols: readonly T[], name: string): T[] {
  const wanted = name.replaceAll('::', '.');
  const exact = symbols.filter((symbol) => symbol.name === wanted);
  return exact.length > 0 ? exact : symbols.filter((symbol) => symbol.name.endsWith(`.${wanted}`));
}

/** Each way to write a qualified name, from the whole of it down to its last part. */
export const shortFormsOf = (qualified: string) =>
  qualified.split('.').map((_, index, parts) => parts.slice(index).join('.'));

/** `Outer.Inner.method` is `method`. */
export function lastName(qualified: string): string {
  return qualified.slice(qualified.lastIndexOf('.') + 1);
}
