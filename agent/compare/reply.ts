import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { lexer } from 'marked';
import { writeText } from '../../tools/base/files.ts';
import { fenced } from '../../tools/base/text.ts';
import { MODULE_HEADER, withUnixLineEnds } from '../../tools/spec/lexical.ts';
import { configBeside } from '../../tools/spec/sources.ts';

const CONFIG_WORD = /^\s*(SPECIFICATION|INIT)\b/m;

/** A spec as a bare model replies with it: one module and one configuration, which may be empty. */
export interface SpecText {
  module: string;
  config: string;
}

/** The fenced blocks of a reply, last first, since a model that corrects itself means the later one. */
export function blocksOf(reply: string): { language: string; text: string }[] {
  return lexer(reply)
    .flatMap((token) =>
      token.type === 'code' ? [{ language: String(token.lang ?? '').toLowerCase(), text: String(token.text) }] : [],
    )
    .reverse();
}

export const nameOf = (module: string) => MODULE_HEADER.exec(module)?.[1] ?? 'Spec';

export function specOfReply(reply: string): SpecText {
  const blocks = blocksOf(reply);
  const module = blocks.find(({ text }) => MODULE_HEADER.test(text))?.text ?? withUnixLineEnds(reply);
  const config = blocks.find(({ text }) => text !== module && CONFIG_WORD.test(text))?.text ?? '';
  return { module: module.trimEnd(), config: config.trimEnd() };
}

export function replyOf({ module, config }: SpecText): string {
  return [fenced(module, 'tla'), ...(config ? [fenced(config, 'cfg')] : [])].join('\n\n');
}

/** Makes `folder` hold just this spec, and gives the module's path. */
export async function writeSpec({ module, config }: SpecText, folder: string): Promise<string> {
  const spec = join(folder, `${nameOf(module)}.tla`);
  await rm(folder, { recursive: true, force: true });
  await writeText(spec, `${module}\n`);
  if (config) await writeText(configBeside(spec), `${config}\n`);
  return spec;
}
