import type { ToolOptions } from '../base/options.ts';
import { inParagraphs } from '../base/text.ts';
import { withOutcomesOf } from '../conform/branches.ts';
import { renderConform } from '../conform/render/render.ts';
import { renderGrade } from '../grade/render.ts';
import { renderTrace } from '../probe/render.ts';
import type { TraceReport } from '../probe/trace-schema.ts';
import { renderCounterexample } from '../search/render.ts';
import { actionRows, eventRows } from './action-rows.ts';
import { type Evidence, gather } from './evidence/evidence.ts';
import { huntsOf, withLastHunt } from './evidence/hunting.ts';
import { type Steered, steerInto } from './evidence/steering.ts';
import { findingsOf } from './findings.ts';
import { CHECKS, type Finding, type GateReport, notReached, type Rows, rowsNotReached } from './gate-schema.ts';
import { looseningsOf } from './loosenings.ts';
import { renderConfirm } from './render.ts';
import type { GateRequest } from './request.ts';
import { conformanceRow, coverageRow, strictnessRow } from './rows/fit.ts';
import { holdingProperties, invariantsRow, propertyProblems } from './rows/invariants.ts';
import { runtimeRow, sameModelRow, syntaxRow } from './rows/searches.ts';
import { tightnessRow } from './rows/tightness.ts';
import { TODAYS_RULES } from './rules.ts';
import { told } from './telling.ts';

function rowsOf(evidence: Evidence, findings: Finding[]): Rows {
  const syntax = syntaxRow(evidence);
  if (!syntax.passed) return { ...rowsNotReached('the spec does not parse'), syntax };
  const { conformance } = evidence;
  const unchecked = notReached('no trace was checked');
  return {
    syntax,
    runtime: runtimeRow(evidence),
    sameModel: sameModelRow(evidence),
    conformance: conformanceRow(evidence),
    coverage: conformance ? coverageRow(evidence, conformance) : unchecked,
    strictness: conformance ? strictnessRow(evidence, conformance) : unchecked,
    tightness: conformance ? tightnessRow(evidence, conformance) : unchecked,
    invariants: invariantsRow(evidence, findings),
  };
}

function verdictOf(rows: Rows, evidence: Evidence, findings: Finding[]): GateReport['verdict'] {
  const failing = CHECKS.filter((name) => !rows[name].passed);
  if (failing.length === 0) return 'validated';
  const onlyProperties = failing.join() === 'invariants' && propertyProblems(evidence).length === 0;
  return onlyProperties && findings.length > 0 ? 'violation' : 'failed';
}

async function judge(evidence: Evidence) {
  const findings = await findingsOf(evidence);
  const rows = rowsOf(evidence, findings);
  return { evidence, findings, rows, verdict: verdictOf(rows, evidence, findings) };
}

/** Runs the code along each counterexample that no trace has confirmed. */
async function withSteerings(evidence: Evidence, findings: Finding[], options: ToolOptions): Promise<Evidence> {
  const { helm, conformance, grade } = evidence;
  const steerings: Steered[] = [];
  for (const { invariant: property, confirmed, counterexample, config } of findings) {
    if (
      !helm ||
      conformance?.verdict !== 'conforms' ||
      confirmed ||
      !counterexample ||
      grade.invariants[property]?.kind === 'liveness'
    )
      continue;
    steerings.push(await steerInto(helm, { property, counterexample, config }, options));
  }
  const crashes = [...(evidence.crashes ?? []), ...steerings.flatMap((steering) => steering.crashes)];
  const alike = steerings.flatMap((steering) => (steering.fitsBinding && steering.conformance) || []);
  return { ...evidence, steerings, crashes, conformance: conformance && withOutcomesOf(conformance, alike) };
}

const isTroubled = ({ status, runs, faults }: TraceReport) =>
  status !== 'traced' || faults.length > 0 || runs.some((run) => run.status !== 'ok');

function detailsOf(
  { spec, tracing, reproductions, steerings = [], conformance, grade, lastHunt }: Evidence,
  rows: Rows,
  findings: Finding[],
): string {
  const fails = (...names: (keyof Rows)[]) => spec && names.some((name) => !rows[name].passed);
  const troubled = [tracing ?? [], reproductions].flat().find(isTroubled);
  const fitFails = fails('conformance', 'strictness', 'tightness') || conformance?.violations?.length;
  // A confirmed finding has its real steps, which say more than the search's counterexample.
  const hasUnconfirmed = rows.invariants.problems.length > findings.filter(({ confirmed }) => confirmed).length;
  return inParagraphs(
    fails('conformance') && troubled && renderTrace(troubled),
    fitFails && conformance && renderConform(conformance, { sites: tracing?.sites }),
    spec && (fails('runtime') || (hasUnconfirmed && !lastHunt)) && renderGrade(grade),
    ...steerings.flatMap((steering) => (steering.confirmation.confirmed ? [] : renderConfirm(steering))),
    ...(lastHunt?.violations ?? []).map(
      ({ violated, config, counterexample }) =>
        `A hunt broke ${violated} with the constants of ${config}:\n${renderCounterexample(counterexample, undefined, { all: true })}`,
    ),
  );
}

/** Traces the code afresh, and runs every check on a spec folder. */
export async function gate(
  request: GateRequest,
  options: ToolOptions = {},
): Promise<{ report: GateReport; evidence: Evidence }> {
  let judged = await judge(await gather(request, options));
  if (judged.verdict === 'validated' && request.huntSeconds) {
    judged = await judge(await withLastHunt(judged.evidence, request.huntSeconds, options));
  }
  judged = await judge(await withSteerings(judged.evidence, judged.findings, options));
  const { evidence, findings, rows, verdict } = judged;
  const { spec, grade, conformance } = evidence;
  // A property can hold in every search and still fail along a trace.
  const properties = Object.entries(grade.invariants);
  const holding = holdingProperties(evidence, findings);
  const strictness = conformance?.strictness;
  const actions = await actionRows(evidence);
  const inWords: Finding[] = [];
  for (const finding of findings) inWords.push(await told(finding, evidence, actions, options));
  const report: GateReport = {
    verdict,
    gate: rows,
    scores: { ...grade.scores, invariants: grade.scores.invariants && holding.length / properties.length },
    tier: findings.some(({ crash }) => !crash) && spec ? 'silver' : grade.tier,
    mutants: grade.mutation && { caught: grade.mutation.caught, tried: grade.mutation.tried },
    unprotectedGuards: grade.unprotectedGuards,
    branches: conformance?.branches,
    conditions: conformance?.conditions,
    codeMutants: evidence.codeMutants?.report,
    hunts: huntsOf(evidence),
    huntSeconds: evidence.lastHunt?.seconds,
    rules: request.rules ?? TODAYS_RULES,
    findings: inWords,
    loosenings: await looseningsOf(evidence, findings),
    actions,
    eventRows: eventRows(evidence),
    properties: properties.map(([name, { definition, mutantsCaught }]) => {
      const statement = request.properties?.find((required) => required.name === name)?.text;
      return { name, statement, definition, holds: holding.includes(name), mutantsCaught };
    }),
    figures: {
      traces: conformance?.traces.length ?? 0,
      events: conformance?.events ?? 0,
      matched: conformance?.matched ?? 0,
      states: grade.configurations[0]?.distinctStates ?? null,
      strictness: strictness?.tried ? strictness.rejected / strictness.tried : null,
    },
    tlc: grade.tlc,
    details: detailsOf(evidence, rows, findings),
  };
  return { report, evidence };
}
