/**
 * Before 1.8.0, functions that TLC has not yet enumerated share their pending EXCEPTs, and enumerating one spoils those
 * of the others (tlaplus/tlaplus#1302). Their values are then wrong, in silence. This redirects the one call at fault.
 */
import { unzipSync } from 'fflate';

const VALUES = 'tlc2/value/impl';
const FAULTY = `${VALUES}/FcnLambdaValue`;
const EXCEPTS = `[L${VALUES}/ValueExcept;`;

/** The class file format: tags of constants, the sizes of those that have a fixed one, and instructions. */
const TAG = { text: 1, class: 7, field: 9, method: 10, nameAndType: 12 };
const SIZES: Record<number, number> = { 5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2 };
const [GET_FIELD, CALL_VIRTUAL, CALL_STATIC] = [0xb4, 0xb6, 0xb8];
const COUNT_AT = 8;

const short = (number: number) => [number >> 8, number & 0xff];
const text = (value: string) => [TAG.text, ...short(value.length), ...Buffer.from(value)];

/** Each constant in words, by its index, and the offset at which they end. */
function constantsOf(file: Buffer): { names: string[]; end: number } {
  const offsets: number[] = [];
  let end = COUNT_AT + 2;
  for (let index = 1; index < file.readUInt16BE(COUNT_AT); index++) {
    offsets[index] = end;
    const tag = file.readUInt8(end);
    const size = tag === TAG.text ? 2 + file.readUInt16BE(end + 1) : (SIZES[tag] ?? 4);
    // A long or a double takes two indexes.
    if (tag !== TAG.text && size === 8) index++;
    end += 1 + size;
  }
  function nameAt(at = 0): string {
    const [tag, first] = [file.readUInt8(at), file.readUInt16BE(at + 1)];
    if (tag === TAG.text) return file.toString('latin1', at + 3, at + 3 + first);
    if (tag === TAG.class) return nameAt(offsets[first]);
    const isPair = [TAG.field, TAG.method, TAG.nameAndType].includes(tag);
    return isPair ? `${nameAt(offsets[first])} ${nameAt(offsets[file.readUInt16BE(at + 3)])}` : '';
  }
  return { names: offsets.map((at) => nameAt(at)), end };
}

/** The class to put before the jar's own, by its path. None for a jar that lacks the fault. */
export function mendedClasses(jar: Uint8Array): Record<string, Uint8Array> {
  const path = `${FAULTY}.class`;
  const original = unzipSync(jar, { filter: ({ name }) => name === path })[path];
  if (!original) return {};
  const file = Buffer.from(original);
  const { names, end } = constantsOf(file);
  const field = names.indexOf(`${FAULTY} excepts ${EXCEPTS}`);
  const method = names.indexOf(`${VALUES}/FcnRcdValue takeExcept (${EXCEPTS})L${VALUES}/Value;`);
  const call = file.indexOf(Buffer.of(GET_FIELD, ...short(field), CALL_VIRTUAL, ...short(method)), end);
  if (call < 0) return {};

  const next = file.readUInt16BE(COUNT_AT);
  const added = [
    [TAG.method, ...short(next + 1), ...short(next + 2)],
    [TAG.class, ...short(next + 3)],
    [TAG.nameAndType, ...short(next + 4), ...short(next + 5)],
    ...['tlafit/Excepts', 'applied', `(L${VALUES}/FcnRcdValue;${EXCEPTS})L${VALUES}/Value;`].map(text),
  ];
  file.set([CALL_STATIC, ...short(next)], call + 3);
  file.writeUInt16BE(next + added.length, COUNT_AT);
  return { [path]: Buffer.concat([file.subarray(0, end), Buffer.from(added.flat()), file.subarray(end)]) };
}
