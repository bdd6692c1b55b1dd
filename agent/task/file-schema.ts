import { z } from 'zod';
import { subjectSchema } from '../../report/task-schema.ts';
import type { TaskProperty } from '../../tools/gate/property-schema.ts';
import { propertiesSchema } from './properties-schema.ts';

const { from: _, repository, properties: __, ...subject } = subjectSchema.shape;

/** A task's YAML. Paths are relative to the file. */
export const taskFileSchema = z
  .strictObject({
    name: z.string().optional().describe('By default, the name of the file or of its folder'),
    description: z.string().optional().describe('The system in words, for a task without code'),
    module: z.string().regex(/^\w+$/).optional().describe("The name of the spec's module"),
    repository: repository.optional(),
    ...subject,
    makeProbes: z.boolean().optional().describe('Has the mapping model write the probes, once for all methods'),
    properties: z.union([z.string(), propertiesSchema]).default([]).describe('A list, or a file of them'),
  })
  .refine((task) => task.repository ?? task.description, 'a task needs a repository or a description')
  .refine((task) => !(task.probes && task.traces.length > 0), 'give probes or traces, not both')
  .refine(
    (task) => !task.makeProbes || (task.repository && !task.probes && task.traces.length === 0),
    'makeProbes needs a repository, and neither probes nor traces',
  );

/** A task for `compare`, with absolute paths. */
export type ComparedTask = Omit<z.output<typeof taskFileSchema>, 'properties'> & {
  name: string;
  properties: TaskProperty[];
};

const paths = z.union([
  z.string().transform((path) => [path]),
  z.array(z.object({ path: z.string() }).transform(({ path }) => path)),
]);

/** SysMoBench's task.yaml. Its `version` names a release of the product, not always a ref of this repository. */
export const sysMoBenchSchema = z
  .object({
    name: z.string(),
    description: z.string(),
    specModule: z.string().optional(),
    repository: z.object({ url: z.string(), branch: z.string().optional(), commit: z.string().optional() }),
    default_source_file: paths,
    tv: z.object({ target_actions: z.array(z.string()).default([]) }).prefault({}),
  })
  .transform(({ name, description, specModule, repository, default_source_file, tv }) =>
    taskFileSchema.parse({
      name,
      focus: description,
      module: specModule,
      repository: repository.url,
      ref: repository.commit ?? repository.branch,
      files: default_source_file,
      actions: tv.target_actions,
    }),
  );

/** A line of TLA-Prover's problems.jsonl. */
export const problemSchema = z.object({
  module: z.string().regex(/^\w+$/),
  topic_desc: z.string().trim().min(1, 'describe the system'),
});
