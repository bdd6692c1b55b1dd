import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Pair } from 'yaml';

export type Keys = readonly PropertyKey[];

function resolved(document: Document, node: unknown): Node | undefined {
  if (isAlias(node)) return node.resolve(document);
  return isNode(node) ? node : undefined;
}

function pairOf(document: Document, map: Node | undefined, key: string): Pair | undefined {
  if (!isMap(map)) return undefined;
  const named = (name: string) =>
    map.items.find((pair) => isScalar(pair.key) && (pair.key.source === name || String(pair.key.value) === name));
  const merged = resolved(document, named('<<')?.value);
  const sources = isSeq(merged) ? merged.items : [merged];
  return named(key) ?? sources.map((source) => pairOf(document, resolved(document, source), key)).find(Boolean);
}

/** Where some keys lead in a document, or as near to it as the document goes. */
export function offsetOf(document: Document, keys: Keys): number {
  let node = resolved(document, document.contents);
  let offset = node?.range?.[0] ?? 0;
  for (const key of keys) {
    // Schemas turn a single item into a list of one, so its index has no counterpart in the file.
    if (key === 0 && !isSeq(node)) continue;
    const pair = pairOf(document, node, String(key));
    const item = isSeq(node) && typeof key === 'number' ? node.items[key] : undefined;
    const start = pair?.key ?? item;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = resolved(document, pair ? pair.value : item);
  }
  return offset;
}
