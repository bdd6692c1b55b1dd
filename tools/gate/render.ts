import { advice } from '../base/advice.ts';
import { columns, indent, inLines, inParagraphs, plural } from '../base/text.ts';
import { firstOf } from '../conform/render/parts.ts';
import { renderConform } from '../conform/render/render.ts';
import { renderTrace } from '../probe/render.ts';
import { SHOWN_STEPS } from '../search/story.ts';
import type { ConfirmReport } from './evidence/judge.ts';
import { CHECKS, type CodeMutants, effectInWords, type Finding, type GateReport, type Rows } from './gate-schema.ts';
import { breachLine, shownSteps, stepLines } from './shown-steps.ts';
import type { Diagnosis, VerifyReport } from './verify-schema.ts';

const MOST_UNREACHED = 200;

export function renderRows(rows: Rows): string {
  const table = CHECKS.map((name) => {
    const { passed, reached, evidence } = rows[name];
    return [passed ? 'pass' : reached ? 'FAIL' : '-', name, evidence.split('\n')[0] ?? ''];
  });
  return columns(table);
}

function titleOf({ invariant, confirmed, unconfirmedBecause, accepted }: Finding): string {
  const standing = confirmed ? 'confirmed in the code' : `unconfirmed: ${unconfirmedBecause}`;
  return `${invariant} is violated (${standing})${accepted ? `, and accepted: ${accepted}` : ''}`;
}

export function renderFinding(finding: Finding): string {
  const { inWords, brokenBy, crash, reproduce } = finding;
  const body = inLines(
    inWords && `It says: ${inWords}`,
    ...stepLines(shownSteps(finding).slice(-SHOWN_STEPS.last)),
    brokenBy && `Now ${breachLine(brokenBy)}.`,
    crash?.output,
  );
  return inLines(titleOf(finding), indent(body)) + advice('seeAgain', reproduce);
}

function renderSurvivors({ survivors, unreached, idleWaivers }: CodeMutants, hasFailed: boolean): string {
  const placed = (one: (typeof survivors)[number]) => `  ${one.file}:${one.line}, ${one.symbol}: ${one.change}`;
  const others = hasFailed ? firstOf(unreached.map(placed), MOST_UNREACHED) : [];
  return inLines(
    survivors.length > 0 && 'Changes to the code that the spec did not notice:',
    ...survivors.map((one) => `${placed(one)}  (${effectInWords(one)})`),
    others.length > 0 && 'No run reaches these others, so any sample that draws them will miss them:',
    ...others,
    idleWaivers.length > 0 &&
      `These keys of \`waive.code\` fit none of the changes that can be made, so they are misspelt or needless: ${idleWaivers.join('; ')}`,
  );
}

export function renderGate({ gate, findings, codeMutants, details }: GateReport): string {
  const problems = CHECKS.flatMap((name) => gate[name].problems.map((problem) => `- ${name}: ${problem}`));
  return inParagraphs(
    renderRows(gate),
    problems.length > 0 && `What fails:\n${problems.join('\n')}`,
    codeMutants && renderSurvivors(codeMutants, !gate.strictness.passed),
    // A finding that the model has explained needs no steps.
    ...findings.map((finding) => (finding.explanation ? titleOf(finding) : renderFinding(finding))),
    details,
  );
}

export function renderConfirm({ property, confirmation, tracing, conformance }: ConfirmReport): string {
  if (confirmation.confirmed) {
    const { trace, line } = confirmation.witness;
    const output = tracing.runs.find(({ path }) => path === trace)?.output;
    const shown = output ? `\n\nThe driver printed:\n${output}` : '';
    return `Confirmed: a trace of the real code conforms, and breaks ${property} at ${trace}:${line}.${shown}`;
  }
  const refused = conformance?.mismatches.some(({ kind }) => kind === 'too-permissive');
  return inParagraphs(
    `${property} is not confirmed: ${confirmation.because}.`,
    refused && 'The code refused a step that the spec allows, so the counterexample may rest on a missing guard.',
    // A short reproduction has no need to fire every probe.
    renderTrace({ ...tracing, neverFired: [], idleProbes: [] }),
    conformance && renderConform(conformance, { sites: tracing.sites }),
  );
}

export const renderDiagnosis = ({ summary, evidence }: Diagnosis) =>
  inLines(summary, ...evidence.map((line) => indent(line)));

function renderChangedLines({ base, total, unrun }: NonNullable<VerifyReport['changedLines']>): string {
  const ran = `The traces ran ${total - unrun.length} of ${plural(total, 'line')} of modelled code changed since ${base.slice(0, 10)}.`;
  const lines = unrun.map(({ file, line, text }) => `  ${file}:${line}: ${text}`);
  return inLines(ran + (unrun.length > 0 ? ' They never ran:' : ''), ...lines);
}

export function renderVerify(report: VerifyReport): string {
  const { gate, details, changedFiles, changedLines, loosenings, seed, diagnosis, reusedSearch, next } = report;
  const unchecked = `First seed: ${seed}. --json lists ${plural(loosenings.length, 'thing')} left unchecked.`;
  const reused = reusedSearch ? ' The spec is unchanged, so it was not searched again.' : '';
  return inParagraphs(
    changedFiles.length > 0 && `Changed since the spec was fitted: ${changedFiles.join(', ')}`,
    ...(gate.syntax.reached ? [renderGate(report), unchecked + reused] : [details]),
    changedLines && renderChangedLines(changedLines),
    diagnosis ? renderDiagnosis(diagnosis) : 'The spec fits the code.',
    next &&
      `To bring the spec folder up to date: ${next}${diagnosis?.kind === 'probes' ? '' : '\nAdd --model to let a model revise it.'}`,
  );
}
