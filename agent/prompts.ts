import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readForeign, resolveInside, sha256 } from '../tools/base/files.ts';
import { packageRoot } from '../tools/base/paths.ts';
import { fenced } from '../tools/base/text.ts';

const folder = join(packageRoot, 'prompts');

/** The text of `prompts/<name>.md`, with each `{{key}}` filled in. */
export function prompt(name: string, values: Record<string, string> = {}): string {
  const template = readFileSync(join(folder, `${name}.md`), 'utf8').trim();
  return template.replace(/\{\{(\w+)\}\}/g, (placeholder, key: string) => values[key] ?? placeholder);
}

/** All that a model needs to know to write a spec folder. */
export function modellingGuide(): string {
  return guideOf('guide', 'probes', 'scripts', 'bindings');
}

export const guideOf = (...names: string[]) =>
  names.map((name) => prompt(name, { driver: prompt('driver') })).join('\n\n');

const BUILDS_ON: Record<string, string> = { cpp: 'c', typescript: 'javascript' };

/** What is particular to probes in some languages. C++ builds on the notes for C, and TypeScript on JavaScript's. */
export function probeNotes(languages: (string | undefined)[]): string[] {
  const names = new Set(languages.flatMap((language) => (language ? [BUILDS_ON[language] ?? language, language] : [])));
  return [...names]
    .filter((name) => existsSync(join(folder, `probes-${name}.md`)))
    .map((name) => prompt(`probes-${name}`));
}

/** Results are comparable only when this is the same. */
export function promptsHash(): string {
  const files = readdirSync(folder).sort();
  return sha256(files.map((file) => `${file}\n${readFileSync(join(folder, file), 'utf8')}`).join('\n'));
}

export function listing(title: string, text: string): string {
  return `## ${title}\n\n${fenced(text.trimEnd())}`;
}

export function listingsOf(root: string, files: string[]): Promise<string[]> {
  return Promise.all(files.map(async (file) => listing(file, await readForeign(resolveInside(root, file)))));
}
