import pluralize from 'pluralize';
import { canonical } from '../tools/spec/changes.ts';
import { parseValue, viewOf } from '../tools/spec/values.ts';

const LIMIT = /^(max|maximum|most|limit|bound|budget)$/;
const COUNT = /^(n|num|number|count|of)$/;

const wordsOf = (name: string) =>
  name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g)?.map((word) => word.toLowerCase()) ?? [];

const membersOf = (text: string) => {
  const view = viewOf(parseValue(text));
  return view.kind === 'set' ? view.items.map(canonical) : undefined;
};

/** Nothing for a constant that only names something, such as `Nil = Nil`. `earlier` are the values before it. */
function constantInWords(name: string, text: string, earlier: string[]): string | [] {
  const view = viewOf(parseValue(text));
  const words = wordsOf(name);
  const noun = words.filter((word) => !LIMIT.test(word) && !COUNT.test(word)).join(' ');
  const counted = (count: number) => (noun.length > 1 ? pluralize(noun, count, true) : `${name} = ${text}`);
  const members = membersOf(text);
  if (members?.length === 0) return `no ${words.join(' ')}`;
  // The nodes that may restart are not so many restarts.
  const isPart = earlier.some((other) => members?.every((member) => membersOf(other)?.includes(member)));
  if (members) return isPart ? `${words.join(' ')} ${text}` : counted(members.length);
  if (view.kind !== 'scalar') return view.kind === 'model' ? [] : `${name} = ${text}`;
  if (typeof view.value === 'boolean') return `${words.join(' ')} ${view.value ? 'on' : 'off'}`;
  const isCount = words.some((word) => LIMIT.test(word) || COUNT.test(word)) || pluralize.isPlural(noun);
  return typeof view.value === 'number' && isCount ? counted(view.value) : `${name} = ${text}`;
}

/** Such as "3 nodes, 2 terms, 1 crash", from `Node = {1, 2, 3}`, `MaxTerm = 2` and `MaxCrashes = 1`. */
export function sizeInWords(constants: string[]): string {
  const pairs = constants.map((constant) => /^(\w+) = (.*)$/s.exec(constant.trim()) ?? []);
  const texts = pairs.map(([, , text = '']) => text);
  return pairs.flatMap(([, name = '', text = ''], at) => constantInWords(name, text, texts.slice(0, at))).join(', ');
}
