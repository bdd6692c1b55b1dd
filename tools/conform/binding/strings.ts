// SANY reads strings of Latin-1 and rejects most other characters, and a backtick opens a quotation that can swallow
// the closing quote. Such characters travel through TLC as the text \u{hex}. So does the backslash of a text that
// already looks like that, which keeps different strings different.
const UNREADABLE = /[^\t\n\f\r\x20-\x5f\x61-\x7e\xa0-\xff]|\\(?=u\{)/gu;
const MAX_CODE_POINT = 0x10ffff;

const codeOf = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Any text as TLC holds it. */
export const encodeText = (text: string) => text.replace(UNREADABLE, codeOf);

/** Respells the string literals of an expression as `encodeText` would, so that they equal a trace's strings. */
export function encodeStrings(expression: string): string {
  return expression.replace(/"(?:[^"\\\n]|\\.)*"/g, (literal) =>
    literal.replace(/[`\u{100}-\u{10ffff}]/gu, (character) => `\\${codeOf(character)}`),
  );
}

/** Puts the original characters back into TLA+ text that is shown to someone. */
export function decodeStrings(text: string): string {
  return text.replace(/\\\\u\{([0-9a-f]{1,6})\}/g, (code, hex: string) => {
    const point = Number.parseInt(hex, 16);
    return point >= 0x20 && point <= MAX_CODE_POINT ? String.fromCodePoint(point) : code;
  });
}
