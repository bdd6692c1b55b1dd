import { z } from 'zod';
import { SOURCE_LANGUAGES } from '../parse/parse.ts';

export const DEFAULT_TOP = 10;
export const DEFAULT_TOKENS = 5000;

export const surveyInputSchema = z.object({
  root: z.string().describe('The folder to survey'),
  focus: z.string().optional().describe('Words that name the component of interest, such as "leader election"'),
  top: z.int().positive().optional().describe(`How many files to describe (default ${DEFAULT_TOP})`),
  tokens: z.int().positive().optional().describe(`About how long the text may be (default ${DEFAULT_TOKENS})`),
});

const stateFieldSchema = z.object({
  name: z.string(),
  /** The type and the line are absent when another file declares the field. */
  type: z.string().optional(),
  line: z.int().optional(),
  /** How many functions of the file write it. */
  writers: z.int(),
});

const handlerSchema = z.object({
  name: z.string(),
  startLine: z.int(),
  endLine: z.int(),
  /** The fields that it writes itself. */
  writes: z.array(z.string()),
  /** The other handlers of the file that it calls, and the further fields that they write. */
  calls: z.array(z.string()),
  indirectWrites: z.array(z.string()),
  /** The labels of its switches on messages and roles. */
  cases: z.array(z.string()),
  marks: z.array(z.string()),
});

const surveyedFileSchema = z.object({
  path: z.string(),
  language: z.enum(SOURCE_LANGUAGES),
  lines: z.int(),
  score: z.number(),
  reasons: z.array(z.string()),
  /** Both lists have the most telling entry first. */
  state: z.array(stateFieldSchema),
  handlers: z.array(handlerSchema),
  /** How many entries of each list did not fit the budget. */
  omitted: z.object({ state: z.int(), handlers: z.int() }),
});

export const surveyReportSchema = z.object({
  files: z.array(surveyedFileSchema),
  /** How many files were ranked. */
  ranked: z.int(),
  /** How many more there are, in a repository too large to parse whole. They have fewer words of protocols or of the focus. */
  unparsed: z.int().optional(),
  leftOut: z.object({ test: z.int(), generated: z.int(), vendored: z.int() }),
  /** Source files that could not be ranked. */
  skipped: z.array(z.object({ path: z.string(), reason: z.string() })),
  /** The words of the focus that no ranked file holds. */
  unmatchedFocus: z.array(z.string()),
});

export type SurveyInput = z.infer<typeof surveyInputSchema>;
export type Handler = z.infer<typeof handlerSchema>;
export type SurveyedFile = z.infer<typeof surveyedFileSchema>;
export type SurveyReport = z.infer<typeof surveyReportSchema>;
