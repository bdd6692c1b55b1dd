import type { Task } from '../../report/task-schema.ts';
import { readFittedSource } from '../../tools/gate/fitted-schema.ts';

type Inherited = Partial<Pick<Task, 'focus' | 'actions' | 'properties' | 'exclude'>>;

/** Fills in what a task that starts from a spec folder leaves unsaid. */
export function inheriting(task: Task, { focus, actions = [], properties = [], exclude = [] }: Inherited): Task {
  if (!task.from) return task;
  const or = <T>(own: T[], earlier: T[]) => (own.length > 0 ? own : earlier);
  return {
    ...task,
    focus: task.focus ?? focus,
    actions: or(task.actions, actions),
    properties: or(task.properties, properties),
    exclude: or(task.exclude, exclude),
  };
}

export async function withTaskOfFolder(task: Task): Promise<Task> {
  const fitted = task.from ? await readFittedSource(task.from) : undefined;
  return inheriting(task, { ...fitted?.task, exclude: fitted?.exclude });
}
