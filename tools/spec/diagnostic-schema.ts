import { z } from 'zod';
import { type Position, positionAt } from './lexical.ts';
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
  /** For an error that TLC met in an action. */
  action: z.string().optional(),
});
export type Diagnostic = z.infer<typeof diagnosticSchema>;

export const fileOf = (source: Source) => source.path ?? `${source.module}.tla`;

/** `at` is a position or an offset in the source. */
export function diagnosticAt(
  source: Source,
  at: Position | number | undefined,
  message: string,
  hint?: string,
): Diagnostic {
  const position = typeof at === 'number' ? positionAt(source, at) : at;
  const excerpt = position && source.text.split('\n')[position.line - 1];
  const file = fileOf(source);
  return { file, line: position?.line, column: position?.column, message, hint, excerpt: excerpt || undefined };
}
