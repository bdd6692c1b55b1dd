import { expect, it } from 'vitest';
import { formatConfig, parseConfig } from '../../tools/spec/config.ts';

const WHOLE = `\\* INVARIANT Commented
SPECIFICATION Spec (* PROPERTY (* nested *) Hidden *)
CONSTANT Server = {s1,s2} Name = "a (* b" Low = -1
CONSTANTS Nested={{}, {1}} Nil = [Inner]Nil Seq <- [Inner] Bounded Send<-MCSend
INVARIANT A INVARIANTS B
  C
PROPERTIES Live CONSTRAINT Small ACTION_CONSTRAINT Slow
SYMMETRY Perms VIEW Shown CHECK_DEADLOCK FALSE`;

it('reads every kind of entry', () => {
  expect(parseConfig(WHOLE)).toEqual({
    specification: 'Spec',
    constants: { Server: '{s1, s2}', Name: '"a (* b"', Low: '-1', Nested: '{{}, {1}}', Nil: '[Inner]Nil' },
    overrides: { Seq: '[Inner]Bounded', Send: 'MCSend' },
    invariants: ['A', 'B', 'C'],
    properties: ['Live'],
    constraints: ['Small'],
    actionConstraints: ['Slow'],
    symmetry: 'Perms',
    view: 'Shown',
    checkDeadlock: false,
  });
});

it('reads back what it writes', () => {
  expect(parseConfig(formatConfig(parseConfig(WHOLE)))).toEqual(parseConfig(WHOLE));
});

it.each([
  ['INIT Init\nINVARIENT Safe', /M.cfg:2: .*Did you mean INVARIANT\?/],
  ['INVARIANTS A, B', /without commas/],
  ['CONSTANT\nN = 1..3', /M.cfg:2: N cannot be an expression.*<- Definition/],
  ['CONSTANT S = <<1, 2>>', /Expected a value/],
  ['CONSTANT R = [a |-> 1]', /cannot be a record/],
  ['CONSTANT S = {1, 2\nINIT Init', /M.cfg:2: Expected a comma or }/],
  ['CONSTANT N\nINIT Init', /Expected = or <- after N/],
  ['INIT A INIT B', /given twice/],
  ['NEXT', /found the end of the file/],
])('refuses %j', (text, message) => {
  expect(() => parseConfig(text, 'M.cfg')).toThrow(message);
});
