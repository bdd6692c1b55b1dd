/** What a run tells the switches' runtime, and hears from it. languages/switching.ts has the other side. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Makes the runtime's files in a run's folder. */
export async function switchVariables(folder: string, mutant = 0): Promise<Record<string, string>> {
  const files = { TLAFIT_TRACER_HITS: join(folder, 'hits'), TLAFIT_TRACER_PAUSES: join(folder, 'pauses') };
  for (const path of Object.values(files)) await writeFile(path, '');
  return { ...files, TLAFIT_TRACER_MUTANT: String(mutant) };
}

export async function readReached(folder: string, places: readonly { site: number; id?: number }[]): Promise<number[]> {
  const hits = new Set((await readFile(join(folder, 'hits'), 'latin1')).split('\n').map(Number));
  return [...new Set(places.flatMap(({ site, id = site }) => [site, id]))].filter((id) => hits.has(id));
}
