import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { readText, writeText } from '../base/files.ts';
import { listFiles } from '../base/folder.ts';

const FOLDER = 'scripts';
const SEEDS_FILE = 'seeds.txt';

/** The runs that a spec folder keeps, since they reach what few others do. */
export interface Kept {
  /** Paths. */
  scripts: string[];
  seeds: number[];
}

export const scriptPath = (folder: string, name: string) => join(folder, FOLDER, `${name.replace(/[^\w-]/g, '_')}.tsv`);

export async function readKept(specFolder: string): Promise<Kept> {
  const folder = join(specFolder, FOLDER);
  const scripts = (await listFiles(folder)).filter((file) => file.endsWith('.tsv')).map((file) => join(folder, file));
  const path = join(folder, SEEDS_FILE);
  const words = existsSync(path) ? ((await readText(path)).match(/\S+/g) ?? []) : [];
  const wrong = words.find((word) => !/^\d{1,10}$/.test(word));
  if (wrong) throw new InputError(`${path} should hold only seeds, and ${wrong} is none`);
  return { scripts, seeds: words.map(Number) };
}

/** Adds the scripts, and replaces the seeds. */
export async function keep(specFolder: string, { scripts, seeds }: Kept): Promise<void> {
  const folder = join(specFolder, FOLDER);
  for (const script of scripts.filter((path) => path !== join(folder, basename(path))))
    await cp(script, join(folder, basename(script)));
  const path = join(folder, SEEDS_FILE);
  await (seeds.length > 0
    ? writeText(path, `${seeds.toSorted((a, b) => a - b).join('\n')}\n`)
    : rm(path, { force: true }));
}
