import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Task } from '../report/task-schema.ts';
import { InputError } from '../tools/base/errors.ts';
import { packageRoot } from '../tools/base/paths.ts';
import { didYouMean } from '../tools/base/text.ts';
import { readYaml } from '../tools/base/yaml/yaml.ts';
import { resolveTask } from './create.ts';

const RECORDING = 'turns.jsonl';
const folder = join(packageRoot, 'examples');

const exampleSchema = z.strictObject({ about: z.string(), focus: z.string() });

/** A bundled example, as a task that replays its recorded turns. */
export async function loadExample(name: string): Promise<{ about: string; task: Task }> {
  const names = readdirSync(folder).filter((example) => existsSync(join(folder, example, RECORDING)));
  if (!names.includes(name)) {
    throw new InputError(`There is no demo ${name}.${didYouMean(name, names)} The demos: ${names.join(', ')}`);
  }
  const { about, focus } = await readYaml(join(folder, name, 'example.yaml'), exampleSchema);
  return { about, task: resolveTask({ repository: 'repo', focus, model: `replay/${RECORDING}` }, join(folder, name)) };
}
