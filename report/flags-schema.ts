import { z } from 'zod';

/** What a run or a batch was last started with, beyond its task or manifest. A command that goes on repeats it. */
export const flagsSchema = z.object({
  tla2tools: z.string().optional(),
  lib: z.array(z.string()).optional(),
  sandbox: z.literal(false).optional(),
  until: z.string().optional(),
});
export type StartFlags = z.output<typeof flagsSchema>;

export const batchFlagsSchema = flagsSchema.extend({
  model: z.string().optional().describe('Of the tasks for which the manifest names none'),
  dollars: z.number().optional(),
  concurrency: z.number().optional(),
  queue: z.object({ url: z.string().describe('Without its password'), hasPassword: z.boolean() }).optional(),
});
export type BatchFlags = z.output<typeof batchFlagsSchema>;

/** Stands in for the password that a recorded queue lacks. */
export const QUEUE_PASSWORD = 'TLAFIT_QUEUE_PASSWORD';
