/** Says whether the code, the spec or the probes are to blame for a gate that fails. */
import { basename } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import type { Breach } from '../conform/conform-schema.ts';
import { causeInWords, causesOf } from '../conform/render/causes.ts';
import { renderProblem } from '../probe/render.ts';
import { UNSTATED } from './evidence/crashes.ts';
import type { Evidence } from './evidence/evidence.ts';
import { doubtAbout } from './evidence/judge.ts';
import { CHECKS, type GateReport } from './gate-schema.ts';
import type { Diagnosis } from './verify-schema.ts';

const MOST_CAUSES = 5;

const SUMMARIES: Record<Exclude<Diagnosis['kind'], 'bug'>, string> = {
  'new-behaviour':
    'The code does something new, and no property was seen to break. If that is meant, the spec is out of date.',
  probes: 'The probes or the driver no longer fit the code, so nothing is known of its behaviour.',
  coverage: 'The spec explains all that the code did, but the runs no longer test enough of the two.',
  spec: 'The spec fails a check of its own. The code was not seen to do anything wrong.',
};

export const diagnosed = (kind: keyof typeof SUMMARIES, evidence: string[]): Diagnosis => ({
  kind,
  summary: SUMMARIES[kind],
  properties: [],
  evidence,
});

function breachInWords({ property, trace, line, after, unsure }: Breach): string {
  const where =
    line === after ? 'a step that the spec does not have' : `after line ${after}, which the spec does not explain`;
  const doubt = unsure.length > 0 ? ` That may be no fault: the trace does not show ${unsure.join(', ')}.` : '';
  return `${property} ${doubt ? 'seems false' : 'breaks'} at ${basename(trace)}:${line}, ${where}.${doubt}`;
}

/** What the real code was seen to do wrong, by the property's name. */
function faultsOf({ conformance, tracing, binding, request }: Evidence, { findings }: GateReport): [string, string][] {
  const confirmed = findings.flatMap(({ invariant, confirmed, accepted, witness }): [string, string][] =>
    confirmed && !accepted && witness
      ? [[invariant, `${invariant} breaks at ${basename(witness.trace)}:${witness.line}.`]]
      : [],
  );
  if (doubtAbout(binding, tracing ? [tracing] : [])) return confirmed;
  const breaches = (conformance?.breaches ?? []).filter(({ unsure }) => unsure.length === 0);
  const mismatching = conformance?.mismatches.map(({ trace }) => trace) ?? [];
  const crashes = (tracing?.runs ?? []).flatMap(({ crash, path }): [string, string][] =>
    crash && mismatching.includes(path)
      ? [[UNSTATED[crash.kind], `${basename(path)} ends in a ${crash.kind} at ${renderProblem(crash)}`]]
      : [],
  );
  const all = [
    ...confirmed,
    ...breaches.map((one): [string, string] => [one.property, breachInWords(one)]),
    ...crashes,
  ];
  return uniqueBy(all, ([property]) => property).filter(([property]) => !request.accepted?.[property]);
}

export function diagnose(evidence: Evidence, report: GateReport): Diagnosis | undefined {
  if (report.verdict === 'validated') return undefined;
  const { conformance, tracing, steerings = [] } = evidence;
  const { gate } = report;
  const mismatches = [conformance, ...steerings.map((one) => one.conformance)].flatMap((one) => one?.mismatches ?? []);
  const causes = causesOf(mismatches).slice(0, MOST_CAUSES).map(causeInWords);
  const faults = faultsOf(evidence, report);
  if (faults.length > 0) {
    const properties = faults.map(([property]) => property);
    const summary = `The code now breaks ${new Intl.ListFormat('en').format(properties)}.`;
    return { kind: 'bug', summary, properties, evidence: [...faults.map(([, words]) => words), ...causes] };
  }
  const problemsOf = (...names: (typeof CHECKS)[number][]) => names.flatMap((name) => gate[name].problems);
  if (!gate.syntax.passed) return diagnosed('spec', problemsOf('syntax'));
  // A later error may only follow from a wrong guess.
  const isUnreadable = uniqueBy(mismatches, ({ trace }) => trace).some(({ kind }) => kind === 'error');
  if (isUnreadable || tracing?.faults.length || (!gate.conformance.passed && mismatches.length === 0))
    return diagnosed('probes', mismatches.length > 0 && !tracing?.faults.length ? causes : problemsOf('conformance'));
  const doubtful = uniqueBy(conformance?.breaches ?? [], ({ property }) => property).map(breachInWords);
  if (mismatches.length > 0) return diagnosed('new-behaviour', [...causes, ...doubtful]);
  const untested = problemsOf('coverage', 'strictness', 'tightness');
  return untested.length > 0 ? diagnosed('coverage', untested) : diagnosed('spec', problemsOf(...CHECKS));
}
