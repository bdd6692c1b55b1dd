import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { lexer } from 'marked';
import { writeText } from '../../tools/base/files.ts';
import { MODULE_HEADER } from '../../tools/spec/lexical.ts';

const CONFIG_WORD = /^\s*(SPECIFICATION|INIT)\b/m;

/** The fenced blocks of a reply, last first, since a model that corrects itself means the later one. */
export function blocksOf(reply: string): { language: string; text: string }[] {
  return lexer(reply)
    .flatMap((token) =>
      token.type === 'code' ? [{ language: String(token.lang ?? '').toLowerCase(), text: String(token.text) }] : [],
    )
    .reverse();
}

/** Saves the module and the configuration that a reply holds, and gives the module's path. */
export async function saveSpec(reply: string, folder: string): Promise<string> {
  const blocks = blocksOf(reply);
  const module = blocks.find(({ text }) => MODULE_HEADER.test(text))?.text ?? reply;
  const config = blocks.find(({ text }) => text !== module && CONFIG_WORD.test(text))?.text;
  const name = MODULE_HEADER.exec(module)?.[1] ?? 'Spec';
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await writeText(join(folder, `${name}.tla`), `${module}\n`);
  if (config) await writeText(join(folder, `${name}.cfg`), `${config}\n`);
  return join(folder, `${name}.tla`);
}
