import { z } from 'zod';
import type { Source } from './tree.ts';

export const diagnosticSchema = z.object({
  /** The user's file, or a module's name where it has none. */
  file: z.string(),
  line: z.number().optional(),
  column: z.number().optional(),
  message: z.string(),
  /** What to change. */
  hint: z.string().optional(),
  /** The text of the line. */
  excerpt: z.string().optional(),
});
export type Diagnostic = z.infer<typeof diagnosticSchema>;

export type Position = { line: number; column: number };

export const fileOf = (source: Source) => source.path ?? `${source.module}.tla`;

export function diagnosticAt(
  source: Source,
  position: Position | undefined,
  message: string,
  hint?: string,
): Diagnostic {
  const excerpt = position && source.text.split('\n')[position.line - 1];
  const file = fileOf(source);
  return { file, line: position?.line, column: position?.column, message, hint, excerpt: excerpt || undefined };
}
