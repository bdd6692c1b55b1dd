import { uniqueBy } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import { withoutComments } from '../../spec/lexical.ts';
import { alignedTextOf, builtinOf, definitionOf, type Spec } from '../../spec/tree.ts';
import type { PastFailures } from '../evidence/changes.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { type Finding, type Row, row } from '../gate-schema.ts';

/** A junction that starts a line or follows another operator, and so has no left operand. */
const BULLET = /(?<=(?:^|==|=>|:|\(|\/\\|\\\/|THEN|ELSE|IN)\s*)(?:\/\\|\\\/)/g;

/** A definition without comments and spaces, but with how its bullets line up, since that is part of its meaning. */
function withoutLayout(text: string): string {
  const code = withoutComments(text, { keepStrings: true });
  const bullets = code.split('\n').flatMap((line) => [...line.matchAll(BULLET)].map(({ index }) => index));
  const columns = [...new Set(bullets)].sort((a, b) => a - b);
  return `${code.replace(/\s/g, '')} ${bullets.map((column) => columns.indexOf(column))}`;
}

function isReplaced({ grade }: Evidence, name: string): boolean {
  return grade.configurations.some(({ model }) => Object.hasOwn({ ...model?.constants, ...model?.overrides }, name));
}

/** The first of the user's definitions that the spec does not have word for word, or that a configuration replaces. */
function alteredDefinition(evidence: Evidence, spec: Spec, tla: string): string | undefined {
  for (const text of tla.split(/^(?=\w+(?:\([^)\n]*\))?\s*==)/m)) {
    const name = /^(\w+)(?:\([^)\n]*\))?\s*==/.exec(text)?.[1];
    if (!name) continue;
    const definition = definitionOf(spec, name);
    if (!definition || withoutLayout(alignedTextOf(definition)) !== withoutLayout(text)) return name;
    // TLC cannot evaluate an unbounded CHOOSE, so a configuration has to replace one.
    if (isReplaced(evidence, name) && builtinOf(definition.body) !== '$UnboundedChoose') return name;
  }
  return undefined;
}

/** What is wrong with the properties themselves, whether or not they hold. */
export function propertyProblems(evidence: Evidence, { changed }: PastFailures): string[] {
  const { request, grade, spec } = evidence;
  const problems: string[] = [];
  for (const { name, tla } of request.properties ?? []) {
    const altered = spec && tla && alteredDefinition(evidence, spec, tla);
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
  for (const { name, how } of changed.filter(({ name }) => !request.past?.reasons[name])) {
    problems.push(`${name} failed earlier, and ${how}. Put it back, or give the user your reason under \`changed\`.`);
  }
  return problems;
}

export function holdingProperties({ grade }: Evidence, findings: Finding[]): string[] {
  const violated = findings.map(({ invariant }) => invariant);
  return Object.keys(grade.invariants).filter((name) => grade.invariants[name]?.holds && !violated.includes(name));
}

export function invariantsRow(evidence: Evidence, past: PastFailures, findings: Finding[]): Row {
  const properties = Object.entries(evidence.grade.invariants);
  const problems = propertyProblems(evidence, past);
  for (const { invariant, config, confirmed } of findings.filter(({ accepted }) => !accepted)) {
    problems.push(`${invariant} is violated ${confirmed || !config ? 'along a trace of the code' : `in ${config}`}.`);
  }
  const telling = properties.filter(([, { typeOnly, mutantsCaught }]) => !typeOnly && mutantsCaught > 0);
  // A property that the spec as it is already breaks has shown that it can fail.
  if (telling.length === 0 && findings.length === 0) {
    problems.push(
      `No property beyond type correctness caught any of ${plural(evidence.grade.mutation?.tried ?? 0, 'mutant')} of the actions, so none is shown to say anything. State what the guards are there to protect, in a model large enough to break it.`,
    );
  }
  const holding = holdingProperties(evidence, findings);
  const catching = telling.map(([name, { mutantsCaught }]) => `${name} ${mutantsCaught}`).join(', ');
  return row(
    `${holding.length} of ${plural(properties.length, 'property', 'properties')} hold within the bounds; mutants caught: ${catching || 'none'}`,
    problems,
  );
}
