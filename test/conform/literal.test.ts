import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LiteralWriter } from '../../tools/conform/binding/literal.ts';
import { project } from '../../tools/conform/binding/projection.ts';
import { ANY_KEY, Selection } from '../../tools/conform/binding/selection.ts';
import { decodeStrings, encodeStrings, encodeText } from '../../tools/conform/binding/strings.ts';
import { quote } from '../../tools/spec/values.ts';
import { runTlc } from '../../tools/tlc/tlc.ts';
import { parseTrace } from '../../tools/trace/read.ts';

const parsed = (json) => parseTrace(`{"v":${json}}`, 't').events[0].value;
const write = (json, ...paths) =>
  new LiteralWriter('T').write(project(parsed(json), new Selection(paths.length ? paths : [[]]), 't.ndjson:7'));

describe('values written as TLA+', () => {
  it('mean to TLC what the JSON means', async () => {
    const writer = new LiteralWriter('T');
    const literal = (value) => writer.write(project(value, new Selection([[]])));
    const texts = [...new Set(fc.sample(fc.string({ unit: 'binary' }), { seed: 1, numRuns: 200 }))];
    const awkward = ['ā', 'ȁ', '\x01', '\\u{101}', '`a', "a'", '本', '😀', '\ud83d', '(*', '====', '"\\\n\t\r\f'];
    const wide = { $map: Array.from({ length: 2000 }, (_, key) => [key, -key]) };
    const facts = [
      `${literal({ a: [1, true], b: { c: null } })} = [a |-> <<1, TRUE>>, b |-> [c |-> Null]]`,
      `${literal({ 'a-b': 1, IF: 2, 0: 3, WF_x: 4, ok: 5 })}.ok = 5`,
      `${literal({ 'a-b': 1, 日本: 2 })}${encodeStrings('["日本"]')} = 2`,
      `${literal({ $set: [{ $set: [2, 1] }, { $set: [] }] })} = {{}, {1, 2}}`,
      `${literal({
        $map: [
          [{ id: 1 }, 'x'],
          [null, 'y'],
        ],
      })}[[id |-> 1]] = "x"`,
      `${literal(wide)} = [k \\in 0..1999 |-> -k]`,
      `${literal([{}, { $map: [] }])} = <<<<>>, <<>>>>`,
      `${literal(-(2 ** 31))} + ${literal(2 ** 31 - 1)} = -1`,
      `${literal('Zoë')} = "Zoë"`,
      `Cardinality(${literal({ $set: texts })}) = ${texts.length}`,
      `Cardinality(${literal({ $set: awkward })}) = ${awkward.length}`,
    ];
    const module = `---- MODULE L ----\nEXTENDS Integers, FiniteSets, TLC\nCONSTANT Null\n${writer.definitions()}
ASSUME PrintT(<<\n${facts.join(',\n')}>> = [k \\in 1..${facts.length} |-> TRUE])\n====`;
    const files = { 'L.tla': module, 'L.cfg': 'CONSTANT Null = Null' };
    const { printed, parserOutput } = await runTlc({ files, module: 'L', timeoutMs: 120_000, warm: true });
    expect(printed.filter(Boolean), parserOutput).toEqual(['TRUE']);
  });

  it('hold one record literal for each shape, however many records there are', () => {
    const writer = new LiteralWriter('T');
    const texts = [1, 2, 3].map((n) => writer.write({ n, inner: { n } }));
    expect(texts.join()).not.toContain('|->');
    expect(writer.definitions().match(/==/g)).toHaveLength(2);
  });

  it('leave out the fields that nothing reads', () => {
    const line = '{"ts":1.5,"log":[{"term":1,"id":18446744073709551615}],"by":{"a":{"n":2,"x":0.5}}}';
    expect(write(line, ['v', 'log', 'term'])).toBe('TRecord3(TRecord2(<<TRecord1(1)>>))');
    expect(write(line, ['v', 'by', ANY_KEY, 'n'])).toBe('TRecord4(TRecord3(TRecord2(TRecord1(2))))');
    expect(write('{"$map":[["a",{"n":1,"x":0.5}]]}', ['v', 'a', 'n'])).toContain('"a" :> TRecord1(1)');
  });

  it('show their text again as it was', () => {
    expect(decodeStrings(quote(encodeText('节点 `😀`')))).toBe('"节点 `😀`"');
  });

  it.each([
    ['[1, 2147483648]', /^t.ndjson:7: v\[2\] is 2147483648, which does not fit .* `rank: \[\[v\]\]`/],
    ['{"id":18446744073709551615}', 'v.id is 18446744073709551615,'],
    ['1.00000000000000000001', 'v is 1.00000000000000000001, which is not a 32-bit integer'],
    ['{"$set":[1,"a"]}', 'has numbers and strings as members'],
    ['{"$map":[[1,1],[1,2]]}', 'the same key twice'],
  ])('refuse %s, and never round it', (json, message) => {
    expect(() => write(json)).toThrow(message);
  });
});
