import type { GradeReport } from '../../grade/grade-schema.ts';
import { shapesIn, withSyntaxTree } from '../../spec/grammar.ts';
import { alignedTextOf, builtinOf, type Definition, isWritten, type Spec } from '../../spec/tree.ts';
import type { TaskProperty } from '../property-schema.ts';

/** TLC cannot evaluate an unbounded CHOOSE, so a configuration has to replace one. */
function isOverridden({ name, body }: Definition, { configurations }: GradeReport): boolean {
  const replaced = configurations.some(({ model }) =>
    Object.hasOwn({ ...model?.constants, ...model?.overrides }, name),
  );
  return replaced && builtinOf(body) !== '$UnboundedChoose';
}

/**
 * For each property that the user gave in TLA+, the first of its definitions that the spec does not have word for
 * word, or that a configuration replaces.
 */
export async function alteredDefinitions(required: TaskProperty[], spec: Spec, grade: GradeReport) {
  const altered = new Map<string, string>();
  if (required.every(({ tla }) => !tla)) return altered;
  const kept = spec.definitions.filter((definition) => isWritten(definition) && !isOverridden(definition, grade));
  const shapes = (await Promise.all(kept.map((definition) => shapesIn(alignedTextOf(definition))))).flat();
  for (const { name, tla = '' } of required) {
    const given = await shapesIn(tla);
    const missing = given.find(({ shape }) => !shapes.some((other) => other.shape === shape));
    // A syntax error can swallow the definition, which would leave nothing to compare.
    const isUnread = tla.includes('==') && given.every((each) => each.name !== name);
    if (missing) altered.set(name, missing.name);
    else if (isUnread && (await withSyntaxTree(`${tla}\n`, (root) => root.hasError))) altered.set(name, name);
  }
  return altered;
}
