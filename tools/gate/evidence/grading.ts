import { dirname } from 'node:path';
import { hashOf } from '../../base/folder.ts';
import type { ToolOptions } from '../../base/options.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import { scoreConformance } from '../../grade/conformance.ts';
import { grade } from '../../grade/grade.ts';
import type { GradeReport, Limits } from '../../grade/grade-schema.ts';

/** The gate runs at every `finish`, so it looks less far than `grade` does. Longer searches are for `hunt`. */
const GATE_LIMITS: Partial<Limits> = {
  labelledStates: 10_000,
  behaviours: 200,
  mutants: 40,
  mutantStates: 2000,
  mutantBehaviours: 15,
  sideMs: 40_000,
  firstCatch: true,
  tlaProver: false,
};

let last: { key: string; report: GradeReport } | undefined;

/**
 * Grades a spec within the gate's limits. The last grade is used again while only the binding, the probes or the
 * code change, unless its main search did not finish, which a quieter machine might mend.
 */
async function gradeOnce(spec: string, options: ToolOptions): Promise<GradeReport> {
  const files = await hashOf(dirname(spec), (file) => /\.(tla|cfg)$/.test(file));
  const key = JSON.stringify([spec, files, options.tla2tools]);
  if (last?.key === key && !options.lib?.length) return last.report;
  const report = await grade({ spec, limits: GATE_LIMITS }, options);
  if (report.configurations[0]?.verdict !== 'bounded') last = { key, report };
  return report;
}

export async function gradeForGate(spec: string, options: ToolOptions, replay?: ConformReport): Promise<GradeReport> {
  const report = await gradeOnce(spec, options);
  if (!replay) return report;
  const { score, conformance } = scoreConformance(replay);
  return { ...report, scores: { ...report.scores, conformance: score }, conformance };
}
