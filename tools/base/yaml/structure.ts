import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, type Node, type YAMLMap } from 'yaml';
import { groupsOf } from '../collections.ts';
import { plural } from '../text.ts';

/** Limits on the data once its aliases are expanded. A small file can stand for a huge or an endless value. */
const MAX_VALUES = 200_000;
const MAX_NESTING = 64;
/** The parser searches the whole document for each alias. */
const MAX_ALIASES = 5000;

export const TOO_DEEP = `nested deeper than the limit of ${MAX_NESTING} levels`;

/** Something wrong with the text of a file, at an offset in it. */
export interface Fault {
  offset: number;
  message: string;
}

/** Finds duplicate keys, aliases without an anchor and data past the limits, before any alias is expanded. */
export function structureFaults(document: Document, lineAt: (offset: number) => number): Fault[] {
  const faults: Fault[] = [];
  /** The number of values under each anchor, which is infinite until the anchor's own node ends. */
  const anchors = new Map<string, number>();
  let aliases = 0;
  const refuse = (node: Node, message: string) => faults.push({ offset: node.range?.[0] ?? 0, message });
  // The parser's own check for this takes quadratic time.
  const checkKeys = ({ items }: YAMLMap) => {
    const keys = items.map(({ key }) => key).filter(isScalar);
    for (const [first, ...again] of groupsOf(keys, ({ value }) => String(value))) {
      const line = lineAt(first.range?.[0] ?? 0);
      for (const key of again) refuse(key, `the key ${key.value} is already given on line ${line}`);
    }
  };
  const sizeOf = (node: unknown, depth: number): number => {
    if (isPair(node)) return sizeOf(node.key, depth) + sizeOf(node.value, depth);
    if (!isNode(node)) return 0;
    if (isAlias(node)) {
      const size = anchors.get(node.source) ?? 0;
      if (++aliases === MAX_ALIASES + 1) refuse(node, `over the limit of ${plural(MAX_ALIASES, 'alias', 'aliases')}`);
      if (size === 0)
        refuse(node, `no anchor &${node.source} stands above this alias. If it is text, put it in single quotes.`);
      return size;
    }
    if (depth > MAX_NESTING) {
      refuse(node, TOO_DEEP);
      return 1;
    }
    if (node.anchor) anchors.set(node.anchor, Number.POSITIVE_INFINITY);
    if (isMap(node)) checkKeys(node);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const size = items.reduce<number>((sum, item) => sum + sizeOf(item, depth + 1), 1);
    if (node.anchor) anchors.set(node.anchor, size);
    return size;
  };
  const tooLarge = {
    offset: 0,
    message: `over the limit of ${plural(MAX_VALUES, 'value')}, with its aliases expanded`,
  };
  return sizeOf(document.contents, 0) <= MAX_VALUES ? faults : [...faults, tooLarge];
}
