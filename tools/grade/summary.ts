import { uniqueBy } from '../base/collections.ts';
import { textOf } from '../spec/tree.ts';
import { effective, originalOf } from './calls.ts';
import { contains } from './edits.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { ActionGrade, Configuration, GradeReport, MutantResult, PropertyGrade } from './grade-schema.ts';
import { placeOf } from './mutations.ts';
import type { Property } from './properties.ts';
import type { Findings } from './search.ts';
import { isTypeOnly } from './type-only.ts';

export function configurationOf(findings: Findings): Configuration {
  const { subject, finished, distinctStates, simulated, fatal, deadlock, failures } = findings;
  const { file, config, model, actions } = subject;
  const { constants, overrides } = config;
  const propertyErrors = [...failures.values()].flatMap(({ error }) => error ?? []);
  const errors = [...(fatal ? [fatal] : []), ...findings.actionErrors.values(), ...propertyErrors];
  const verdicts = { error: errors.length > 0, violation: failures.size > 0, deadlock, bounded: !finished, ok: true };
  return {
    ...{ file, finished, distinctStates, simulated, errors },
    deadlock: deadlock?.counterexample,
    verdict: (['error', 'violation', 'deadlock', 'bounded'] as const).find((verdict) => verdicts[verdict]) ?? 'ok',
    taken: actions.map(({ name }) => name).filter((name) => findings.taken.has(name)),
    properties: [...config.invariants, ...config.properties],
    model: {
      ...{ init: model.init, next: model.next, constants, overrides },
      constraints: [...config.constraints, ...config.actionConstraints],
    },
  };
}

export function gradeActions(all: Findings[], mutants: MutantResult[]): Record<string, ActionGrade> {
  const names = new Set(all.flatMap(({ subject }) => subject.actions.map(({ name }) => name)));
  const gradeOf = (name: string): ActionGrade => {
    const own = mutants.filter(({ target }) => target === name);
    return {
      taken: all.some(({ taken }) => taken.has(name)),
      error: all.flatMap(({ actionErrors }) => actionErrors.get(name)?.message ?? [])[0],
      mutants: { caught: own.filter(({ outcome }) => outcome === 'caught').length, tried: own.length },
    };
  };
  return Object.fromEntries([...names].map((name) => [name, gradeOf(name)]));
}

function verdictOn(name: string, all: Findings[]) {
  const failing = all.find(({ failures }) => failures.has(name));
  const { counterexample, loop, error } = failing?.failures.get(name) ?? {};
  const checked = all.filter(({ checked }) => checked.has(name));
  return {
    holds: failing ? false : checked.length > 0 || null,
    exhaustive: !failing && checked.some(({ finished }) => finished),
    ...(failing && { config: failing.subject.file, counterexample, loop, error: error?.message }),
  };
}

function describeProperty({ subject }: Findings, { kind, definition }: Property) {
  const evaluated = effective(subject, definition);
  return {
    kind,
    typeOnly: isTypeOnly(evaluated.body),
    definition: textOf(originalOf(subject.spec, evaluated)),
    fingerprint: fingerprintOf(subject, definition),
  };
}

/** Every property that any configuration lists. `mutantsCaught` is 0 until `creditMutants` fills it in. */
export function gradeProperties(all: Findings[]): Record<string, PropertyGrade> {
  const misfit = { kind: 'invariant', typeOnly: false, definition: '', fingerprint: '' } as const;
  const listed = all.flatMap((findings) => [
    ...findings.subject.properties.map((each) => ({ name: each.name, ...describeProperty(findings, each) })),
    ...[...findings.subject.misfits.keys()].map((name) => ({ name, ...misfit })),
  ]);
  return Object.fromEntries(
    uniqueBy(listed, ({ name }) => name).map(({ name, ...description }) => [
      name,
      { ...verdictOn(name, all), mutantsCaught: 0, ...description },
    ]),
  );
}

export function creditMutants(grades: Record<string, PropertyGrade>, mutants: MutantResult[]) {
  return Object.fromEntries(
    Object.entries(grades).map(([name, grade]) => [
      name,
      { ...grade, mutantsCaught: mutants.filter(({ caughtBy }) => caughtBy.includes(name)).length },
    ]),
  );
}

export function unprotectedGuards(mutants: MutantResult[]): GradeReport['unprotectedGuards'] {
  return mutants
    .filter(({ kind, outcome }) => kind === 'drop-guard' && (outcome === 'survived' || outcome === 'bounded'))
    .map(({ target, module, line, text, outcome }) => ({
      ...{ action: target, module, line, text },
      exhaustive: outcome === 'survived',
    }))
    .sort((a, b) => a.module.localeCompare(b.module) || a.line - b.line);
}

export function vacuousImplications(
  all: Findings[],
  grades: Record<string, PropertyGrade>,
): GradeReport['vacuousImplications'] {
  const watched = all.flatMap(({ implications, exercised }) =>
    implications.map((each) => {
      const { source, start } = each.left.range;
      return { ...each, key: `${each.property.name} ${source.module} ${start}`, exercised: exercised.has(each) };
    }),
  );
  const vacuous = uniqueBy(watched, ({ key }) => key).filter(
    ({ key, property }) => grades[property.name]?.holds && !watched.some((each) => each.key === key && each.exercised),
  );
  const isOutermost = (inner: (typeof vacuous)[number]) =>
    !vacuous.some(
      (outer) => outer !== inner && outer.property === inner.property && contains(outer.node.range, inner.node.range),
    );
  return vacuous.filter(isOutermost).map(({ property: { name }, left }) => ({
    property: name,
    ...placeOf(left),
    exhaustive: grades[name]?.exhaustive === true,
  }));
}

export function shareOf<T>(items: T[], counts: (item: T) => boolean): number | null {
  return items.length > 0 ? items.filter(counts).length / items.length : null;
}
