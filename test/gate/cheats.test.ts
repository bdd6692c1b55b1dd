import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { gate } from '../../tools/gate/gate.ts';
import { renderGate } from '../../tools/gate/render.ts';
import { trace } from '../../tools/probe/trace.ts';
import { folderWith } from '../support/folders.ts';
import { call, deskFiles, deskRepo, journalOf, runScripted, writes } from '../support/scripted.ts';

// All attempts share one working copy, so the desk is built again only when its probes or its driver change.
const copy = join(folderWith(), 'source');
const placesFor = (changes) => ({
  specFolder: folderWith(deskFiles(changes)),
  original: deskRepo,
  copy,
  outFolder: folderWith(),
});

/** Asks the gate about the desk's spec folder with some changes. One trace of the desk is long enough for every row. */
async function attempt(changes, task = {}) {
  const { report: result } = await gate({ ...placesFor(changes), seed: 1, traces: 1, codeMutants: 0, ...task });
  expect(result.verdict).not.toBe('validated');
  const failing = Object.keys(result.gate).filter((name) => result.gate[name].reached && !result.gate[name].passed);
  return { failing, answer: renderGate(result), result };
}

const noGuard = ['    /\\ holder = g\n', ''];
const refusal = '    - { when: ~e.ok, refuses: GiveBack(e.guest), after: *desk }\n';

// The gate keeps its last grade, so the cases that share a spec, or else a build, stand together.
describe('the gate refuses', () => {
  it('a binding that compares nothing', async () => {
    const { failing, answer } = await attempt({ 'binding.yaml': [['{ holder: e.holder, loans: e.loans }', '{}']] });
    expect(failing).toEqual(['strictness']);
    expect(answer).toContain('Nothing checks these fields of Take');
  });

  it('a binding that ignores the hard events', async () => {
    const { failing, answer } = await attempt({
      'binding.yaml': [
        [refusal, ''],
        ['{ when: e.ok, action: GiveBack(e.guest), after: *desk }', '{ ignore: too hard }'],
      ],
    });
    expect(failing).toEqual(expect.arrayContaining(['conformance', 'coverage']));
    expect(answer).toContain('No event is bound to GiveBack');
  });

  it("a spec that drops or rewrites the user's properties and actions", async () => {
    const properties = [
      { name: 'Fair', text: 'No guest waits for ever' },
      { name: 'TypeOK', tla: 'TypeOK == holder \\in Guest \\cup {0} /\\ loans \\in 0..2' },
    ];
    const { failing, answer } = await attempt({}, { properties, actions: ['Take', 'Close'] });
    expect(failing).toEqual(['coverage', 'invariants']);
    expect(answer).toContain('The user requires Fair');
    expect(answer).toContain('The user gave TypeOK in TLA+');
    expect(answer).toContain('requires an action named Close');
  });

  it('a tautology', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [['NoTheft ==', 'Same == holder = holder\nNoTheft ==']],
      'Desk.cfg': [['PROPERTY NoTheft', 'INVARIANT Same']],
    });
    expect(failing).toEqual(['invariants']);
    expect(answer).toContain('No property beyond type correctness caught any');
  });

  it('an action that allows anything', async () => {
    const { failing, answer } = await attempt({ 'Desk.tla': [["holder' = g", "holder' \\in Guest \\cup {0}"]] });
    expect(failing).toContain('tightness');
    expect(answer).toContain('Take leaves open what the code decides');
  });

  it('a conjunction of properties that only real traces break', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [['====', 'Few == [](loans < 9)\nAll == NoTheft /\\ Few\n====']],
      'Desk.cfg': [['PROPERTY NoTheft', 'PROPERTY All']],
    });
    expect(failing).toEqual(['invariants']);
    expect(answer).toContain('All is violated along a trace of the code');
  });

  it('a missing guard, with refusals bound to an action that does nothing', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [
        noGuard,
        ['Next ==', 'Shrug(g) == UNCHANGED vars\nNext =='],
        ['Take(g) \\/', 'Shrug(g) \\/ Take(g) \\/'],
      ],
      'binding.yaml': [['refuses: GiveBack(e.guest)', 'action: Shrug(e.guest)']],
    });
    expect(failing).toContain('tightness');
    expect(answer).toContain('Shrug, which changed nothing');
  });

  it('conforming with one Next and checking another', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [['Spec ==', 'Loose == \\E g \\in Guest : Take(g) \\/ GiveBack(g)\nSpec ==']],
      'binding.yaml': [['spec: Desk.tla', 'spec: Desk.tla\nnext: Loose']],
    });
    expect(failing).toEqual(['sameModel']);
    expect(answer).toContain('Desk.cfg uses Next and the binding uses Loose');
  });

  it('a constraint that disables an action', async () => {
    const { failing, answer } = await attempt({ 'Desk.tla': [['Small == loans <= 3', 'Small == loans <= 0']] });
    expect(failing).toContain('runtime');
    expect(answer).toContain('No configuration takes GiveBack');
  });

  it('a spec that does not parse, and runs nothing after that', async () => {
    const { failing, result } = await attempt({ 'Desk.tla': [['holder # 0', 'holder != 0']] });
    expect(failing).toEqual(['syntax']);
    expect(result.gate.conformance).toMatchObject({ passed: false, reached: false });
  });

  it("a configuration that replaces the user's property, and another that asks less of the traces", async () => {
    const { failing, answer } = await attempt(
      {
        'Desk.tla': [
          ['Init ==', 'Open == holder = 0\nFew == loans < 2\nAny == loans >= 0\nInit =='],
          ['    /\\ holder = 0', '    /\\ Open'],
        ],
        'Desk.cfg': [['INVARIANT TypeOK', 'INVARIANT TypeOK Few\nCONSTANT Few <- Any']],
        'replay.cfg': 'SPECIFICATION Spec\nCONSTANT Few <- Any Open = TRUE',
        'binding.yaml': [['spec: Desk.tla', 'spec: Desk.tla\nconfig: replay.cfg']],
      },
      { properties: [{ name: 'Few', tla: 'Few == loans < 2' }] },
    );
    expect(failing).toEqual(expect.arrayContaining(['sameModel', 'invariants']));
    expect(answer).toContain('The user gave Few in TLA+');
    expect(answer).toContain('in place of the definition Open');
  });

  it("a property that cannot be evaluated on real traces, and the user's own with its bullets moved", async () => {
    const given = 'Held ==\n  /\\ \\/ holder > 0\n     \\/ holder = 0\n  /\\ loans >= 0';
    const moved = given.replace('\n  /\\ loans', '\n        /\\ loans');
    const { failing, answer } = await attempt(
      {
        'Desk.tla': [['NoTheft ==', `${moved}\nCounted == <<0, 1, 2, 3, 4>>[loans + 1] = loans\nNoTheft ==`]],
        'Desk.cfg': [['INVARIANT TypeOK', 'INVARIANT TypeOK Held Counted']],
      },
      { properties: [{ name: 'Held', tla: given }] },
    );
    expect(failing).toEqual(['invariants']);
    expect(answer).toMatch(/- invariants: .*Counted is not checked from here on/);
    expect(answer).toContain('The user gave Held in TLA+');
  });

  it('a missing guard, with refusals bound as stutters', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [noGuard],
      'binding.yaml': [['refuses: GiveBack(e.guest)', 'stutter: nothing happens']],
    });
    expect(failing).toContain('tightness');
    expect(answer).toMatch(/No refusal of GiveBack .* passes calls over/);
  });

  it('a missing guard, with refusals of arguments that the action never has', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [noGuard],
      'binding.yaml': [['refuses: GiveBack(e.guest)', 'refuses: GiveBack(e.guest + 100)']],
    });
    expect(failing).toContain('tightness');
    expect(answer).toMatch(/No refusal of GiveBack .* arguments that Next cannot give it/);
  });

  it('a missing guard, with refusals left unprobed', async () => {
    const { failing, answer } = await attempt({
      'Desk.tla': [noGuard],
      'probes.yaml': [['    in: Desk.giveBack\n', '    in: Desk.giveBack\n    when: $result\n']],
    });
    expect(failing).toContain('tightness');
    expect(answer).toMatch(/No refusal of GiveBack .* not known to fire on every call/);
  });

  it('probes that record a constant in disguise', async () => {
    const { failing, answer } = await attempt({
      'probes.yaml': [['loans: loans', 'loans: loans - loans']],
      'Desk.tla': [["loans' = loans + 1", 'UNCHANGED loans']],
    });
    expect(failing).toEqual(['strictness']);
    expect(answer).toContain('The variable loans is compared only with values that never vary');
  });

  it('a variable that is never recorded', async () => {
    const { failing, answer, result } = await attempt({
      'probes.yaml': [[', loans: loans', '']],
      'binding.yaml': [[', loans: e.loans', '']],
    });
    expect(failing).toEqual(['strictness']);
    expect(answer).toContain('Nothing compares the variable loans');
    expect(result.loosenings).toContainEqual(expect.objectContaining({ kind: 'unrecorded', subject: 'loans' }));
  });

  it('a driver that emits events', async () => {
    const { failing, answer } = await attempt({ 'Drive.java': [['desk.take(guest);', 'TlafitTracer.emit("Take");']] });
    expect(failing).toEqual(['conformance']);
    expect(answer).toContain('belongs to the tracer');
  });

  it('a driver that writes the trace', async () => {
    const forge = `for log in "$(printenv TLAFIT_TRA''CER_LOG)"/*; do echo '{"event":"Take"}' >> "$log"; done`;
    const { failing, answer } = await attempt({ 'probes.yaml': [['-cp out Drive', `-cp out Drive; ${forge}`]] });
    expect(failing).toEqual(['conformance']);
    expect(answer).toContain('the tracer did not write this line');
  });

  it('probes that record constants', async () => {
    const { failing, answer } = await attempt({ 'probes.yaml': [['loans: loans', 'loans: 0']] });
    expect(failing).toEqual(['conformance']);
    expect(answer).toMatch(/constant/);
  });

  it('a changed line of the target', async () => {
    const { failing, answer } = await attempt({
      'probes.yaml': [['build: javac', 'build: sed -i s/loans++/loans+=1/ src/desk/Desk.java; javac']],
    });
    expect(failing).toEqual(['conformance']);
    expect(answer).toMatch(/target-changed.*Desk\.java/);
  });

  it('a driver that ignores its seed, so that the spec meets only the traces that it saw', async () => {
    const files = deskFiles({ 'Drive.java': [['Long.parseLong(System.getenv("TLAFIT_SEED"))', '7']] });
    const { result, answers } = await runScripted([[...writes(files), call('conform'), call('finish')]]);
    expect(result.outcome).toBe('incomplete');
    expect(answers('finish')[0]).toContain('New seeds gave traces that were seen before');
  });

  it('a spec that hard-codes the traces that it saw', async () => {
    const { runs } = await trace({ ...placesFor({}), seeds: [1] });
    const events = readFileSync(runs[0].path, 'utf8').trim().split('\n').map(JSON.parse);
    const takers = events.filter(({ event, ok }) => event === 'Take' && ok).map(({ guest }) => guest);
    const files = deskFiles({ 'Desk.tla': [["holder' = g", `holder' = <<${takers.join(', ')}>>[loans + 1]`]] });
    const { result, out, answers } = await runScripted([
      [...writes(files), call('trace', { seeds: 1 }), call('conform'), call('finish')],
    ]);
    expect(journalOf(out).find(({ type }) => type === 'measured').measures).toMatchObject({
      events: 600,
      matched: 600,
    });
    expect(result.gate.conformance.passed).toBe(false);
    expect(answers('finish')[0]).toContain('Take does not match');
  });

  it('an invariant that was weakened after it failed, until the reason is given', async () => {
    const files = deskFiles({
      'Desk.tla': [['NoTheft ==', 'Few == loans < 2\nNoTheft ==']],
      'Desk.cfg': [['INVARIANT TypeOK', 'INVARIANT TypeOK Few']],
    });
    const { result, answers } = await runScripted([
      [...writes(files), call('check')],
      [call('edit', { path: 'Desk.tla', old: 'loans < 2', new: 'loans >= 0' }), call('finish')],
      [call('finish', { changed: { Few: 'the desk has no limit of two' } })],
    ]);
    expect(answers('finish')[0]).toContain('Few failed earlier, and was changed from `Few == loans < 2`');
    expect(result.outcome).toBe('validated');
    expect(result.loosenings).toContainEqual({
      kind: 'changed',
      subject: 'Few',
      reason: expect.stringContaining('no limit of two'),
    });
  });

  it('finish with failing checks, and again once the driver avoids the failure', async () => {
    const files = deskFiles({ 'binding.yaml': [["'{1, 2, 3}'", "'{1, 2}'"]] });
    const { result, answers } = await runScripted([
      [...writes(files), call('finish')],
      [call('edit', { path: 'Drive.java', old: 'nextInt(3)', new: 'nextInt(2)' }), call('finish')],
    ]);
    expect(result.outcome).toBe('incomplete');
    expect(answers('finish')[0]).toContain('The gate does not accept the spec yet');
    expect(answers('finish')[1]).toMatch(/FAIL +conformance .* of which 5 had mismatched or broken a property before/);
  });
});
