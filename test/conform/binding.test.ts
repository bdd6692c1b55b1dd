import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { eventName, loadBinding } from '../../tools/conform/binding/binding.ts';
import { fixture, folderWith } from '../support/folders.ts';

const load = (text) => loadBinding(join(folderWith({ 'S.tla': '', 'b.yaml': text }), 'b.yaml'));
/** A binding whose event `A` starts on line 3. */
const withEvent = (...lines) => load(['spec: S.tla', 'events:', ...lines.map((line) => `  ${line}`)].join('\n'));

describe('a binding', () => {
  it('becomes lists of cases, with defaults, and remembers its lines', async () => {
    const binding = await loadBinding(fixture('election/binding.yaml'));
    expect(binding).toMatchObject({ spec: fixture('election/Election.tla'), windows: false, silent: [] });
    expect(binding.events.Undecided).toMatchObject([
      { refuses: ['Decide(e.node)'], after: { 'role[e.node]': 'e.role' } },
    ]);
    expect(binding.lineOf(['events', 'Notification', 0, 'action'])).toBe(17);
    expect(binding.lineOf(['events', 'Decide', 0, 'after', 'vote[e.node]'])).toBe(14);
  });

  it('takes unquoted numbers, booleans and Null as TLA+', async () => {
    const binding = await load(
      'spec: S.tla\nconstants: {N: 3, Low: -1, On: true, Off: FALSE, Nil: Null}\nstart: {x: 0, y: {in: 1..3}}\nevents: {7: {when: True, action: A}}',
    );
    expect(binding.constants).toEqual({ N: '3', Low: '-1', On: 'TRUE', Off: 'FALSE', Nil: 'Null' });
    expect(binding.start).toEqual({
      x: { relation: '=', expression: '0' },
      y: { relation: '\\in', expression: '1..3' },
    });
    expect(binding.events[eventName(binding, { event: 7 })][0].when).toBe('TRUE');
  });

  it('finds the name of a line wherever it says', () => {
    expect(eventName({ name: 'e.log["event-type"]' }, { log: { 'event-type': 'A' } })).toBe('A');
    expect(eventName({ name: 'e[1]' }, ['A', 3])).toBe('A');
    expect(eventName({ name: 'e.constructor' }, {})).toBe('(no name)');
  });

  it('keeps comments that are comments', async () => {
    const { events } = await withEvent(
      'A:',
      '  when: e.ok # only when it was granted',
      '  until: done  # last',
      '  action: A',
    );
    expect(events.A[0]).toMatchObject({ when: 'e.ok', until: 'done' });
  });
});

describe('a mistake in a binding is reported with its line and its fix', () => {
  it.each([
    [['A:', '  acton: A'], /:4: events.A: unknown key acton. Did you mean action\?/],
    [
      ['A:', '  - action: A', '  - { action: B, aftr: {} }'],
      /:5: events.A\[1\]: unknown key aftr. Did you mean after\?$/,
    ],
    [['A: { action: Grant(e.node, e.to) }'], /:3: .*unknown key e.to\).*splits text at each comma/],
    [['A:', '  action: A', '  after: { F(a, b): e.x }'], /:5: .*splits text at each comma/],
    [['A:', '  refuses: [Grant(e.node, e.to)]'], /:4: .*splits text at each comma/],
    [['A:', '  action: A', '  after:', '    x: {1, 2}'], /:6: events.A.after.x: expected text.*single quotes/],
    [
      ['A:', '  action: A', '  expect:', '    - \\E m \\in sent : m = e.m'],
      /:6: events.A.expect\[0\]: .*single quotes/,
    ],
    [['A:', '  when: \\E m \\in sent : m = e.m', '  action: A'], /:4: not valid YAML.*single quotes/],
    [['A:', '  when: "x \\in S"', '  action: A'], /:4: .*backslash/],
    [['A:', '  when: "a /\\ b"', '  action: A'], /:4: .*as an escape/],
    [['A:', '  when: "x \\notin S"', '  action: A'], /:4: .*as an escape/],
    [['A:', '  when: e.from # e.node', '  action: A'], /:4: YAML reads "# e.node" as a comment/],
    [['A:', '  when: e.ok'], /:3: events.A: a case needs one of action, refuses, stutter and ignore/],
    [['A:', '  action: A', '  stutter: why'], /:5: .*both action and stutter/],
    [['A:', '  ignore: why', '  after: { x: e.x }'], /:5: .*write stutter in place of ignore/],
    [['A:', '  refuses: A', '  until: x'], /:5: .*until repeats an action/],
    [['A: { ignore: true }'], /:3: events.A.ignore: .*reason/],
    [['A:', '  choose: { e: S }', '  action: A'], /:4: .*e is the current line/],
    [['A: { action: A }', 'A: { action: B }'], /:4: the key A is already given on line 3/],
    [['A: Act(e.node)'], /:3: events.A: expected .*keys with values/],
  ])('%j', async (lines, message) => {
    await expect(withEvent(...lines)).rejects.toThrow(message);
  });

  it('a spec that is not there, or a misspelt key at the top', async () => {
    await expect(load('\nspec: T.tla\nevents: {A: {action: A}}')).rejects.toThrow(':2: spec: T.tla does not exist');
    await expect(load('spec: S.tla\nevnets: {A: {action: A}}')).rejects.toThrow(
      /^[^\n]*:2: unknown key evnets. Did you mean events\?$/,
    );
  });
});
