import { expect, it } from 'vitest';
import { decodeValues } from '../../tools/probe/languages/rust/debug.ts';

it.each([
  ['Node { term: -2, .. }', 'Node', { term: -2 }],
  [
    'Some(Vote { by: "a\\"\\u{e9}\\n", at: (\'\\\'\', 1e21) })',
    'Option Msg',
    { tag: 'Vote', by: 'a"é\n', at: ["'", 1e21] },
  ],
  ['[Id(7), Id(007), NaN]', 'Vec Id', [7, '007', 'NaN']],
  ['{1: {}}', 'HashMap u8 BTreeSet u8', { $map: [[1, { $set: [] }]] }],
  ['{5, 2, 5}', 'HashMultiSet u8', { $bag: [5, 2, 5] }],
  ['127.0.0.1:80', 'SocketAddr', '127.0.0.1:80'],
  ['Door { 1: 2 }', 'Door', 'Door { 1: 2 }'],
  ['[1, 2', 'Odd', '[1, 2'],
  ['', 'Odd', ''],
])('reads the Debug text %s', (text, type, value) => {
  expect(JSON.parse(decodeValues(JSON.stringify([[text, type]])))).toEqual([value]);
});
