import { z } from 'zod';
import { gateReportSchema, placeSchema } from './gate-schema.ts';

const diagnosisSchema = z.object({
  kind: z.enum(['bug', 'new-behaviour', 'probes', 'coverage', 'spec']),
  summary: z.string(),
  properties: z.array(z.string()).describe('Those that the code was seen to break'),
  evidence: z.array(z.string()),
});
export type Diagnosis = z.output<typeof diagnosisSchema>;

const annotationSchema = placeSchema.extend({
  rule: z.enum([...diagnosisSchema.shape.kind.options, 'unrun', 'unnoticed']),
  message: z.string(),
});
/** `file` is from the root of the repository. */
export type Annotation = z.output<typeof annotationSchema>;

export const verifyReportSchema = gateReportSchema.extend({
  seed: z.number(),
  changedFiles: z.array(z.string()).describe('Probed files that differ from those that the spec was fitted to'),
  reusedSearch: z.boolean(),
  diagnosis: diagnosisSchema.optional().describe('Why it fails'),
  changedLines: z
    .object({
      base: z.string(),
      total: z.number(),
      unrun: z.array(placeSchema.extend({ symbol: z.string(), text: z.string() })),
    })
    .optional()
    .describe('The lines of modelled code that differ from the base commit'),
  annotations: z.array(annotationSchema),
  next: z.string().optional().describe('The command that mends the folder'),
});
export type VerifyReport = z.output<typeof verifyReportSchema>;
