import { type Overwrite, overwritten } from './overwrite.ts';

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\bnew\s*\(|[()]/g;

/** Since Go 1.26 `new` also takes an expression, which the grammar allows only to a function of another name. */
export function withPlainCalls(text: string, parses: (code: string) => boolean): string {
  const open: RegExpExecArray[] = [];
  const renamed: Overwrite[] = [];
  for (const token of text.matchAll(TOKEN)) {
    if (/^(new\s*)?\($/.test(token[0])) open.push(token);
    const call = token[0] === ')' ? open.pop() : undefined;
    if (call?.[0].startsWith('new') && !parses(`package p\nvar _ = ${text.slice(call.index, token.index)})\n`))
      renamed.push({ start: call.index, end: call.index + 1, by: 'N' });
  }
  return overwritten(text, renamed);
}
