import type { Element } from 'hast';
import { h } from 'hastscript';
import { clip } from '../tools/base/text.ts';
import type { Step } from '../tools/search/check-schema.ts';
import { type Change, changesOf, memberLines } from '../tools/spec/changes.ts';
import { formatValue, type Value, viewOf } from '../tools/spec/values.ts';
import { code, list, pageOnly, strong } from './document.ts';

const SHARED = 'shared state';
const CHANGE_LENGTH = 200;
const SENDER = /^m?(from|src|source|sender)$/i;
const RECEIVER = /^m?(to|dst|dest|destination|receiver)$/i;
const KIND = /^m?(type|kind)$/i;

interface DrawnStep {
  action: string;
  lane: string;
  changes: string[];
  messages: { from: string; to: string; kind: string }[];
}

function linesOf(change: Change): string[] {
  const members = memberLines(change, (member) => formatValue(member));
  return members.length > 0
    ? members
    : [`${change.path}: ${formatValue(change.before)} → ${formatValue(change.after)}`];
}

/** A member that a step adds to a set or a sequence is a message if it names a sender and a receiver. */
function messagesOf(added: Value): DrawnStep['messages'] {
  const view = viewOf(added);
  const fields = view.kind === 'record' ? view.fields : [];
  const [from, to, kind = 'message'] = [SENDER, RECEIVER, KIND].map((pattern) => {
    const value = fields.find(([name]) => pattern.test(name))?.[1];
    return value === undefined ? undefined : formatValue(value);
  });
  return from && to && from !== to ? [{ from, to, kind }] : [];
}

function stepsOf(counterexample: Step[]): DrawnStep[] {
  return counterexample.slice(1).map(({ action: name, arguments: args, state }, index) => {
    const before = counterexample[index]?.state ?? {};
    const changes = Object.entries(state).flatMap(([name, value]) => changesOf(name, before[name] ?? value, value));
    const action = args?.length
      ? clip(`${name}(${args.map((arg) => formatValue(arg)).join(', ')})`, CHANGE_LENGTH)
      : name;
    const messages = changes.flatMap(({ gained }) => gained.flatMap(messagesOf));
    const lane = messages[0]?.from ?? changes.find(({ owner }) => owner)?.owner ?? SHARED;
    return { action, lane, messages, changes: changes.flatMap(linesOf).map((text) => clip(text, CHANGE_LENGTH)) };
  });
}

/** A counterexample as a sequence diagram: a lane for each node, and in each step the variables that it changed. */
export function sequenceDiagram(counterexample: Step[]): Element {
  const steps = stepsOf(counterexample);
  const lanes = [...new Set(steps.flatMap(({ lane, messages }) => [lane, ...messages.map(({ to }) => to)]))].sort();
  // A lane is two columns of the grid, so that an arrow can start and end on the line between them.
  const middle = (lane: string) => 2 * lanes.indexOf(lane) + 2;
  const across = (lane: string) => `grid-column: ${middle(lane) - 1} / span 2`;
  let row = 1;
  const cells = steps.flatMap(({ action, lane, changes, messages }, index) => [
    h(
      index === steps.length - 1 ? '.step.last' : '.step',
      { style: `grid-row: ${++row}; ${across(lane)}` },
      h('strong', `${index + 1}. ${action}`),
      changes.map((change) => h('code', change)),
    ),
    ...messages.map(({ from, to, kind }) => {
      const style = `grid-row: ${++row}; grid-column: ${middle(from)} / ${middle(to)}`;
      return h(middle(to) < middle(from) ? '.arrow.back' : '.arrow', { style }, kind);
    }),
  ]);
  const frame = lanes.flatMap((lane) => [
    h('.lane', { style: `grid-row: 1; ${across(lane)}` }, lane),
    h('.lifeline', { style: `grid-row: 2 / ${row + 1}; ${across(lane)}` }),
  ]);
  const style = `grid-template-columns: repeat(${2 * lanes.length}, minmax(6.5rem, 1fr))`;
  const items = steps.map(({ action, changes }) => [strong(action), ...changes.flatMap((text) => [' ', code(text)])]);
  return pageOnly(h('.scroll', h('.sequence', { style }, frame, cells)), ...list(items, 'ol'));
}
