import { z } from 'zod';

export const copyStateSchema = z.object({
  /** Names the pristine copy as it was. Empty while the working copy cannot be trusted. */
  original: z.string(),
  /** The hash of each file that was written over the pristine ones or beside them. */
  added: z.record(z.string(), z.string()),
  /** What the last setup and the last build that succeeded were given. */
  setup: z.string().optional(),
  build: z.string().optional(),
});
export type CopyState = z.infer<typeof copyStateSchema>;
