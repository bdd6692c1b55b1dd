import type { Task } from '../../report/task-schema.ts';
import type { TaskProperty } from '../../tools/gate/property-schema.ts';

function describeProperty({ name, kind, text, tla, example }: TaskProperty): string {
  return [
    `### ${name}${kind ? ` (${kind})` : ''}`,
    text,
    tla && `Use this word for word:\n\`\`\`\n${tla.trim()}\n\`\`\``,
    example && `As another spec put it, in its own names:\n\`\`\`\n${example.trim()}\n\`\`\``,
  ]
    .filter(Boolean)
    .join('\n');
}

/** What the user asks for, in the words that every method of modelling is given. */
export function describeTask(task: Pick<Task, 'focus' | 'files' | 'actions' | 'properties'>): string {
  const { focus, files, actions, properties } = task;
  return [
    '# Task',
    focus ? `Model this part of the repository: ${focus}` : "Model the repository's central protocol.",
    files.length > 0 && `The code is in ${files.join(', ')}.`,
    actions.length > 0 &&
      `The spec must have actions, or dispatchers, with exactly these names, besides any others that it needs: ${actions.join(', ')}.`,
    properties.length > 0 &&
      'The spec must define each of these properties under exactly its name, and a configuration must list it. Where the words or the example ask for more than any correct version of this code could give, or are no property as they stand, state the nearest one that the component does promise, and say so in a comment: the user sees your TLA+ beside the words.',
    ...properties.map(describeProperty),
  ]
    .filter(Boolean)
    .join('\n\n');
}
