import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Task } from '../report/task-schema.ts';
import { packageRoot } from '../tools/base/paths.ts';
import { readYaml } from '../tools/base/yaml/yaml.ts';
import { resolveTask } from './create.ts';
import { oneNamed } from './names.ts';

const RECORDING = 'turns.jsonl';
const folder = join(packageRoot, 'examples');

const exampleSchema = z.strictObject({ about: z.string(), focus: z.string() });

/** A bundled example, as a task that replays its recorded turns. */
export async function loadExample(name: string): Promise<{ about: string; task: Task }> {
  const names = readdirSync(folder).filter((example) => existsSync(join(folder, example, RECORDING)));
  const example = join(folder, oneNamed('demo', name, names));
  const { about, focus } = await readYaml(join(example, 'example.yaml'), exampleSchema);
  return { about, task: resolveTask({ repository: 'repo', focus, model: `replay/${RECORDING}` }, example) };
}
