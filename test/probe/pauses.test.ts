import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { conform } from '../../tools/conform/conform.ts';
import { trace } from '../../tools/probe/trace.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { java } from '../support/jdk.ts';
import { target, upTo } from './support.ts';

describe('a re-check after a lock is taken again', () => {
  const specFolder = fixture('switches', 'relock', 'spec');
  const source = readFileSync(fixture('switches', 'relock', 'repo', 'Candidate.java'), 'utf8');
  const replayed = (traces) => conform({ binding: join(specFolder, 'binding.yaml'), traces });
  async function tracesOf(code) {
    const original = folderWith({ 'Candidate.java': code });
    const { runs } = await trace({ ...target(original), specFolder, seeds: upTo(5), switches: true });
    expect(runs.map(({ status }) => status)).toEqual(Array(5).fill('ok'));
    return runs.map(({ path }) => path);
  }

  it('conforms under every seed', async () => {
    expect(await replayed(await tracesOf(source))).toMatchObject({ verdict: 'conforms', mismatches: [] });
  });

  it('is caught under every seed once it is removed', async () => {
    for (const path of await tracesOf(source.replace('if (term != mine) return;', '')))
      expect(await replayed([path])).toMatchObject({
        verdict: 'mismatch',
        mismatches: expect.arrayContaining([expect.objectContaining({ event: 'Win', conjunct: 't = term' })]),
      });
  });
});

describe('pauses', () => {
  /** Prints how many milliseconds of the run's budget were spent. */
  const counter = (threads) => `public class Counter {
  int count;
  synchronized int read() { return count; }
  synchronized void write(int value) { count = value; }
  void add() {
    int seen = read();
    ${'write(seen + 1);\n'.repeat(12)}
  }
  public static void main(String[] args) throws Exception {
    Counter counter = new Counter();
    Thread[] all = new Thread[${threads}];
    Runnable work = () -> { for (int i = 0; i < 100; i++) counter.add(); };
    for (int i = 0; i < all.length; i++) (all[i] = new Thread(work)).start();
    work.run();
    for (Thread thread : all) thread.join();
  }
}`;
  const inWrite = { event: 'Write', file: 'Counter.java', in: 'write', at: 'exit', when: 'value < 0' };
  async function spent(threads, probe = inWrite) {
    const run = `${java} Counter.java && wc -c < "$(env | sed -n 's/^TLAFIT.*PAUSES=//p')"`;
    const code = target(folderWith({ 'Counter.java': counter(threads) }));
    const { runs } = await code.trace({ run, probes: [probe] }, { switches: true });
    return Number(runs[0].output);
  }

  it('open the window in the caller of a probed function, and end with their budget', async () => {
    const millis = await spent(7);
    expect(millis).toBeGreaterThanOrEqual(2000);
    expect(millis).toBeLessThanOrEqual(2000 + 8 * 25);
  });

  it('are left out with one thread', async () => {
    expect(await spent(0)).toBe(0);
  });

  it('never come between an effect and an event that is logged under no lock', async () => {
    expect(await spent(1, { ...inWrite, in: 'add', at: 'entry', when: 'count < 0' })).toBe(0);
  });
});
