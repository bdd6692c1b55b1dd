import { uniqueBy } from '../base/collections.ts';
import { effective, originalOf } from '../spec/calls.ts';
import { outermostOf } from '../spec/edit/properties.ts';
import { fingerprintOf } from '../spec/fingerprint.ts';
import { quotationOf } from '../spec/lexical.ts';
import type { Model, Property } from '../spec/model.ts';
import { textOf } from '../spec/tree.ts';
import { isTypeOnly } from '../spec/type-only.ts';
import type { Exploration } from './exploration.ts';
import type { ActionGrade, GradeReport, MutantResult, PropertyGrade } from './grade-schema.ts';

export function gradeActions(all: Exploration[], mutants: MutantResult[]): Record<string, ActionGrade> {
  const names = new Set(all.flatMap(({ model }) => model.actions.map(({ name }) => name)));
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

function verdictOn(name: string, all: Exploration[]) {
  const refuting = all.filter(({ failures }) => failures.has(name));
  const failing = refuting.find(({ failures }) => !failures.get(name)?.hunted) ?? refuting[0];
  const { counterexample, loop, error, hunted } = failing?.failures.get(name) ?? {};
  const checked = all.filter(({ checked }) => checked.has(name));
  return {
    holds: failing ? false : checked.length > 0 || null,
    exhaustive: !failing && checked.some(({ finished }) => finished),
    ...(failing && { config: failing.file, counterexample, loop, hunted, error: error?.message }),
  };
}

function describeProperty(model: Model, { kind, definition }: Property) {
  const evaluated = effective(model, definition);
  return {
    kind,
    typeOnly: isTypeOnly(evaluated.body),
    definition: textOf(originalOf(model.spec, evaluated)),
    fingerprint: fingerprintOf(model, definition),
  };
}

/** Every property that any configuration lists. `mutantsCaught` is 0 until `mutateActions` fills it in. */
export function gradeProperties(all: Exploration[]): Record<string, PropertyGrade> {
  const misfit = { kind: 'invariant', typeOnly: false, definition: '', fingerprint: '' } as const;
  const listed = all.flatMap(({ model, misfits }) => [
    ...model.properties.map((each) => ({ name: each.name, ...describeProperty(model, each) })),
    ...[...misfits.keys()].map((name) => ({ name, ...misfit })),
  ]);
  return Object.fromEntries(
    uniqueBy(listed, ({ name }) => name).map(({ name, ...description }) => [
      name,
      { ...verdictOn(name, all), mutantsCaught: 0, ...description },
    ]),
  );
}

export function unprotectedGuards(mutants: MutantResult[]): GradeReport['unprotectedGuards'] {
  return mutants
    .filter(({ kind, outcome }) => kind === 'drop-guard' && (outcome === 'survived' || outcome === 'bounded'))
    .sort((a, b) => a.module.localeCompare(b.module) || a.line - b.line)
    .map(({ target, module, line, text, outcome }) => ({
      action: target,
      module,
      line,
      text,
      exhaustive: outcome === 'survived',
    }));
}

export function vacuousImplications(all: Exploration[], grades: GradeReport['invariants']) {
  const watched = all.flatMap(({ implications, exercised }) =>
    implications.map((each) => {
      const { source, start } = each.left.range;
      return { ...each, key: `${each.property.name} ${source.module} ${start}`, exercised: exercised.has(each) };
    }),
  );
  const vacuous = uniqueBy(watched, ({ key }) => key).filter(
    ({ key, property }) => grades[property.name]?.holds && !watched.some((each) => each.key === key && each.exercised),
  );
  return outermostOf(vacuous).map(({ property: { name }, left }) => ({
    property: name,
    ...quotationOf(left),
    exhaustive: grades[name]?.exhaustive === true,
  }));
}

export function shareOf<T>(items: T[], counts: (item: T) => boolean): number | null {
  return items.length > 0 ? items.filter(counts).length / items.length : null;
}
