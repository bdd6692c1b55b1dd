import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';

/** Anchors come before their aliases, so an alias is kept wherever its changed anchor says what is wanted. */
function changed(document: Document, node: unknown, wanted: unknown): unknown {
  const now = isNode(node) ? node.toJS(document, { maxAliasCount: -1 }) : node;
  if (isDeepStrictEqual(now, wanted)) return node;
  if (isScalar(node) && typeof wanted === 'string') return Object.assign(node, { value: wanted });
  if (isSeq(node) && Array.isArray(wanted) && wanted.length === node.items.length) {
    for (const [index, item] of wanted.entries()) node.items[index] = changed(document, node.items[index], item);
    return node;
  }
  if (!isMap(node) || typeof wanted !== 'object' || !wanted)
    return document.createNode(wanted, { aliasDuplicateObjects: false });
  const added = Object.keys(wanted).filter((key) => !Object.hasOwn(now, key));
  // A key that takes the place of another keeps its comments.
  for (const key of Object.keys(now).filter((one) => !Object.hasOwn(wanted, one))) {
    const own = node.items.find((pair) => isScalar(pair.key) && pair.key.value === key)?.key;
    if (isScalar(own) && added.length > 0) own.value = added.shift();
    else node.delete(key);
  }
  for (const [key, value] of Object.entries(wanted)) {
    const isInherited = !node.has(key) && isDeepStrictEqual(node.toJS(document, { maxAliasCount: -1 })[key], value);
    if (!isInherited) node.set(key, changed(document, node.get(key, true), value));
  }
  return node;
}

/** The text with other data, and with its comments, quotes and anchors. `edit` changes a copy of the data in place. */
export function editYaml<T>(text: string, edit: (data: T) => void): string {
  const document: Document = parseDocument(text, { merge: true });
  const before = JSON.stringify(document.toJS({ maxAliasCount: -1 }));
  const wanted = JSON.parse(before);
  edit(wanted);
  if (JSON.stringify(wanted) === before) return text;
  changed(document, document.contents, JSON.parse(JSON.stringify(wanted)));
  const edited = document.toString({ lineWidth: 0, flowCollectionPadding: /\{ \w/.test(text) });
  return text.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited;
}
