import { codeOf, positionAt, withoutComments } from '../lexical.ts';
import type { Source } from '../tree.ts';

/** For a name that is not defined: says so if its definition stands after the module, where SANY reads nothing. */
export function belowEndHint(source: Source, name: string): string | undefined {
  const end = codeOf(source.text).trimEnd().length;
  const head = new RegExp(`^[ \\t]*${name.replace(/\W/g, '\\$&')}\\s*(\\(.*?\\)|\\[.*?\\])?\\s*==`, 'm');
  const offset = withoutComments(source.text.slice(end)).search(head);
  if (offset < 0) return undefined;
  const [own, last] = [end + offset, end].map((at) => positionAt(source, at).line);
  return `${name} stands at line ${own}, below the ==== at line ${last} that ends the module. Move it above that.`;
}
