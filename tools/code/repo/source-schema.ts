import { z } from 'zod';

export const sourceSchema = z.object({
  /** A URL without credentials, or an absolute path. */
  origin: z.string(),
  remote: z.boolean(),
  ref: z.string().optional(),
  /** Absent for a plain folder, and for a repository without commits. */
  commit: z.string().optional(),
  /** The copy holds changes that are not in `commit`. */
  dirty: z.boolean(),
  exclude: z.array(z.string()),
  /** How many files the copy holds. */
  files: z.number(),
  /** Where `history` reads the past: a git folder, and the source's place in its tree ('' or 'a/b/'). */
  repository: z.object({ gitFolder: z.string(), prefix: z.string() }).optional(),
  /** The folders that hold what the copy leaves out. Add them to `ToolOptions.hidden`. */
  hidden: z.array(z.string()),
  /** What the user may have expected in the copy, and is not there. */
  warnings: z.array(z.string()),
});

/** Where a private copy came from. */
export type TargetSource = z.infer<typeof sourceSchema>;

export type Repository = NonNullable<TargetSource['repository']>;
