import type { ToolOptions } from '../../base/options.ts';
import { configFilesOf, type Graded, gradeParsed } from '../../grade/grade.ts';
import { limitsSchema } from '../../grade/grade-schema.ts';
import { type ParseResult, parseSpec } from '../../spec/sany.ts';

/** The gate runs at every `finish`, so it looks less far than `grade` does. Longer searches are for `hunt`. */
export const GATE_LIMITS = limitsSchema.parse({
  labelledStates: 10_000,
  behaviours: 200,
  huntSteps: 50_000,
  mutants: 40,
  mutantSteps: 2500,
  mutantStates: 2000,
  mutantBehaviours: 15,
  sideMs: 40_000,
  firstCatch: true,
  tlaProver: false,
});

let last: { parsed: ParseResult; key: string; graded: Graded } | undefined;

/**
 * Grades a spec within the gate's limits. The last grade is used again while only the binding, the probes or the
 * code change, unless its main search did not finish, which a quieter machine might mend.
 */
export async function gradeForGate(path: string, options: ToolOptions, read?: ParseResult): Promise<Graded> {
  const parsed = read ?? (await parseSpec(path, options));
  const configs = await configFilesOf(path);
  const key = JSON.stringify(configs);
  // SANY's results are shared by content, so the same modules and the same jar give the same object.
  if (last?.parsed === parsed && last.key === key && !options.lib?.length) return last.graded;
  const graded = await gradeParsed(parsed, configs, GATE_LIMITS, options);
  if (graded.report.configurations[0]?.verdict !== 'bounded') last = { parsed, key, graded };
  return graded;
}
