import { z } from 'zod';

export const DEFAULT_COMMITS = 20;
export const DEFAULT_LINES = 50;

export const historyQuerySchema = z.object({
  paths: z.array(z.string()).optional().describe('Only changes to these files, folders or globs.'),
  grep: z
    .string()
    .optional()
    .describe('A regular expression for the message, in place of words that mark a fix. "." lists all.'),
  commit: z.string().optional().describe('The id of one commit, to see its message and diff.'),
  limit: z.number().int().min(1).max(200).optional().describe(`The most commits to list (${DEFAULT_COMMITS}).`),
});
export type HistoryQuery = z.infer<typeof historyQuerySchema>;

export const searchQuerySchema = z.object({
  pattern: z
    .string()
    .min(1)
    .describe('A regular expression, matched against each line. Start it with (?i) to ignore case.'),
  glob: z.string().optional().describe('Only these files: *.go, src/raft, src/**/*.java.'),
  limit: z.number().int().min(1).max(500).optional().describe(`The most lines to show (${DEFAULT_LINES}).`),
});
export type SearchQuery = z.infer<typeof searchQuerySchema>;
