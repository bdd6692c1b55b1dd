import { advice } from '../base/advice.ts';
import { columns, indent, inParagraphs, plural } from '../base/text.ts';
import { renderConform } from '../conform/render/render.ts';
import { renderTrace } from '../probe/render.ts';
import type { ConfirmReport } from './evidence/judge.ts';
import { CHECKS, type CodeMutants, type Finding, type GateReport, type Rows } from './gate-schema.ts';

export function renderRows(rows: Rows): string {
  const table = CHECKS.map((name) => {
    const { passed, reached, evidence } = rows[name];
    return [passed ? 'pass' : reached ? 'FAIL' : '-', name, evidence.split('\n')[0] ?? ''];
  });
  return columns(table);
}

export function renderFinding(finding: Finding): string {
  const { invariant, confirmed, unconfirmedBecause, accepted, steps, crash, reproduce } = finding;
  const standing = confirmed ? 'confirmed in the code' : `unconfirmed: ${unconfirmedBecause}`;
  return (
    [
      `${invariant} is violated (${standing})${accepted ? `, and accepted: ${accepted}` : ''}`,
      ...steps.map(({ name, code }, index) => `  ${index + 1}. ${name}${code ? `  ${code.file}:${code.line}` : ''}`),
      ...(crash ? [indent(crash.output)] : []),
    ].join('\n') + advice('seeAgain', reproduce)
  );
}

function renderSurvivors({ survivors }: CodeMutants): string | false {
  const lines = survivors.map(
    ({ file, line, symbol, change, reached }) =>
      `  ${file}:${line}, ${symbol}: ${change}${reached ? '' : '  (no run got to where that matters)'}`,
  );
  return lines.length > 0 && ['Changes to the code that the spec did not notice:', ...lines].join('\n');
}

export function renderGate({ gate, findings, codeMutants, details }: GateReport): string {
  const problems = CHECKS.flatMap((name) => gate[name].problems.map((problem) => `- ${name}: ${problem}`));
  return inParagraphs(
    renderRows(gate),
    problems.length > 0 && `What fails:\n${problems.join('\n')}`,
    codeMutants && renderSurvivors(codeMutants),
    ...findings.map(renderFinding),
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

export function renderVerify(report: GateReport & { seed: number; changedFiles: string[] }): string {
  const { verdict, changedFiles, loosenings, seed } = report;
  return inParagraphs(
    changedFiles.length > 0 && `Changed since the spec was fitted: ${changedFiles.join(', ')}`,
    renderGate(report),
    `${verdict === 'validated' ? 'The spec fits the code.' : 'The gate fails.'} First seed: ${seed}. --json lists ${plural(loosenings.length, 'thing')} left unchecked.`,
    verdict === 'failed' && 'To let the agent repair the spec: tlafit run <repository> --from <spec-folder>',
  );
}
