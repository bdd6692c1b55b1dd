/** Makes JSON of the text that `Debug` writes. */
import { isNumber } from 'lossless-json';
import { textOfBytes } from '../../../base/text.ts';

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\p{L}\p{N}_.-]+|\S/gsu;
const PIECE = /\\u\{(\w+)\}|\\x(\w\w)|\\(.)|[^\\]+/gsu;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' };
const WRAPPERS = ['Some', 'Cell', 'RefCell'];

/** A value, and the key or the field's name before it. */
type DebugItem = { key?: string; json: string };

function unquoted(literal: string): string {
  const pieces = [...literal.slice(1, -1).matchAll(PIECE)].map(([plain, point, byte, letter]) => {
    if (byte) return Buffer.from(byte, 'hex');
    return Buffer.from(point ? String.fromCodePoint(Number(`0x${point}`)) : (ESCAPES[letter ?? ''] ?? letter ?? plain));
  });
  return textOfBytes(Buffer.concat(pieces));
}

/** The words of the value's type tell an empty set from an empty map, and a struct from a variant. */
function jsonOf(text: string, types: string[]): string {
  const tokens = (text.match(TOKEN) ?? []).reverse();
  const eat = (token: string) => tokens.at(-1) === token && tokens.pop() === token;
  const joined = (items: DebugItem[]) => items.map(({ json }) => json).join();

  /** `depth` counts the sets and maps around the value. */
  function value(depth: number): string {
    const token = tokens.pop() ?? '';
    if (token === '[' || token === '(') return `[${joined(items(token, depth))}]`;
    if (token === '{') return collection(items(token, depth + 1), depth);
    if (/^["']./s.test(token)) return JSON.stringify(unquoted(token));
    if (token === 'None') return 'null';
    if (isNumber(token) || token === 'true' || token === 'false') return token;
    if (!/^[\p{L}\p{N}_.-]/u.test(token)) throw new SyntaxError();
    const opener = ['(', '{'].find(eat);
    return opener ? named(token, items(opener, depth)) : JSON.stringify(token);
  }

  function items(opener: string, depth: number): DebugItem[] {
    const closer = ')]}'.charAt('([{'.indexOf(opener));
    const found: DebugItem[] = [];
    while (!eat(closer)) {
      const first = eat('..') ? undefined : value(depth);
      if (first) found.push(eat(':') ? { key: first, json: value(depth) } : { json: first });
      if (!eat(',') && tokens.at(-1) !== closer) throw new SyntaxError();
    }
    return found;
  }

  function collection(members: DebugItem[], depth: number): string {
    const type = types.filter((word) => /(Set|Map|Multiset|Multimap)$/.test(word))[depth] ?? '';
    const isSet = members[0] ? !members[0].key : /Set$/i.test(type);
    if (members.some(({ key }) => !key !== isSet)) throw new SyntaxError();
    const kind = /Multi/.test(type) ? '$bag' : isSet ? '$set' : '$map';
    return `{"${kind}":[${members.map(({ key, json }) => (key ? `[${key},${json}]` : json))}]}`;
  }

  function named(name: string, parts: DebugItem[]): string {
    const isType = types.includes(name);
    if (parts.length === 1 && (WRAPPERS.includes(name) || (isType && !parts[0]?.key))) return joined(parts);
    const fields = parts.map(({ key, json }, index) => `${key ?? `"v${index}"`}:${json}`);
    if (fields.some((field) => !field.startsWith('"'))) throw new SyntaxError();
    return `{${isType ? fields : [`"tag":"${name}"`, ...fields]}}`;
  }

  const json = value(0);
  if (tokens.length > 0) throw new SyntaxError();
  return json;
}

/** The tracer logs each value as its `Debug` text and its type. Text that no derive would write becomes a string. */
export function decodeValues(payload: string): string {
  const values = (JSON.parse(payload) as [string, string][]).map(([text, type]) => {
    try {
      return jsonOf(text, type.split(' '));
    } catch {
      return JSON.stringify(text);
    }
  });
  return `[${values}]`;
}
