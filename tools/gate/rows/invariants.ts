import { sumOf, uniqueBy } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { huntsOf } from '../evidence/hunting.ts';
import { type Finding, type Row, row } from '../gate-schema.ts';

/** What is wrong with the properties themselves, whether or not they hold. */
export function propertyProblems(evidence: Evidence): string[] {
  const { request, grade, changed } = evidence;
  const problems: string[] = [];
  for (const { name } of request.properties ?? []) {
    const altered = evidence.altered?.get(name);
    if (!grade.invariants[name]) problems.push(`The user requires ${name}. Define it, and list it in a configuration.`);
    else if (altered)
      problems.push(
        `The user gave ${altered} in TLA+, and the spec must have it word for word, with no configuration replacing it.`,
      );
  }
  for (const [name, { holds, error }] of Object.entries(grade.invariants)) {
    if (error || holds === null) problems.push(`${name} could not be checked: ${error ?? 'TLC did not get that far'}`);
  }
  for (const { slow, why } of evidence.conformance?.unevaluated ?? []) if (!slow) problems.push(why);
  // Such a property has no finding, since those are made from what the searches checked.
  for (const { property } of uniqueBy(evidence.conformance?.violations ?? [], ({ property }) => property)) {
    if (!grade.invariants[property])
      problems.push(`${property} is violated along a trace of the code, and no searched configuration lists it.`);
  }
  for (const [name, how] of [...changed].filter(([name]) => !request.past?.reasons[name])) {
    problems.push(`${name} failed earlier, and ${how}. Put it back, or give the user your reason under \`changed\`.`);
  }
  return problems;
}

export function holdingProperties({ grade }: Evidence, findings: Finding[]): string[] {
  const violated = findings.map(({ invariant }) => invariant);
  return Object.keys(grade.invariants).filter((name) => grade.invariants[name]?.holds && !violated.includes(name));
}

export function invariantsRow(evidence: Evidence, findings: Finding[]): Row {
  const properties = Object.entries(evidence.grade.invariants);
  const problems = propertyProblems(evidence);
  for (const { invariant, config, confirmed, crash, definition } of findings.filter(({ accepted }) => !accepted)) {
    problems.push(
      crash
        ? `${invariant} is violated: ${definition}`
        : `${invariant} is violated ${confirmed || !config ? 'along a trace of the code' : `in ${config}`}.`,
    );
  }
  const telling = properties.filter(([, { typeOnly, mutantsCaught }]) => !typeOnly && mutantsCaught > 0);
  // A property that the spec as it is already breaks has shown that it can fail.
  if (telling.length === 0 && findings.every(({ crash }) => crash)) {
    problems.push(
      `No property beyond type correctness caught any of ${plural(evidence.grade.mutation?.tried ?? 0, 'mutant')} of the actions, so none is shown to say anything. State what the guards are there to protect, in a model large enough to break it.`,
    );
  }
  const holding = holdingProperties(evidence, findings);
  const catching = telling.map(([name, { mutantsCaught }]) => `${name} ${mutantsCaught}`).join(', ');
  const { caught = 0, tried = 0 } = evidence.grade.mutation ?? {};
  const steps = sumOf(huntsOf(evidence), (hunt) => hunt.steps);
  const hunted = steps > 0 ? `, and in ${plural(steps, 'step')} of hunting` : '';
  return row(
    `${holding.length} of ${plural(properties.length, 'property', 'properties')} hold within the bounds${hunted}; mutants caught: ${catching || 'none'} (${caught} of ${tried} in all)`,
    problems,
  );
}
