import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { defaultConcurrency } from '../../../agent/batch/capacity.ts';
import { loadManifest } from '../../../agent/batch/manifest.ts';
import { parseUntil } from '../../../agent/time.ts';
import { InputError } from '../../../tools/base/errors.ts';
import { folderWith } from '../../support/folders.ts';

function load(text, overrides) {
  const folder = folderWith({ 'night.yaml': text, 'my repo/a.go': '', 'rules.txt': 'There is one leader.' });
  return loadManifest(join(folder, 'night.yaml'), overrides).then((manifest) => ({ ...manifest, folder }));
}

describe('a manifest', () => {
  test('merges defaults key by key, and finds paths beside itself', async () => {
    const { tasks, dollars, folder } = await load(`
budget: { dollars: 50 }
defaults: { model: manual, price: "3,15", exclude: [tla], stallTurns: 9, budget: { dollars: 5, turns: 7 } }
tasks:
  - https://example.org/team/raft.git
  - { repository: my repo, focus: leader election, properties: rules.txt, budget: { turns: 8 } }`);
    expect(dollars).toBe(50);
    expect(tasks.map(({ name }) => name)).toEqual(['raft', 'my-repo-leader-election']);
    expect(tasks[1].task).toMatchObject({
      repository: join(folder, 'my repo'),
      exclude: ['tla'],
      stallTurns: 9,
      price: { output: 15 },
      properties: [{ text: 'There is one leader.' }],
      budget: { dollars: 5, turns: 8, minutes: 120 },
    });
  });

  test('may be a bare list, saved with a BOM and CRLF', async () => {
    const { tasks } = await load('\uFEFF- my repo\r\n- repository: my repo\r\n  name: é\r\n', { model: 'manual' });
    expect(tasks).toMatchObject([{ name: 'my-repo', task: { model: 'manual' } }, { name: 'é' }]);
  });

  test('is refused with every bad task, by its line', async () => {
    const error = await load(`budget: { dollars: 5 }
defaults: { model: anthropic/claude-opus-5 }
tasks:
  - my repo
  - my repo
  - elsewhere
  - { name: a, repository: my repo, model: gpt }
  - { name: b, repository: my repo, model: manual }
  - { name: c, repository: my repo, ref: --upload-pack=x }
  - { name: d }`).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message.split('\n')).toEqual(
      [
        /:5: .*also called my-repo/,
        /:6: .*elsewhere does not exist/,
        /:7: .*not name a model/,
        /:8: .*price of manual/,
        /:9: .*git option/,
        /:10: .*no repository/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test.each([
    ['tasks: [{ repository: my repo, focuss: x }]', /focuss.*focus/],
    ['tasks: [{ repository: my repo, name: ../up }]', /becomes a folder/],
    ['tasks: [{ repository: my repo, budget: { dollars: -1 } }]', /dollars/],
    ['tasks: []', /tasks/],
    ['until: tomorrow\ntasks: [my repo]', /not a deadline/],
  ])('%j is refused', (text, expected) => expect(load(text)).rejects.toThrow(expected));
});

test('a time of day is the next one to come', () => {
  vi.useFakeTimers({ now: new Date(2030, 0, 31, 22, 0) });
  onTestFinished(vi.useRealTimers);
  expect(parseUntil('07:00')).toBe(new Date(2030, 1, 1, 7, 0).getTime());
  expect(parseUntil('23:30')).toBe(new Date(2030, 0, 31, 23, 30).getTime());
  expect(() => parseUntil('2030-01-31T07:00')).toThrow(/has passed/);
});

test('concurrency is bounded by cores and by memory', () => {
  const GIB = 2 ** 30;
  expect([defaultConcurrency(16, 64 * GIB), defaultConcurrency(16, 8 * GIB), defaultConcurrency(1, GIB)]).toEqual([
    8, 2, 1,
  ]);
});
