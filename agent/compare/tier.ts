import type { ToolOptions } from '../../tools/base/options.ts';
import { GATE_LIMITS, gradeForGate } from '../../tools/gate/evidence/grading.ts';
import { configFilesOf, type Graded, gradeParsed } from '../../tools/grade/grade.ts';
import { parseSpec } from '../../tools/spec/sany.ts';

const SHALLOW_LIMITS = { ...GATE_LIMITS, mutantStates: 100 };

/**
 * A grade whose share of caught mutants is not wanted. Mutants decide only between Gold and Diamond, and one catch is
 * enough, so they get the gate's whole search only if a shallow one catches none.
 */
export async function gradeForTier(spec: string, options: ToolOptions): Promise<Graded> {
  const graded = await gradeParsed(await parseSpec(spec, options), await configFilesOf(spec), SHALLOW_LIMITS, options);
  const { tier, mutation } = graded.report;
  return tier === 'gold' && mutation?.tried ? gradeForGate(spec, options) : graded;
}
