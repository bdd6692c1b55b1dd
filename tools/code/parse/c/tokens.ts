/** The tokens of C and C++, before any preprocessing. */

export interface Token {
  /** A directive is one token. For brackets that `nested` has paired, the opening one. */
  text: string;
  start: number;
  end: number;
  /** Of its start, from 0. */
  line: number;
  endLine: number;
  /** The white space that its line begins with, where a tab counts 8. */
  indent: number;
  /** What stands between paired brackets. */
  inner?: Token[];
}

const QUOTED = String.raw`"(?:\\\r?\n|\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const COMMENT = String.raw`\/\/(?:\\\r?\n|.)*|\/\*[\s\S]*?\*\/`;
const TOKEN = new RegExp(
  [
    `(${COMMENT})`,
    String.raw`#(?:\\\r?\n|${COMMENT}|${QUOTED}|[^\r\n])*`,
    String.raw`(?:u8|[uUL])?R"([^()\s\\]{0,16})\([\s\S]*?\)\2"`,
    QUOTED,
    String.raw`\d(?:[\w.]|'(?=\w))*|[\w$\u00c0-\ufefe]+|::|->|\+\+|--|\S`,
  ].join('|'),
  'g',
);
const NO_CODE = new RegExp(String.raw`(${QUOTED})|${COMMENT}|\\\r?\n`, 'g');
const CLOSERS = new Map(Object.entries({ '(': ')', '[': ']', '{': '}' }));

export const isDirective = ({ text }: Token) => text.startsWith('#');
export const isWord = (token?: Token) => /^[A-Za-z_$\u00c0-\ufefe][^"]*$/.test(token?.text ?? '');
export const isOneOf = (token: Token | undefined, ...texts: string[]) => texts.includes(token?.text ?? '');
/** 1 for a bracket that opens, and -1 for one that closes. */
export const depthChange = ({ text }: Token) =>
  CLOSERS.has(text) ? 1 : text === ')' || text === ']' || text === '}' ? -1 : 0;

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  let [line, lineStart, lineEnd] = [0, 0, text.indexOf('\n')];
  const moveTo = (index: number) => {
    for (; lineEnd >= 0 && lineEnd < index; lineEnd = text.indexOf('\n', lineStart)) {
      line++;
      lineStart = lineEnd + 1;
    }
    return line;
  };
  const marginBefore = (index: number) =>
    /^[ \t]*/.exec(text.slice(lineStart, index))?.[0].replaceAll('\t', ' '.repeat(8)).length ?? 0;
  const pattern = new RegExp(TOKEN);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[1]) continue;
    const first = moveTo(match.index);
    const last = tokens.at(-1);
    const indent = last?.line === first ? last.indent : marginBefore(match.index);
    const end = pattern.lastIndex;
    tokens.push({
      text: match[0],
      start: match.index,
      end,
      line: first,
      indent,
      endLine: moveTo(end),
      inner: undefined,
    });
  }
  return tokens;
}

/** Each pair of brackets becomes one token. One that closes nothing stays as it is. */
export function nested(tokens: readonly Token[]): Token[] {
  const top: Token[] = [];
  const open: Token[] = [];
  for (const token of tokens) {
    const group = open.at(-1);
    if (group && CLOSERS.get(group.text) === token.text) {
      group.end = token.end;
      group.endLine = token.endLine;
      open.pop();
      continue;
    }
    const item = CLOSERS.has(token.text) ? { ...token, inner: [] } : token;
    (group?.inner ?? top).push(item);
    if (item !== token) open.push(item);
  }
  return top;
}

/** A directive's name, and the rest of it on one line without comments. */
export function partsOfDirective({ text }: Token): [name: string, rest: string] {
  const plain = text.replace(NO_CODE, (_, quoted) => quoted ?? ' ');
  const [, name = '', rest = ''] = /^#\s*(\w*)(.*)$/s.exec(plain) ?? [];
  return [name, rest.trim()];
}
