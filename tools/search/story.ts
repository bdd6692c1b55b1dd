/** A behaviour for a reader who knows no TLA+: who did what, and what that changed. */
import { clip } from '../base/text.ts';
import { type Change, changesOf, entriesOf, memberLines } from '../spec/changes.ts';
import { type Value, viewOf } from '../spec/values.ts';
import type { Step, StoryStep } from './check-schema.ts';

/** A behaviour of more than `most` steps is shown by its `last`. */
export const SHOWN_STEPS = { most: 80, last: 20 };
export const NOBODY = 'shared state';

const LINE_LENGTH = 400;
const SENDER = /^m?(from|src|source|sender)$/i;
const RECEIVER = /^m?(to|dst|dest|destination|receiver)$/i;
const KIND = /^m?(type|kind)$/i;

/** As most programming languages would write it. */
export function plainValue(value: Value): string {
  const view = viewOf(value);
  const braced = (parts: string[]) => `{${parts.join(', ')}}`;
  switch (view.kind) {
    case 'scalar':
      return JSON.stringify(view.value);
    case 'sequence':
      return `[${view.items.map(plainValue).join(', ')}]`;
    case 'set':
      return braced(view.items.map(plainValue));
    case 'map':
      return braced(view.pairs.map(([key, item]) => `${plainValue(key)}: ${plainValue(item)}`));
    case 'record':
      return braced(view.fields.map(([name, item]) => `${name}: ${plainValue(item)}`));
    default:
      return view.text;
  }
}

/** The name of the lane of a node that has this id. */
export function laneOf(id: Value | undefined): string | undefined {
  const view = id === undefined ? undefined : viewOf(id);
  if (view?.kind === 'model') return view.text;
  if (view?.kind !== 'scalar' || typeof view.value === 'boolean') return undefined;
  return /^\d+$/.test(String(view.value)) ? `node ${view.value}` : String(view.value);
}

function fieldOf(value: Value, pattern: RegExp): Value | undefined {
  const view = viewOf(value);
  return view.kind === 'record' ? view.fields.find(([name]) => pattern.test(name))?.[1] : undefined;
}

/** A function whose domain changed, such as a bag of messages, is told by its entries. */
function inEntries(change: Change): Change[] {
  const { path, owner, before, after, gained, lost } = change;
  const isFunction = (value: Value) => ['map', 'record'].includes(viewOf(value).kind);
  const [old, now] = [entriesOf(before), entriesOf(after)];
  if (gained.length + lost.length > 0 || ![before, after].some(isFunction)) return [change];
  if ([before, after].some((value) => !isFunction(value) && viewOf(value).kind !== 'sequence')) return [change];
  const onlyIn = (these: typeof old, those: typeof old) =>
    [...these].flatMap(([selector, [key, item]]) =>
      those.has(selector) ? [] : [laneOf(key) ? { $map: [[key, item]] } : key],
    );
  const kept = [...now].flatMap(([selector, [key, item]]) =>
    changesOf(`${path}[${plainValue(key)}]`, old.get(selector)?.[1] ?? item, item, owner),
  );
  return [{ ...change, gained: onlyIn(now, old), lost: onlyIn(old, now) }, ...kept];
}

function linesOf(change: Change): string[] {
  const members = memberLines(change, plainValue);
  return members.length > 0 ? members : [`${change.path}: ${plainValue(change.before)} → ${plainValue(change.after)}`];
}

/** A new member is a message if it names a sender, and a receiver or is put under one. */
function messagesIn({ gained, owner }: Change) {
  return gained.flatMap((member) => {
    const [from, to] = [laneOf(fieldOf(member, SENDER)), laneOf(fieldOf(member, RECEIVER) ?? owner)];
    const kind = fieldOf(member, KIND);
    return from && to && from !== to
      ? [{ from, to, kind: typeof kind === 'string' ? kind : (laneOf(kind) ?? 'message') }]
      : [];
  });
}

/** The node whose state changed. A key that is not among the arguments may as well be the name of a record's field. */
function actorOf(args: Value[], changes: Change[], senders: string[]): string {
  const named = args.flatMap((value) => laneOf(fieldOf(value, RECEIVER) ?? value) ?? []);
  const owners = changes.flatMap(({ owner }) => laneOf(owner) ?? []);
  const numbered = changes.flatMap(({ owner }) => (typeof owner === 'string' ? [] : (laneOf(owner) ?? [])));
  const sending = senders.find((lane) => owners.includes(lane) || named.includes(lane));
  return sending ?? named.find((lane) => owners.includes(lane)) ?? senders[0] ?? numbered[0] ?? NOBODY;
}

/** One for each state after the first. */
export function storyOf(behaviour: Step[]): StoryStep[] {
  return behaviour.slice(1).map(({ action, arguments: args = [], state }, index) => {
    const before = behaviour[index]?.state ?? {};
    const changes = Object.entries(state)
      .flatMap(([name, value]) => changesOf(name, before[name] ?? value, value))
      .flatMap(inEntries);
    const messages = changes.flatMap(messagesIn);
    const actor = actorOf(
      args,
      changes,
      messages.map(({ from }) => from),
    );
    return {
      actor,
      call: clip(args.length > 0 ? `${action}(${args.map(plainValue).join(', ')})` : action, LINE_LENGTH),
      changes: changes.flatMap(linesOf).map((line) => clip(line, LINE_LENGTH)),
      // Another's message, which it only stores or hands on, was not sent in this step.
      messages: messages.filter(({ from }) => from === actor),
    };
  });
}
