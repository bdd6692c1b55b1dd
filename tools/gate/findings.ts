import { uniqueBy } from '../base/collections.ts';
import { commandLine, type Flags } from '../base/commands.ts';
import { readText } from '../base/files.ts';
import { clip } from '../base/text.ts';
import { eventName } from '../conform/binding/binding.ts';
import type { ProbeSite } from '../probe/trace-schema.ts';
import { SHOWN_STEPS } from '../search/story.ts';
import { scriptPath } from '../steer/kept.ts';
import { formatJson, isObject, type Json, setMembers } from '../trace/json.ts';
import { readTrace } from '../trace/read.ts';
import { STAMPS } from '../trace/stamps.ts';
import { inOrderOfWorth } from './evidence/crashes.ts';
import type { Evidence } from './evidence/evidence.ts';
import { judge } from './evidence/judge.ts';
import type { Finding } from './gate-schema.ts';
import type { GateRequest } from './request.ts';
import { applies, OLDER_RULES } from './rules.ts';

const DETAIL_LENGTH = 300;
const LEAST_HUNT_SECONDS = 120;

const codePlaceOf = (site: ProbeSite | undefined) => site && { file: site.file, line: site.line };

export function sitesOfAction({ tracing, conformance }: Evidence, action: string): ProbeSite[] {
  const events = conformance?.coverage[action]?.events ?? [];
  return tracing?.sites.filter(({ kind, event }) => kind === 'event' && events.includes(event)) ?? [];
}

export function stepOfEvent({ binding, tracing }: Evidence, value: Json): Finding['steps'][number] {
  const fields = isObject(value) ? value : {};
  const recorded = Object.entries(fields).filter(([key]) => !STAMPS.includes(key));
  const shown = recorded.map(([key, item]) => `${key} = ${formatJson(setMembers(item) ?? item)}`);
  return {
    name: eventName(binding, value),
    detail: clip(shown.join(', '), DETAIL_LENGTH),
    code: codePlaceOf(tracing?.sites.find(({ probe }) => probe === fields.probe)),
  };
}

async function stepsOfTrace(evidence: Evidence, path: string, last: number): Promise<Finding['steps']> {
  const events = (await readTrace(path)).events.filter(({ line }) => line <= last).slice(-SHOWN_STEPS.last);
  return events.map(({ value }) => stepOfEvent(evidence, value));
}

const commandFor = ({ specFolder, again }: GateRequest, own: Flags) =>
  commandLine('verify', specFolder, { ...again, ...own });

/** Each property that fails in a search or along a trace, and a crash or a deadlock of the code. */
export async function findingsOf(evidence: Evidence): Promise<Finding[]> {
  const { request, grade, tracing, reproductions, conformance, standing, lastHunt, steerings } = evidence;
  const findings: Finding[] = [];
  for (const [invariant, property] of Object.entries(grade.invariants)) {
    const graded = property.holds === false && !property.error ? property : undefined;
    const search =
      graded ??
      standing.find(({ name }) => name === invariant)?.search ??
      lastHunt?.violations.find(({ violated }) => violated === invariant);
    const breach = conformance?.violations?.find((violation) => violation.property === invariant);
    if (!search && !breach) continue;

    const seen = judge(invariant, evidence.binding, tracing ? [tracing, ...reproductions] : [], conformance);
    const steering = steerings?.find((each) => each.property === invariant);
    const verdict = steering?.confirmation ?? seen;
    const scripted = seen.confirmed
      ? tracing?.runs.find(({ path }) => path === seen.witness.trace)?.script
      : steering?.script;
    const required = request.properties?.find(({ name }) => name === invariant);
    const modelSteps = (search?.counterexample ?? []).map(({ action }) => ({
      name: action,
      code: codePlaceOf(sitesOfAction(evidence, action)[0]),
    }));
    const isKept = seen.confirmed
      ? scripted === scriptPath(request.specFolder, invariant)
      : verdict.confirmed && steering?.fitsBinding && request.past;
    const isReproduced =
      verdict.confirmed && reproductions.some(({ runs }) => runs.some(({ path }) => path === verdict.witness.trace));
    const isHunted = !breach && !verdict.confirmed && (!graded || graded.hunted);
    const longer = breach || graded ? undefined : Math.ceil(Math.max(LEAST_HUNT_SECONDS, lastHunt?.seconds ?? 0));
    findings.push({
      invariant,
      confirmed: verdict.confirmed,
      suppliedBy: required ? 'user' : 'spec',
      statement: required?.text,
      definition: property.definition,
      explanation: request.past?.explanations[invariant],
      accepted: request.accepted?.[invariant] ?? (isHunted && !applies('hunting', request) ? OLDER_RULES : undefined),
      config: search?.config,
      counterexample: search?.counterexample,
      ...(verdict.confirmed
        ? { witness: verdict.witness, steps: await stepsOfTrace(evidence, verdict.witness.trace, verdict.witness.line) }
        : {
            unconfirmedBecause: verdict.because,
            steps: breach && !search ? await stepsOfTrace(evidence, breach.trace, breach.line) : modelSteps,
          }),
      script: scripted && (await readText(scripted)),
      reproduce: commandFor(request, isReproduced || isKept ? { finding: invariant } : { 'hunt-seconds': longer }),
    });
  }
  return [...findings, ...(await crashFindings(evidence))];
}

async function crashFindings(evidence: Evidence): Promise<Finding[]> {
  const { request, crashes = [], reproductions } = evidence;
  const findings: Finding[] = [];
  for (const { property: invariant, run, confirmation } of uniqueBy(inOrderOfWorth(crashes), (one) => one.property)) {
    const { crash, script, seed, path, output, events, status } = run;
    const isSeeded = !script && !reproductions.some(({ runs }) => runs.some((one) => one.path === path));
    findings.push({
      invariant,
      confirmed: confirmation.confirmed,
      unconfirmedBecause: confirmation.confirmed ? undefined : confirmation.because,
      suppliedBy: 'spec',
      definition: crash.message,
      explanation: request.past?.explanations[invariant],
      // Older rules let pass a thread that dies in a run that ends well, and a crash under `reproduce`.
      accepted:
        request.accepted?.[invariant] ??
        ((status === 'ok' || !isSeeded) && !applies('branches', request) ? OLDER_RULES : undefined),
      script: script && (await readText(script)),
      crash: { file: crash.file, line: crash.line, seed, output },
      witness: { trace: path, line: events },
      steps: events > 0 ? await stepsOfTrace(evidence, path, events) : [],
      reproduce: commandFor(request, isSeeded ? { seed, runs: 1 } : {}),
    });
  }
  return findings;
}
