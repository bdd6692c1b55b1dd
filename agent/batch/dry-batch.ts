import { dollars } from '../../report/words.ts';
import { InputError, messageOf } from '../../tools/base/errors.ts';
import { plural } from '../../tools/base/text.ts';
import { type DryRun, dryRun, renderDryRun } from '../dry-run.ts';
import { type BatchOptions, openBatch, readRows } from './batch.ts';
import { defaultConcurrency } from './capacity.ts';
import type { BatchHunt } from './manifest.ts';

/** A finished task has only its name. */
interface DryTask {
  name: string;
  plan?: DryRun;
  hunt?: Omit<BatchHunt, 'name'>;
  error?: { kind: 'input' | 'environment'; message: string };
}

export interface DryBatch {
  folder: string;
  /** Absent on a queue, where the workers decide it. */
  concurrency?: number;
  tasks: DryTask[];
  /** The most that running the batch now would add. Null when a price is unknown. */
  maxDollars: number | null;
}

/** A dry run of every unfinished task. It calls no model and leaves the batch's folder as it is. */
export async function dryBatch(path: string, options: BatchOptions = {}): Promise<DryBatch> {
  const { manifest, folder } = await openBatch(path, options);
  const rows = await readRows(manifest, folder);
  const tasks: DryTask[] = [];
  let [spent, further] = [0, 0];
  for (const { name, task } of manifest.tasks) {
    const row = rows.get(name);
    const planned: Omit<DryTask, 'name'> = row?.finished
      ? {}
      : await dryRun(task, options).then((plan) => ({ plan }), errorOf);
    tasks.push({ name, ...planned });
    spent += row?.usage?.dollars ?? 0;
    if (planned.plan) further += Math.max(0, (planned.plan.maxDollars ?? 0) - (row?.usage?.dollars ?? 0));
  }
  for (const { name, ...hunt } of manifest.hunts) tasks.push(rows.get(name)?.finished ? { name } : { name, hunt });
  const priced = tasks.every(({ plan }) => plan?.maxDollars !== null);
  const maxDollars = priced ? Math.max(0, Math.min(further, (manifest.dollars ?? Infinity) - spent)) : null;
  const concurrency = manifest.concurrency ?? (options.queue ? undefined : defaultConcurrency());
  return { folder, concurrency, tasks, maxDollars };
}

function errorOf(error: unknown) {
  return { error: { kind: error instanceof InputError ? 'input' : 'environment', message: messageOf(error) } } as const;
}

function renderDryTask({ plan, hunt, error }: DryTask): string {
  if (plan) return renderDryRun(plan);
  if (hunt) return `Hunts in ${hunt.specFolder} for ${plural(hunt.minutes, 'minute')}, with no model.`;
  return error ? `Cannot run: ${error.message}` : 'Finished already.';
}

export function renderDryBatch({ folder, concurrency, tasks, maxDollars }: DryBatch): string {
  const sections = tasks.map((task) => `[${task.name}]\n${renderDryTask(task)}`);
  const count = plural(tasks.filter(({ plan, hunt }) => plan ?? hunt).length, 'task');
  const cost = maxDollars === null ? 'The cost is unknown' : `The most that it can cost is ${dollars(maxDollars)}`;
  return [
    ...sections,
    `${count} would run${concurrency ? `, ${concurrency} at a time` : ''}, in ${folder}. ${cost}.`,
  ].join('\n\n');
}
