import type { Task } from '../../report/task-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { checkModel } from '../providers/open.ts';
import { type RunOptions, runOrResume } from '../run.ts';
import { defaultConcurrency } from './capacity.ts';
import { isQueued } from './queue/ticket.ts';

/** Where a batch's tasks run. */
export interface Runner {
  concurrency: number;
  /** Throws if the task could not run here. */
  check(task: Task, folder: string): void;
  /** Begins or continues a run, and resolves when it has ended and `folder` holds its result. */
  run(task: Task, folder: string, options: RunOptions): Promise<void>;
  close(): Promise<void>;
}

export function localRunner(): Runner {
  return {
    concurrency: defaultConcurrency(),
    check(task, folder) {
      if (isQueued(folder)) throw new InputError(`${folder} is out on a queue. Give --queue again to collect it`);
      checkModel(task.model, task);
    },
    async run(task, folder, options) {
      await runOrResume(task, folder, options);
    },
    close: async () => {},
  };
}
