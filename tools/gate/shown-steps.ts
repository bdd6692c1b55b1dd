import { NOBODY, SHOWN_STEPS, storyOf } from '../search/story.ts';
import type { Finding } from './gate-schema.ts';

/** A finding's steps as a reader gets them, numbered from the start of the behaviour. Older findings hold less. */
export function shownSteps({
  steps,
  counterexample,
  witness,
  earlierSteps = 0,
}: Pick<Finding, 'steps' | 'counterexample' | 'witness' | 'earlierSteps'>) {
  const all =
    counterexample && !witness ? storyOf(counterexample).map((step, at) => ({ ...step, ...steps[at + 1] })) : steps;
  const skipped = all.length > SHOWN_STEPS.most ? all.length - SHOWN_STEPS.last : 0;
  return all
    .slice(skipped)
    .map(({ name = '', detail, actor = NOBODY, call = name, changes, messages = [], code }, at) => ({
      number: earlierSteps + skipped + at + 1,
      actor,
      call,
      changes: changes ?? (detail ? [detail] : []),
      messages,
      place: code && `${code.file}:${code.line}`,
    }));
}
export type ShownStep = ReturnType<typeof shownSteps>[number];

export const whoDidWhat = ({ actor, call }: ShownStep) => (actor === NOBODY ? call : `${actor}: ${call}`);

/** As lines of plain text. */
export function stepLines(steps: ShownStep[]): string[] {
  const earlier = (steps[0]?.number ?? 1) - 1;
  return [
    ...(earlier > 0 ? [`(after ${earlier} earlier steps)`] : []),
    ...steps.flatMap((step) => [
      `${step.number}. ${whoDidWhat(step)}${step.place ? `  ${step.place}` : ''}`,
      ...step.changes.map((change) => `     ${change}`),
    ]),
  ];
}

export function breachLine({ conjunct, values }: NonNullable<Finding['brokenBy']>): string {
  const shown = Object.entries(values).map(([name, value]) => `${name} = ${value}`);
  return `${conjunct} is false${shown.length > 0 ? `, with ${shown.join(', ')}` : ''}`;
}
