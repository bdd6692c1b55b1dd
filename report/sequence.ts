import type { Element } from 'hast';
import { h } from 'hastscript';
import { plural } from '../tools/base/text.ts';
import { type ShownStep, whoDidWhat } from '../tools/gate/shown-steps.ts';
import { code, pageOnly, strong } from './document.ts';

/** Steps as a sequence diagram: a lane for each node or thread, and in each step what it changed. */
export function sequenceDiagram(steps: ShownStep[]): Element[] {
  const named = steps.flatMap(({ actor, messages }) => [actor, ...messages.flatMap(({ from, to }) => [from, to])]);
  const lanes = [...new Set(named)].sort(new Intl.Collator('en', { numeric: true }).compare);
  // A lane is two columns of the grid, so that an arrow can start and end on the line between them.
  const middle = (lane: string) => 2 * lanes.indexOf(lane) + 2;
  const across = (lane: string) => `grid-column: ${middle(lane) - 1} / span 2`;
  let row = 1;
  const cells = steps.flatMap((step, index) => [
    h(
      index === steps.length - 1 ? '.step.last' : '.step',
      { style: `grid-row: ${++row}; ${across(step.actor)}` },
      h('strong', `${step.number}. ${whoDidWhat(step)}`),
      step.place && h('span.place', step.place),
      step.changes.map((change) => h('code', change)),
    ),
    ...step.messages.map(({ from, to, kind }) => {
      const style = `grid-row: ${++row}; grid-column: ${middle(from)} / ${middle(to)}`;
      return h(middle(to) < middle(from) ? '.arrow.back' : '.arrow', { style }, kind);
    }),
  ]);
  const frame = lanes.flatMap((lane) => [
    h('.lane', { style: `grid-row: 1; ${across(lane)}` }, lane),
    h('.lifeline', { style: `grid-row: 2 / ${row + 1}; ${across(lane)}` }),
  ]);
  const style = `grid-template-columns: repeat(${2 * lanes.length}, minmax(var(--half-lane), 1fr))`;
  const items = steps.map((step) =>
    h(
      'li',
      strong(whoDidWhat(step)),
      step.place && [' at ', code(step.place)],
      step.changes.map((text, index) => [index ? ', ' : ': ', code(text)]),
    ),
  );
  const start = steps[0]?.number ?? 1;
  return [
    ...(start > 1 ? [h('p', `These are the last steps, after ${plural(start - 1, 'earlier one')}.`)] : []),
    pageOnly(h('.scroll', h('.sequence', { style }, frame, cells)), h('ol', { start }, items)),
  ];
}
