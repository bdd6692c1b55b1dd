import { z } from 'zod';
import { budgetSchema, taskSchema } from '../../report/task-schema.ts';
import { propertiesSchema } from '../task/properties-schema.ts';

export const MAX_NAME_LENGTH = 60;

/** Makes every key optional and drops its default, which would otherwise hide the manifest's own. */
function bare<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const entries = Object.entries(shape).map(([key, schema]) => [
    key,
    z.optional(schema instanceof z.ZodDefault ? schema.unwrap() : schema),
  ]);
  return z.strictObject(Object.fromEntries(entries) as { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> });
}

const defaultsSchema = bare(taskSchema.shape).extend({
  budget: bare(budgetSchema.shape).optional(),
  price: z.union([z.string().describe('input,output[,cacheRead[,cacheWrite]]'), taskSchema.shape.price]).optional(),
  properties: z.union([z.string().describe('A file of properties'), propertiesSchema]).optional(),
});

const entrySchema = defaultsSchema.extend({
  hunt: z.union([z.boolean(), z.string().min(1).describe('A spec folder to hunt in, with no model')]).optional(),
  name: z
    .string()
    .max(MAX_NAME_LENGTH)
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u, 'a name becomes a folder, so use only letters, digits, - and _')
    .optional(),
});
export type ManifestEntry = z.output<typeof entrySchema>;

export const manifestSchema = z.strictObject({
  version: z.literal(1).optional(),
  budget: z.strictObject({ dollars: z.number().positive().describe('For all the tasks together') }).optional(),
  until: z.string().optional().describe('A time of day, such as 07:00'),
  concurrency: z.number().int().positive().optional(),
  defaults: defaultsSchema.default({}),
  tasks: z.array(z.preprocess((task) => (typeof task === 'string' ? { repository: task } : task), entrySchema)).min(1),
});
