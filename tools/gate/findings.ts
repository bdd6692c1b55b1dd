import { clip, shellWord } from '../base/text.ts';
import { eventName } from '../conform/binding/binding.ts';
import type { ProbeSite } from '../probe/trace-schema.ts';
import { formatJson, isObject, setMembers } from '../trace/json.ts';
import { readTrace } from '../trace/read.ts';
import { STAMPS } from '../trace/stamps.ts';
import { judge } from './evidence/confirm.ts';
import type { Evidence } from './evidence/evidence.ts';
import { countsHunts } from './evidence/hunting.ts';
import type { Finding } from './gate-schema.ts';
import { OLDER_RULES } from './rules.ts';

const LAST_EVENTS = 20;
const DETAIL_LENGTH = 300;
const LEAST_HUNT_SECONDS = 120;

const codePlaceOf = (site: ProbeSite | undefined) => site && { file: site.file, line: site.line };

export function sitesOfAction({ tracing, conformance }: Evidence, action: string): ProbeSite[] {
  const events = conformance?.coverage[action]?.events ?? [];
  return tracing?.sites.filter(({ kind, event }) => kind === 'event' && events.includes(event)) ?? [];
}

async function stepsOfTrace({ binding, tracing }: Evidence, path: string, last: number): Promise<Finding['steps']> {
  const events = (await readTrace(path)).events.filter(({ line }) => line <= last).slice(-LAST_EVENTS);
  return events.map(({ value }) => {
    const fields = isObject(value) ? value : {};
    const recorded = Object.entries(fields).filter(([key]) => !STAMPS.includes(key));
    const shown = recorded.map(([key, item]) => `${key} = ${formatJson(setMembers(item) ?? item)}`);
    return {
      name: eventName(binding, value) ?? '',
      detail: clip(shown.join(', '), DETAIL_LENGTH),
      code: codePlaceOf(tracing?.sites.find(({ probe }) => probe === fields.probe)),
    };
  });
}

/** Each property that fails in a search or along a trace. */
export async function findingsOf(evidence: Evidence): Promise<Finding[]> {
  const { request, grade, tracing, steered, conformance, standing, lastHunt } = evidence;
  const findings: Finding[] = [];
  for (const [invariant, property] of Object.entries(grade.invariants)) {
    const graded = property.holds === false && !property.error ? property : undefined;
    const search =
      graded ??
      standing.find(({ name }) => name === invariant)?.search ??
      lastHunt?.violations.find(({ violated }) => violated === invariant);
    const breach = conformance?.violations?.find((violation) => violation.property === invariant);
    if (!search && !breach) continue;

    const verdict = judge(invariant, evidence.binding, tracing ? [tracing, ...steered] : [], conformance);
    const required = request.properties?.find(({ name }) => name === invariant);
    const modelSteps = (search?.counterexample ?? []).map(({ action }) => ({
      name: action,
      code: codePlaceOf(sitesOfAction(evidence, action)[0]),
    }));
    const isSteered =
      verdict.confirmed && steered.some(({ runs }) => runs.some(({ path }) => path === verdict.witness.trace));
    const isHunted = !breach && (!graded || graded.hunted);
    const verify = `tlafit verify ${shellWord(request.specFolder)}`;
    const longer =
      breach || graded ? '' : ` --hunt-seconds ${Math.ceil(Math.max(LEAST_HUNT_SECONDS, lastHunt?.seconds ?? 0))}`;
    findings.push({
      invariant,
      confirmed: verdict.confirmed,
      suppliedBy: required ? 'user' : 'spec',
      statement: required?.text,
      definition: property.definition,
      explanation: request.past?.explanations[invariant],
      accepted: request.accepted?.[invariant] ?? (isHunted && !countsHunts(request) ? OLDER_RULES : undefined),
      config: search?.config,
      counterexample: search?.counterexample,
      ...(verdict.confirmed
        ? { witness: verdict.witness, steps: await stepsOfTrace(evidence, verdict.witness.trace, verdict.witness.line) }
        : {
            unconfirmedBecause: verdict.because,
            steps: breach && !search ? await stepsOfTrace(evidence, breach.trace, breach.line) : modelSteps,
          }),
      reproduce: isSteered ? `${verify} --finding ${invariant}` : verify + longer,
    });
  }
  return findings;
}
