import { z } from 'zod';

export const kindSchema = z.enum(['safety', 'liveness']);

/** A property that the user requires of the spec. */
export const propertySchema = z.object({
  /** A TLA+ identifier, unique among the properties. The spec defines the property under this name. */
  name: z.string(),
  kind: kindSchema.optional(),
  /** The property in words. */
  text: z.string().optional(),
  /** Its TLA+ definition, after those of its helpers. */
  tla: z.string().optional(),
  /** TLA+ that says the same of some other spec's variables. */
  example: z.string().optional(),
});
export type TaskProperty = z.infer<typeof propertySchema>;
/** A property as a file gives it: the name may be missing, repeated, or no identifier. */
export type StatedProperty = Partial<TaskProperty>;
