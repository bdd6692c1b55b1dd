import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { call, deskFiles, deskRepo, replaced, runScripted, writes } from '../support/scripted.ts';

/** A property that the search breaks, and that the ordinary driver, which never has a guest 4, does not. */
const breakable = {
  'Desk.tla': [['NoTheft ==', 'NotFour == holder # 4\nNoTheft ==']],
  'Desk.cfg': [
    ['{1, 2}', '{1, 4}'],
    ['INVARIANT TypeOK', 'INVARIANT TypeOK NotFour'],
  ],
  'binding.yaml': [["'{1, 2, 3}'", "'1..4'"]],
};
const steering = (body) => ({
  'Steer.java': `public class Steer { public static void main(String[] a) throws Exception { desk.Desk d = new desk.Desk(); ${body} } }`,
  'probes.yaml': [
    ['src/Drive.java\nrun', 'src/Drive.java src/Steer.java\nreproduce: { NotFour: java -cp out Steer }\nrun'],
    ['driver:\n', 'driver:\n  Steer.java: src/Steer.java\n'],
  ],
});
const confirm = call('confirm', { property: 'NotFour' });

describe('a violation', () => {
  it('is confirmed by a real trace, is reproduced by one command, and can be accepted by the user alone', async () => {
    const { result, out, answers } = await runScripted([
      [...writes(deskFiles(breakable)), call('finish')],
      [...writes(deskFiles({ ...breakable, ...steering('d.take(4);') })), confirm],
      [call('finish', { findings: { NotFour: 'nothing turns guest 4 away' } })],
    ]);
    expect(answers('finish')[0]).toMatch(
      /these properties fail: NotFour[\s\S]*unconfirmed: no trace of the code breaks/,
    );
    expect(answers('finish').join()).not.toContain('tlafit verify');
    expect(answers('confirm')[0]).toContain('Confirmed');
    expect(result.outcome).toBe('violation');
    expect(result.findings).toMatchObject([
      { invariant: 'NotFour', confirmed: true, steps: [{ name: 'Take', code: { file: 'src/desk/Desk.java' } }] },
    ]);
    expect(JSON.parse(readFileSync(join(out, 'NotFour.itf.json'), 'utf8')).states).toHaveLength(2);

    const again = await tlafit(result.findings[0].reproduce.split(' ').slice(1));
    expect(again).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Confirmed') });
    const accept = join(folderWith({ 'known.yaml': 'NotFour: guest 4 is welcome now' }), 'known.yaml');
    const accepted = await tlafit([
      'verify',
      join(out, 'spec'),
      '--accept',
      accept,
      '--runs',
      '1',
      '--seed',
      '1',
      '--json',
    ]);
    expect(accepted.exitCode).toBe(0);
    expect(JSON.parse(accepted.stdout).loosenings[0]).toEqual({
      kind: 'accepted',
      subject: 'NotFour',
      reason: 'guest 4 is welcome now',
    });
  });

  it('is not confirmed by a driver that sets the state itself, or that the code refuses', async () => {
    const reflect =
      'var f = desk.Desk.class.getDeclaredField("holder"); f.setAccessible(true); f.setInt(d, 0); d.take(4);';
    const unguarded = { ...breakable, 'Desk.tla': [...breakable['Desk.tla'], ['    /\\ holder = 0\n', '']] };
    const { answers } = await runScripted([
      [...writes(deskFiles({ ...breakable, ...steering(reflect) })), confirm],
      [...writes(deskFiles({ ...unguarded, ...steering('d.take(1); d.take(4);') })), confirm],
    ]);
    expect(answers('confirm')[0]).toContain('breaks the property, but the driver writes probed state itself');
    expect(answers('confirm')[1]).toContain('The code refused a step that the spec allows');
  });

  it('is seen along a trace even when only a labelled configuration lists the property', async () => {
    const larger = replaced(deskFiles()['Desk.cfg'], ...breakable['Desk.cfg']);
    const { 'Desk.cfg': _, ...changes } = breakable;
    const files = deskFiles({ ...changes, ...steering('d.take(4);'), 'Desk.four.cfg': larger });
    expect((await runScripted([[...writes(files), confirm]])).answers('confirm')[0]).toContain('Confirmed');
  });

  it('is hunted for after the gate has passed, and stays unconfirmed without a trace', async () => {
    const larger = replaced(deskFiles()['Desk.cfg'], ...breakable['Desk.cfg']);
    const { result, answers } = await runScripted(
      [
        [...writes(deskFiles({ 'Desk.tla': breakable['Desk.tla'] })), call('finish')],
        [...writes({ 'Desk.four.cfg': larger }), call('hunt', { seconds: 4 })],
        [call('finish', { findings: { NotFour: 'guest 4 gets the key' } })],
      ],
      { hunt: true },
    );
    expect(answers('finish')[0]).toContain('The gate has passed, and this revision is kept');
    expect(answers('hunt')[0]).toMatch(/Desk\.four\.cfg[\s\S]*NotFour/);
    expect(result).toMatchObject({ outcome: 'violation', findings: [{ confirmed: false, config: 'Desk.four.cfg' }] });
  });
});

describe("a user's own logs", () => {
  it('stand in for probes in any language, and half are held back for the gate', async () => {
    const traced = await runScripted([[...writes(deskFiles()), call('trace', { seeds: 2 })]]);
    const { 'probes.yaml': _, 'Drive.java': __, ...files } = deskFiles();
    const { result, out, answers } = await runScripted(
      [[call('trace'), ...writes(files), call('conform'), call('finish')]],
      {
        repository: folderWith({ 'desk.rb': 'class Desk; end' }),
        traces: [join(traced.out, 'traces/1')],
      },
    );
    expect(answers('trace')[0]).toContain('600 events');
    expect(readdirSync(join(out, 'traces/logs'))).toHaveLength(1);
    expect(result).toMatchObject({ outcome: 'validated', figures: { traces: 2, events: 1200 } });
  });
});

describe('run --from', () => {
  it('shows the model the spec, which it repairs for code that has moved on', async () => {
    const moved = replaced(readFileSync(join(deskRepo, 'src/desk/Desk.java'), 'utf8'), ['loans++', 'loans += 3']);
    const from = folderWith(deskFiles());
    const { result, out } = await runScripted(
      [[call('edit', { path: 'Desk.tla', old: 'loans + 1', new: 'loans + 3' }), call('finish')]],
      { repository: folderWith({ 'src/desk/Desk.java': moved }), from },
    );
    expect(readFileSync(join(out, 'transcript.jsonl'), 'utf8')).toContain('## spec/Desk.tla');
    expect(result.outcome).toBe('validated');
    expect(readFileSync(join(from, 'Desk.tla'), 'utf8')).toContain('loans + 1');
  });
});
