import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { type Attempt, attemptSchema } from '../../report/comparison-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { readJson } from '../../tools/base/files.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { propertySchema } from '../../tools/gate/property-schema.ts';
import { TERMS_FILE } from '../compare/compare.ts';
import { contestOf } from '../compare/contest.ts';
import { specOfReply } from '../compare/reply.ts';
import { entriesOf } from '../store/journal.ts';
import { readEntries, readStored } from '../store/store.ts';
import { type ComparedTask, taskFileSchema } from '../task/file-schema.ts';
import { type Draft, fitOf, type Lineage } from './draft.ts';
import { finishedResult, modelName, revisionsIn } from './read-run.ts';
import type { Skips } from './skip.ts';

const termsSchema = z.object({
  tasks: z.array(z.object({ ...taskFileSchema.shape, name: z.string(), properties: z.array(propertySchema) })),
});

/** Every reply of a method without tools. Its folder keeps only the last, so they come from its journal. */
function repliesIn(folder: string, { model }: Attempt, label: string): Draft[] {
  return entriesOf(readEntries(folder), 'turn').flatMap(({ turn }, index): Draft[] => {
    if (['refusal', 'context'].includes(turn.stop)) return [];
    const origin = `${label}/reply-${index + 1}`;
    return [{ ...specOfReply(turn.text), origin, model: modelName(model), fit: 'unmeasured' }];
  });
}

/** The lineages of one try. Independent samples are one each, since none mends another. */
async function draftsOf(folder: string, attempt: Attempt, label: string, skips: Skips): Promise<Draft[][]> {
  const { method, tier, events } = attempt;
  if (tier === null) throw new InputError(attempt.notes.join(' '));
  if (method === 'agent') {
    const run = join(folder, 'run');
    return [await revisionsIn(run, await finishedResult(run), `${label}/run`, skips)];
  }
  const replies = repliesIn(folder, attempt, label);
  if (method === 'best-of-n') return replies.map((reply) => [reply]);
  const scored = { fit: fitOf(events), stored: { tier, exact: true } };
  return [replies.map((reply) => (reply === replies.at(-1) ? { ...reply, ...scored } : reply))];
}

async function statementIn(folder: string, task: ComparedTask | undefined, options: ToolOptions): Promise<string> {
  // Without this file, `contestOf` would fetch and trace the code again.
  if (!task || !existsSync(join(folder, 'ground.json'))) throw new InputError(`its task is missing from ${folder}`);
  return (await contestOf(task, folder, options)).statement;
}

/** The finished tries of a comparison, whether or not the others are. */
export async function readComparison(
  folder: string,
  label: string,
  skips: Skips,
  options: ToolOptions,
): Promise<Lineage[]> {
  const { tasks } = await readJson(join(folder, TERMS_FILE), termsSchema);
  const statements = new Map<string, string>();

  async function readTry(path: string): Promise<Lineage[]> {
    const attempt = await readStored(join(folder, path, 'attempt.json'), attemptSchema);
    if (!attempt) throw new InputError('it is not finished. Run the same `tlafit compare` again.');
    const [, taskFolder = ''] = path.split('/');
    const task = tasks.find(({ name }) => name === attempt.task);
    const statement =
      statements.get(taskFolder) ?? (await statementIn(join(folder, 'tasks', taskFolder), task, options));
    statements.set(taskFolder, statement);
    // The model's folder is left out of the origin: a recording's is named after a path.
    const origin = `${label}/${attempt.task}/${attempt.method}-${attempt.repeat}`;
    return (await draftsOf(join(folder, path), attempt, origin, skips)).map((drafts) => ({ statement, drafts }));
  }

  const tries = await glob('tries/*/*/*', { cwd: folder, onlyDirectories: true, expandDirectories: false });
  return skips.flatMap(tries.sort(), (path) => join(folder, path), readTry);
}
