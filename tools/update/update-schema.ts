import { z } from 'zod';
import { verifyReportSchema } from '../gate/verify-schema.ts';

const followedSchema = z.object({ from: z.string(), to: z.string() });
export type Followed = z.output<typeof followedSchema>;

const ambiguitySchema = z.object({ subject: z.string(), candidates: z.array(z.string()) });
export type Ambiguity = z.output<typeof ambiguitySchema>;

export const updateReportSchema = z.object({
  weakenings: z.array(z.string()).describe('Each way in which the folder may now check less than it did'),
  outcome: z
    .enum(['unchanged', 'updated', 'ambiguous', 'bug', 'stale'])
    .describe('After the last three, the folder is as it was'),
  summary: z.string(),
  account: z.string().optional().describe("The model's words for the reviewer"),
  followed: z.array(followedSchema).describe('Renames and moves'),
  ambiguous: z.array(ambiguitySchema),
  files: z.array(z.string()).describe('Those of the folder that changed'),
  diff: z.string(),
  baseline: z.string().optional().describe('The commit that the code was compared with'),
  verify: verifyReportSchema.optional().describe('On the folder with the renames followed, before any model'),
  run: z
    .object({ folder: z.string(), outcome: z.string(), turns: z.number(), dollars: z.number().nullable() })
    .optional(),
});
export type UpdateReport = z.output<typeof updateReportSchema>;
