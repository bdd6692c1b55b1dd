import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { InputError } from '../../tools/base/errors.ts';
import { loadBinding } from '../../tools/conform/binding/binding.ts';
import { compile } from '../../tools/conform/binding/compile.ts';
import { settingOf } from '../../tools/conform/binding/setting.ts';
import { conform } from '../../tools/conform/conform.ts';
import { parseSources } from '../../tools/spec/sany.ts';
import { folderWith } from '../support/folders.ts';

const SPEC = `---- MODULE Till ----
EXTENDS Naturals, TLC
VARIABLES count, sent
Most == 3
Init == count = 0 /\\ sent = {}
Set(n) == count' = n
Add(n) == count + n <= Most /\\ Set(count + n) /\\ UNCHANGED sent
Send(m) == sent' = sent \\cup {m} /\\ UNCHANGED count
Take(m) == Set(m) /\\ UNCHANGED sent
Reset == Set(0) /\\ UNCHANGED sent
Cheat(n) == Set(n) /\\ UNCHANGED sent
Next ==
    \\/ \\E n \\in 1..2 : Add(n) \\/ Send(n)
    \\/ \\E m \\in sent : Take(m)
    \\/ count = Most /\\ Reset
====`;

const after = { count: 'e.count' };
const honest = { action: 'Add(e.n)', after };
/** No step of Till leads from the start to this line. */
const JUMP = { event: 'Step', n: 9, count: 9 };

function folderOf(binding, traces = []) {
  return folderWith({
    'Till.tla': SPEC,
    'Till.cfg': 'INIT Init\nNEXT Next\n',
    'binding.yaml': JSON.stringify({ spec: 'Till.tla', events: { Step: honest }, ...binding }, null, 1),
    ...Object.fromEntries(
      traces.map((lines, n) => [`traces/${n}.ndjson`, lines.map((line) => JSON.stringify(line)).join('\n')]),
    ),
  });
}

function check(binding, ...traces) {
  const folder = folderOf(binding, traces);
  return conform({ binding: join(folder, 'binding.yaml'), traces: [join(folder, 'traces')] }, {});
}

const step = (fields) => ({ events: { Step: { ...honest, ...fields } } });
const JUMPS = "count' = e.count /\\ sent' = sent";

describe('a binding cannot make a false trace pass', () => {
  it('takes the honest trace, and keeps the sets and guards of Next', async () => {
    const events = {
      Step: honest,
      Take: { action: 'Take(e.n)', after },
      Reset: { action: 'Reset', after },
      Helper: { action: 'Set(e.count)', after },
    };
    const add = (n, count) => ({ event: 'Step', n, count });
    const report = await check(
      { events },
      [add(1, 1), add(2, 3), { event: 'Reset', count: 0 }],
      [add(3, 3)],
      [{ event: 'Helper', count: 3 }],
      [{ event: 'Take', n: 1, count: 1 }],
      [add(1, 1), { event: 'Reset', count: 0 }],
    );
    expect(report.traces.map(({ events, matched }) => events - matched)).toEqual([0, 1, 1, 1, 1]);
    expect(report.mismatches).toMatchObject(
      ['n \\in 1..2', 'Set(count + n)', 'm \\in sent', 'count = Most'].map((conjunct) => ({
        kind: 'disabled',
        conjunct,
      })),
    );
  });

  const PRIMES = 'it cannot use primes or actions';
  const NO_CALL = 'events.Step.action: it must call an action of the spec';
  let spec;
  beforeAll(async () => {
    ({ spec } = await parseSources([{ module: 'Till', text: SPEC }]));
  });
  it.each([
    ['an operator outside Next', step({ action: 'Cheat(e.n)' }), 'Cheat is not an action that Next reaches'],
    [
      'an action of its own',
      { ...step({ action: 'Mine(e.n)' }), define: 'Mine(n) == Cheat(n)' },
      'Mine is not an action that Next reaches',
    ],
    ['an assignment as the action', step({ action: JUMPS }), NO_CALL],
    ['an assignment beside the action', step({ action: `Add(e.n) \\/ (${JUMPS})` }), NO_CALL],
    [
      'a LET that hides the action',
      step({ action: 'LET Add(n) == Cheat(n) IN Add(e.n)' }),
      /events.Step.action: .*Add.* (already|twice)/,
    ],
    [
      'a silent step outside Next',
      { events: { Step: { stutter: 'none', after } }, silent: [{ action: 'Cheat(9)' }] },
      'silent[0].action: Cheat is not an action',
    ],
    ['a prime in when', step({ when: JUMPS }), `events.Step.when: ${PRIMES}`],
    ['a prime in an argument', step({ action: "Take(count')" }), 'must be values, without primes'],
    ['a prime in choose', step({ choose: { k: "{count'}" } }), `events.Step.choose.k: ${PRIMES}`],
    ["a new definition of the spec's operator", { define: 'Add(n) == Cheat(n)' }, /define: .*Add.* (already|twice)/],
    [
      "a constant that replaces the spec's action",
      { constants: { Add: 'Cheat' } },
      'Add is a definition, and a binding cannot replace one',
    ],
    ['a variable of its own', { define: 'VARIABLE extra' }, 'define: a binding cannot use VARIABLE'],
    ['the end of the module', { define: 'A == 1\n====\n' }, 'define: a row of = or - would end the module'],
    ['an open comment', { define: 'A == 1 (*' }, 'define: a comment is not closed'],
    ['brackets that escape their place', step({ when: `TRUE) \\/ (${JUMPS}` }), 'when: a ) closes nothing'],
    [
      'a definition inside an expression',
      step({ expect: 'TRUE\nMine == TRUE' }),
      'expect[0]: Encountered "Beginning of definition"',
    ],
    ['TLCSet', step({ when: 'TLCSet(1, 1000000)' }), 'when: a binding cannot use TLCSet'],
    [
      'TLCGet in a helper',
      { ...step({ when: 'Peek > 0' }), define: 'Peek == TLCGet(1)' },
      'define: a binding cannot use TLCGet',
    ],
    [
      'TLCSet under another name',
      { ...step({ when: 'T!TLCSet("exit", TRUE)' }), define: 'T == INSTANCE TLC' },
      'define: a binding cannot use INSTANCE',
    ],
    [
      'TLCSet as an argument',
      { ...step({ when: 'Call(TLCSet)' }), define: 'Call(F(_, _)) == F("exit", TRUE)' },
      'when: a binding cannot use TLCSet',
    ],
  ])('refuses %s', async (_, binding, why) => {
    const loaded = await loadBinding(join(folderOf(binding), 'binding.yaml'));
    const refusal = settingOf(loaded, spec).then((setting) => compile(setting, {}));
    await expect(refusal).rejects.toThrow(InputError);
    await expect(refusal).rejects.toThrow(why);
  });

  it('lets expect and until filter steps, and never make one', async () => {
    const events = {
      Expect: { action: 'Add(1)', expect: JUMPS },
      Either: { action: 'Add(1)', expect: `TRUE \\/ (${JUMPS})`, after },
      Until: { action: 'Add(1)', until: JUMPS },
      Stutter: { stutter: 'none', expect: JUMPS },
      Refuses: { refuses: 'Reset', expect: JUMPS },
    };
    const report = await check({ events }, ...Object.keys(events).map((event) => [{ ...JUMP, event }]));
    expect(report.mismatches).toMatchObject([
      { event: 'Expect', kind: 'wrong-effect', key: 'events.Expect.expect[0]' },
      { event: 'Either', kind: 'wrong-effect', diffs: [{ expression: 'count', spec: '1', trace: '9' }] },
      { event: 'Until', kind: 'disabled', key: 'events.Until.until' },
      { event: 'Stutter', kind: 'wrong-effect', key: 'events.Stutter.expect[0]' },
      { event: 'Refuses', kind: 'wrong-effect', key: 'events.Refuses.expect[0]' },
    ]);
  });

  it("keeps a trace's text as text", async () => {
    const texts = ['" \\/ TRUE \\/ "', '\n====\n', '*) (*', '`', '日本', '\\'];
    const lines = texts.flatMap((text) => [
      { event: text, n: 1, count: 0 },
      { event: 'Text', text, [text]: text },
    ]);
    const events = { Text: { stutter: 'none', expect: 'e.text = "日本" /\\ e[e.text] = e.text' } };
    const report = await check({ events }, [...lines, { event: 'constructor' }, { event: '__proto__' }]);
    expect(report.matched).toBe(1);
    expect(report.mismatches.filter(({ kind }) => kind === 'unbound').map(({ event }) => event)).toEqual([
      ...texts,
      'constructor',
      '__proto__',
    ]);
  });
});
