/** Ties what `verify` found to lines of code. */
import { posix } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import { inLines } from '../base/text.ts';
import type { Mismatch } from '../conform/conform-schema.ts';
import { causeInWords, causesOf } from '../conform/render/causes.ts';
import { PROBES_FILE } from '../probe/probes-schema.ts';
import { renderProblem } from '../probe/render.ts';
import type { Mark, TraceReport } from '../probe/trace-schema.ts';
import { BINDING_FILE } from './request.ts';
import type { Annotation, VerifyReport } from './verify-schema.ts';

const MOST_CAUSES = 20;

export interface Scene {
  tracing?: TraceReport;
  mismatches?: Mismatch[];
  /** The paths of the code's folder and of the spec folder, from the repository's root. */
  code: string;
  spec: string;
  /** Whether a path is one of the target's files. Any other is the spec folder's. */
  isCode(file: string): boolean;
}

const hasRun = ({ site }: Mark, runs: TraceReport['runs']) => runs.some(({ reached }) => reached?.includes(site));

export const unrunMarks = ({ marks = [], runs }: TraceReport) => marks.filter((mark) => !hasRun(mark, runs));

/** The first of each stretch of adjacent lines. */
const stretchesOf = (marks: Mark[]) =>
  marks.filter(({ file, line }) => !marks.some((other) => other.file === file && other.line === line - 1));

function* failures(
  { diagnosis, findings }: Partial<VerifyReport>,
  { tracing, mismatches = [] }: Scene,
): Generator<Annotation> {
  if (!diagnosis) return;
  const { kind: rule, summary, evidence } = diagnosis;
  for (const problem of [...(tracing?.problems ?? []), ...(tracing?.faults ?? [])]) {
    yield {
      rule: 'probes',
      file: problem.file ?? PROBES_FILE,
      line: problem.line ?? 1,
      message: renderProblem(problem),
    };
  }
  for (const { invariant, confirmed, accepted, steps } of findings ?? []) {
    const place = steps.findLast(({ code }) => code)?.code;
    if (place && confirmed && !accepted) yield { ...place, rule: 'bug', message: `The code breaks ${invariant} here.` };
  }
  for (const { crash } of rule === 'bug' ? (tracing?.runs ?? []) : []) {
    if (crash?.file)
      yield { rule, file: crash.file, line: crash.line ?? 1, message: `A ${crash.kind}: ${crash.message}` };
  }
  for (const cause of causesOf(mismatches).slice(0, MOST_CAUSES)) {
    const site = tracing?.sites.find(({ probe }) => probe === cause.example.probe);
    if (site) yield { rule, file: site.file, line: site.line, message: `${summary} ${causeInWords(cause)}` };
  }
  const failing = tracing?.runs.filter(({ path }) => mismatches.some(({ trace }) => trace === path)) ?? [];
  for (const { file, line } of stretchesOf(tracing?.marks?.filter((mark) => hasRun(mark, failing)) ?? [])) {
    yield {
      rule,
      file,
      line,
      message: inLines(`${summary} This changed line ran in a trace that shows it.`, ...evidence),
    };
  }
}

export function annotationsOf(report: Partial<VerifyReport>, scene: Scene): Annotation[] {
  const { diagnosis, codeMutants } = report;
  const all = [...failures(report, scene)];
  if (diagnosis && all.length === 0)
    all.push({
      rule: diagnosis.kind,
      file: BINDING_FILE,
      line: 1,
      message: inLines(diagnosis.summary, ...diagnosis.evidence),
    });
  for (const { file, line } of report.changedLines && scene.tracing ? stretchesOf(unrunMarks(scene.tracing)) : [])
    all.push({ rule: 'unrun', file, line, message: 'No trace ran this changed line, so the spec says nothing of it.' });
  for (const { file, line, change } of codeMutants?.survivors ?? [])
    all.push({ rule: 'unnoticed', file, line, message: `The spec did not notice this change: ${change}` });
  return uniqueBy(all, (one) => JSON.stringify(one)).map(({ file, ...rest }) => ({
    file: posix.join(scene.isCode(file) ? scene.code : scene.spec, file),
    ...rest,
  }));
}
