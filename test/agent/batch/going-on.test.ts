import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { batch } from '../../../agent/batch/batch.ts';
import { renderBatch } from '../../../report/batch.ts';
import { afterBatch } from '../../../report/next.ts';
import { filesBelow } from '../../release/stored.ts';
import { commandsIn, paste } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { needs } from '../../support/needs.ts';
import { QUICK_TURNS, scriptedService, writeManifest } from '../../support/night.ts';
import { redisServer } from '../../support/redis.ts';

let service = null;
afterEach(async () => {
  vi.unstubAllEnvs();
  await service?.close();
});

/** Two tasks that the manifest would give to a dear model, with dollars to spare. */
async function night() {
  service = await scriptedService(QUICK_TURNS);
  for (const [name, value] of Object.entries(service.env)) vi.stubEnv(name, value);
  const root = join(folderWith(), "it's a $night");
  const defaults = { ...service.defaults, model: 'openai/dear' };
  const manifest = writeManifest(root, { budget: { dollars: 50 }, defaults, tasks: [{ name: 'a' }, { name: 'b' }] });
  const out = join(root, 'out');
  const summary = () => JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
  return { root, manifest, out, summary, go: (options) => batch(manifest, { out, ...options }) };
}

const CHOSEN = { model: 'openai/cheap', dollars: 0.3, concurrency: 1 };

function expectAsChosen() {
  expect([...service.bills.keys()]).toEqual(['cheap']);
  expect(service.billed()).toBeLessThanOrEqual(CHOSEN.dollars);
}

describe('going on with a batch', () => {
  test('by its printed command keeps every flag, sets a new deadline, and never begins anew', async () => {
    const { go, out, root, summary } = await night();
    const lib = folderWith();
    const first = await go({ ...CHOSEN, lib: [relative('.', lib)], sandbox: false, until: Date.now() - 60_000 });
    expect([first.stopped.cause, service.bills.size]).toEqual(['deadline', 0]);
    const [command] = commandsIn(out);
    expect(renderBatch(first)).toContain(`Next:    ${command}\n`);

    expect(await paste(command, { cwd: root })).toMatchObject({ exitCode: 4 });
    expectAsChosen();
    const { flags, stopped } = summary();
    expect(stopped.cause).toBe('budget');
    expect(flags).toMatchObject({ ...CHOSEN, lib: [lib], sandbox: false });
    expect(Date.parse(flags.until)).toBeGreaterThan(Date.now());
    expect(commandsIn(out)[0]).toContain(`--until ${flags.until}`);

    renameSync(out, join(root, 'moved'));
    expect(await paste(command)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('If it was moved') });
    expect(existsSync(out)).toBe(false);
  });

  test.each(['recorded', 'not recorded'])('without its flags, %s, keeps the limit and the model', async (kind) => {
    const { go, out, summary } = await night();
    await go(CHOSEN);
    if (kind === 'not recorded') {
      writeFileSync(join(out, 'summary.json'), JSON.stringify({ ...summary(), flags: undefined }));
      expect(afterBatch(summary())[0].commands[0]).toContain('--model openai/cheap --max-dollars 0.3');
    }
    const said = [];
    await go({ progress: (line) => said.push(line) });
    expectAsChosen();
    expect(said.join()).toMatch(/keeps its limit of \$0.30.*keeps its model, openai\/cheap/);
    expect((await go({ dollars: 5 })).tasks).toMatchObject(Array(2).fill({ finished: true, model: 'openai/cheap' }));
  });

  describe('on a queue', () => {
    needs('redis-server');

    test('stays on it, and its password is written nowhere', async () => {
      const password = 'p@ss/w0rd';
      const redis = await redisServer('--requirepass', password);
      try {
        const { go, out } = await night();
        const queue = redis.url.replace('//', `//:${encodeURIComponent(password)}@`);
        const first = await go({ ...CHOSEN, queue, until: Date.now() - 1 });
        expect([renderBatch(first), ...filesBelow(out).map((file) => readFileSync(file))].join()).not.toContain('w0rd');
        expect(renderBatch(first)).toContain('TLAFIT_QUEUE_PASSWORD');

        const [command] = commandsIn(out);
        expect(await paste(command)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('NOAUTH') });
        vi.stubEnv('TLAFIT_QUEUE_PASSWORD', password);
        const again = await go({ queue: first.flags.queue.url, until: Date.now() - 1 });
        expect([again.flags.queue, service.bills.size]).toEqual([{ url: redis.url, hasPassword: true }, 0]);
      } finally {
        await redis.close();
      }
    });
  });
});
