import type { Element } from 'hast';
import { h, s } from 'hastscript';
import { percent } from '../tools/base/text.ts';
import type { Revision } from './run-schema.ts';

const [WIDTH, HEIGHT] = [480, 200];
const MARGIN = { left: 56, right: 14, top: 12, bottom: 26 };
const MOST_LABELS = 12;

/** `colour` is a class of the style sheet. */
export type Series = [name: string, colour: string, valueIn: (revision: Revision) => number | null | undefined];

type Format = (value: number) => string;

function verticalAxis(top: number, format: Format) {
  const y = (value: number) => HEIGHT - MARGIN.bottom - ((HEIGHT - MARGIN.top - MARGIN.bottom) * value) / (top || 1);
  const grid = [0, top / 2, top].flatMap((value) => [
    s('line', { x1: MARGIN.left, x2: WIDTH - MARGIN.right, y1: y(value), y2: y(value) }),
    s('text', { x: MARGIN.left - 6, y: y(value) + 4, textAnchor: 'end' }, format(value)),
  ]);
  return { y, grid };
}

function figure(title: string, series: { name: string; colour: string }[], ...parts: Element[][]): Element {
  const legend = series.map(({ name, colour }) => h('span', { class: colour }, ` ● ${name}`));
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', ariaLabel: title };
  return h('figure', h('figcaption', `${title}:`, legend), s('svg.chart', frame, ...parts));
}

export interface Cloud {
  name: string;
  colour: string;
  points: { cost: number; share: number }[];
}

/** Shares against their cost, with a dot for each point. */
export function scatter(title: string, clouds: Cloud[], format: Format): Element {
  const most = Math.max(...clouds.flatMap(({ points }) => points.map(({ cost }) => cost))) || 1;
  const x = (cost: number) => MARGIN.left + ((WIDTH - MARGIN.left - 3 * MARGIN.right) * cost) / most;
  const { y, grid } = verticalAxis(1, percent);
  const labels = [0, most / 2, most].map((cost) =>
    s('text', { x: x(cost), y: HEIGHT - 8, textAnchor: 'middle' }, format(cost)),
  );
  const dots = clouds.map(({ name, colour, points }) =>
    s(
      `g.series.${colour}`,
      points.map(({ cost, share }) =>
        s(
          'circle',
          { cx: x(cost), cy: y(share), r: 5, fillOpacity: 0.75 },
          s('title', `${name}: ${percent(share)} for ${format(cost)}`),
        ),
      ),
    ),
  );
  return figure(title, clouds, grid, labels, dots);
}

/** A line chart over a run's revisions, with values from 0 to `top`. */
export function chart(subject: string, revisions: Revision[], series: Series[], top: number, format: Format): Element {
  const [title, count] = [`${subject}, by revision`, revisions.length];
  const x = (index: number) => MARGIN.left + ((WIDTH - MARGIN.left - MARGIN.right) * (index + 0.5)) / count;
  const { y, grid } = verticalAxis(top, format);
  const labels = Array.from({ length: count }, (_, index) => index)
    .filter((index) => index % Math.ceil(count / MOST_LABELS) === 0)
    .map((index) => s('text', { x: x(index), y: HEIGHT - 8, textAnchor: 'middle' }, String(index + 1)));
  const lines = series.map(([name, colour, valueIn]) => {
    const points = revisions
      .map(valueIn)
      .flatMap((value, index) => (typeof value === 'number' ? [{ value, index }] : []));
    return s(
      `g.series.${colour}`,
      s('polyline', { points: points.map(({ value, index }) => `${x(index)},${y(value)}`).join(' ') }),
      points.map(({ value, index }) =>
        s('circle', { cx: x(index), cy: y(value), r: 3.5 }, s('title', `${name}: ${format(value)}`)),
      ),
    );
  });
  return figure(
    title,
    series.map(([name, colour]) => ({ name, colour })),
    grid,
    labels,
    lines,
  );
}
