import { z } from 'zod';
import { sha256, writeJson, writeText } from '../../tools/base/files.ts';
import { MOST_SEED } from '../../tools/gate/evidence/fresh-traces.ts';
import { keepersOf } from '../../tools/gate/evidence/keepers.ts';
import { gate } from '../../tools/gate/gate.ts';
import { CHECKS, type GateReport } from '../../tools/gate/gate-schema.ts';
import { renderGate } from '../../tools/gate/render.ts';
import { hasSpentSample } from '../../tools/gate/rows/reach.ts';
import { bindingIn } from '../../tools/gate/spec-folder.ts';
import { renderWeaknesses } from '../../tools/grade/render.ts';
import { keep } from '../../tools/steer/kept.ts';
import { huntSecondsOf } from '../budget.ts';
import { noteConformance, noteGrade, noteViolations, pastOf } from '../past.ts';
import { prompt } from '../prompts.ts';
import { entriesOf, lastOf, splitAtPendingCall } from '../store/journal.ts';
import { gateFile, snapshot } from '../store/revisions.ts';
import type { Store } from '../store/store.ts';
import { defineTool, measured } from './tool.ts';
import { filesIn, measuresOf, placesOf, shownLogs } from './traces.ts';

const reasons = z.record(z.string(), z.string().trim().min(1)).default({});

/** A seed that the model cannot choose, that is new at every attempt, and that a replay arrives at again. */
function freshSeed({ entries }: Store): number {
  const attempts = entriesOf(entries, 'result').filter(({ tool }) => tool === 'finish').length;
  return Number.parseInt(sha256(`${lastOf(entries, 'revision')?.hash} ${attempts}`).slice(0, 12), 16) % MOST_SEED;
}

function objection({ verdict, findings, gate }: GateReport): string | undefined {
  const others = CHECKS.filter((name) => name !== 'invariants' && !gate[name].passed);
  const first =
    findings.length > 0 && others.length > 0
      ? ` A finding can end the run only once these pass: ${others.join(', ')}.`
      : '';
  if (verdict === 'failed') return `The gate does not accept the spec yet.${first}`;
  const unclaimed = findings.filter(({ explanation }) => !explanation).map(({ invariant }) => invariant);
  return unclaimed.length > 0 ? prompt('violation', { properties: unclaimed.join(', ') }) : undefined;
}

export const finishTool = defineTool({
  name: 'finish',
  description:
    'Asks the gate to accept the spec. It takes fresh traces, runs every check again, hunts for deep violations, and ends the run or says what is missing. Findings end it only if every other row passes.',
  input: {
    findings: reasons.describe(
      'Each failing property that you hold to be a fault of the code, with how it comes about',
    ),
    changed: reasons.describe(
      'Each property that had failed and that you changed or removed, or whose configuration you did, with your reason',
    ),
  },
  async run({ findings, changed }, bench) {
    const { store, options } = bench;
    const { paths, task } = store;
    const { spec } = await bindingIn(store.paths.spec);
    await snapshot(store);
    const { report, evidence } = await gate(
      {
        ...placesOf(store),
        seed: freshSeed(store),
        logs: task.traces.length > 0 ? [...shownLogs(store), ...filesIn(paths.logs)] : undefined,
        harnessFolder: paths.harness,
        actions: task.actions,
        properties: task.properties,
        rules: store.record.rules,
        huntSeconds: huntSecondsOf(task, store.elapsedMs / 1000),
        past: { ...(await pastOf(store)), reasons: changed, explanations: findings },
      },
      options,
    );
    const { conformance, grade, tracing, lastHunt } = evidence;
    const worthKeeping = keepersOf(evidence);
    if (worthKeeping) await keep(paths.spec, worthKeeping);
    const revision = await snapshot(store);
    if (conformance) await noteConformance(bench, spec, conformance);
    await noteGrade(bench, spec, grade);
    await noteViolations(bench, spec, lastHunt?.violations ?? []);
    if (hasSpentSample(report.codeMutants)) store.append({ type: 'sampleFailed' });
    if (tracing?.status === 'traced') await writeText(paths.patch, tracing.patch);
    await writeJson(gateFile(paths, revision), report);

    const gatePassed = CHECKS.filter((name) => report.gate[name].passed).length;
    const measures = { ...(conformance && measuresOf(conformance)), scores: report.scores, gatePassed };
    const text = renderGate(report);
    const weaknesses = renderWeaknesses(grade);
    const advice = weaknesses && !text.includes(weaknesses) ? `\n\n${prompt('weaknesses')}\n\n${weaknesses}` : '';
    const rows = await measured(bench, measures, text + advice);
    const refusal = objection(report);
    if (refusal || report.verdict === 'failed') return `${refusal}\n\n${rows}`;

    const hasHunted = lastOf(splitAtPendingCall(store.entries).settled, 'verdict') !== undefined;
    const final = !task.hunt || report.verdict === 'violation' || hasHunted;
    store.append({ type: 'verdict', revision, outcome: report.verdict, final });
    return `${final ? `The gate accepts the spec. Outcome: ${report.verdict}.` : prompt('hunt')}\n\n${rows}`;
  },
});
