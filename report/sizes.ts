import pluralize from 'pluralize';
import { parseValue, viewOf } from '../tools/spec/values.ts';

const LIMIT = /^(max|maximum|most|limit|bound|budget)$/;
const COUNT = /^(n|num|number|count|of)$/;

const wordsOf = (name: string) =>
  name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g)?.map((word) => word.toLowerCase()) ?? [];

/** Nothing for a constant that only names something, such as `Nil = Nil`. */
function constantInWords(name: string, text: string): string | [] {
  const view = viewOf(parseValue(text));
  const words = wordsOf(name);
  const noun = words.filter((word) => !LIMIT.test(word) && !COUNT.test(word)).join(' ');
  const counted = (count: number) => (noun.length > 1 ? pluralize(noun, count, true) : `${name} = ${text}`);
  if (view.kind === 'set') return counted(view.items.length);
  if (view.kind !== 'scalar') return view.kind === 'model' ? [] : `${name} = ${text}`;
  if (typeof view.value === 'boolean') return `${words.join(' ')} ${view.value ? 'on' : 'off'}`;
  const isCount = words.some((word) => LIMIT.test(word) || COUNT.test(word)) || pluralize.isPlural(noun);
  return typeof view.value === 'number' && isCount ? counted(view.value) : `${name} = ${text}`;
}

/** Such as "3 nodes, 2 terms, 1 crash", from `Node = {1, 2, 3}`, `MaxTerm = 2` and `MaxCrashes = 1`. */
export function sizeInWords(constants: string[]): string {
  return constants
    .flatMap((constant) => {
      const [, name = '', text = ''] = /^(\w+) = (.*)$/s.exec(constant) ?? [];
      return constantInWords(name, text.trim());
    })
    .join(', ');
}
