/** The overnight trials. The tests run them small, and bench/overnight.ts at full size. */

import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { execa } from 'execa';
import { batch } from '../../agent/batch/batch.ts';
import { tlafit } from './cli.ts';
import { PASSING_FAULTS } from './model-server.ts';
import {
  essenceOf,
  IMPATIENT,
  QUICK_TURNS,
  repositoryFor,
  scriptedService,
  seeded,
  tasksCalled,
  until,
  writeManifest,
} from './night.ts';
import { redisServer } from './redis.ts';
import { journalOf } from './turns.ts';

const TURN_MS = 100;
const ORPHAN_GRACE_MS = 5000;
const numbered = (count) => Array.from({ length: count }, (_, index) => `task-${index + 1}`);
const repeats = ({ turns }) => turns.length - new Set(turns).size;
const WAYS_TO_DIE = ['SIGKILL', 'SIGKILL', 'SIGKILL', 'torn line', 'SIGINT'];

/** An environment whose temporary folder is `folder`, which then shows in the command line of every child. */
function envIn(folder, env) {
  mkdirSync(folder, { recursive: true });
  return { ...env, TMPDIR: folder };
}

async function survivorsIn(folder) {
  const count = async () =>
    (await execa('ps', ['-eww', '-o', 'args'])).stdout.split('\n').filter((line) => line.includes(folder)).length;
  const deadline = Date.now() + ORPHAN_GRACE_MS;
  await until(async () => (await count()) === 0 || Date.now() > deadline);
  return count();
}

/** Kills runs at seeded moments, resumes each, and compares it with one that was left alone. */
export async function killTrial(root, { turns, kills, seed }) {
  const service = await scriptedService(turns, () => setTimeout(TURN_MS));
  const random = seeded(seed);
  async function start(name) {
    const out = join(root, name, 'run');
    const env = envIn(join(root, name, 'tmp'), service.env);
    const model = ['--model', `openai/${name}`, '--base-url', service.url, '--max-turns', `${turns.length}`];
    const child = tlafit(['run', repositoryFor(turns), ...model, '--out', out], { env });
    await until(() => existsSync(join(out, 'task.json')) || child.exitCode !== null);
    return { child, out, env, began: Date.now() };
  }
  try {
    const calm = await start('calm');
    await calm.child;
    const expected = essenceOf(calm.out);
    const times = [calm.began, ...journalOf(calm.out).map(({ at }) => Date.parse(at))];
    const trials = [];
    for (let attempt = 1; trials.length < kills; attempt++) {
      const name = `kill-${attempt}-`;
      const way = WAYS_TO_DIE[trials.length % WAYS_TO_DIE.length];
      const { child, out, env } = await start(name);
      // The moment is a step of the journal and a share of that step's time, so it holds on a machine of any speed.
      const step = Math.floor(random() * (times.length - 1));
      await until(() => journalOf(out).length >= step || child.exitCode !== null);
      await Promise.race([child, setTimeout(random() * (times[step + 1] - times[step]))]);
      if (!child.kill(way === 'SIGINT' ? way : 'SIGKILL')) continue;
      await child;
      const survivors = await survivorsIn(join(root, name));
      const calls = service.bills.get(name)?.turns.length ?? 0;
      if (way === 'torn line') appendFileSync(join(out, 'transcript.jsonl'), '{"type":"turn","turn":{"te');
      const { stderr } = await tlafit(['resume', out], { env });
      const got = existsSync(join(out, 'result.json')) ? essenceOf(out) : stderr;
      const differs = isDeepStrictEqual(got, expected) ? undefined : got;
      trials.push({ way, calls, survivors, repeated: repeats(service.bills.get(name) ?? { turns: [] }), differs });
    }
    return { expected, trials };
  } finally {
    await service.close();
  }
}

/**
 * Runs a batch over all three wire formats against a service that fails a share of its calls: first with too few
 * dollars for it, then with enough. Every fifth task has too few of its own. It sets test keys in this process.
 */
export async function flakyTrial(root, { tasks: count, failing, seed, turns = QUICK_TURNS }) {
  const random = seeded(seed);
  const faults = Object.entries({ ...PASSING_FAULTS, 'a stalled stream': { fault: 'stall' } });
  const shown = {};
  const service = await scriptedService(turns, () => {
    if (random() >= failing) return undefined;
    const [name, fault] = faults[Object.values(shown).reduce((a, b) => a + b, 0) % faults.length];
    shown[name] = (shown[name] ?? 0) + 1;
    return fault;
  });
  for (const [name, value] of Object.entries(service.env)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const heap = new Map();
  const progress = (line) => {
    const [, name] = /^\[(.*)\] (?:incomplete|validated)/.exec(line) ?? [];
    if (!name) return;
    collect();
    heap.set(name, process.memoryUsage().heapUsed);
  };
  try {
    const { baseUrl, ...defaults } = service.defaults;
    const options = { concurrency: 3, patience: { ...IMPATIENT, idleMs: 3000 }, progress };
    const sample = writeManifest(join(root, 'sample'), { defaults, tasks: tasksCalled('sample') });
    const { dollars: full } = (await batch(sample, { ...options, out: join(root, 'sample/out') })).usage;
    service.bills.clear();
    heap.clear();
    const tasks = numbered(count).map((name, index) => ({
      name,
      ...[{ model: `anthropic/${name}` }, { model: `openai/${name}` }, { model: `openai/${name}`, baseUrl }][index % 3],
      budget: { dollars: full * (index % 5 === 4 ? 0.7 : 2) },
    }));
    const manifest = writeManifest(root, { defaults, tasks });
    const passes = [];
    for (const dollars of [(full * count) / 2, full * count * 2]) {
      const summary = await batch(manifest, { ...options, dollars, out: join(root, 'out') });
      passes.push({ dollars, billed: service.billed(), summary });
    }
    const bills = tasks.map(({ name, budget }) => ({ name, budget: budget.dollars, ...service.bills.get(name) }));
    return { passes, bills, faults: shown, heap: [...heap.values()] };
  } finally {
    await service.close();
  }
}

/** Runs a batch on two workers, and kills the first in the middle of a task. */
export async function workerTrial(root, { tasks: count, turns = QUICK_TURNS }) {
  const names = numbered(count);
  let victim = null;
  const service = await scriptedService(turns, async ({ name, turn }) => {
    if (victim || turn !== 3) return setTimeout(TURN_MS);
    victim = name;
    return { fault: 'stall' };
  });
  const redis = await redisServer();
  const worker = (name) =>
    tlafit(['worker', '--queue', redis.url, '--concurrency', '1', '--lease', '4'], {
      env: envIn(join(root, name), service.env),
    });
  const workers = [worker('first')];
  try {
    const dollars = count * 2;
    const defaults = { ...service.defaults, budget: { ...service.defaults.budget, dollars: 2 } };
    const manifest = writeManifest(root, { budget: { dollars }, defaults, tasks: tasksCalled(...names) });
    const out = join(root, 'out');
    const batching = tlafit(['batch', manifest, '--queue', redis.url, '--out', out, '--json'], { env: service.env });
    await until(() => victim || batching.exitCode !== null);
    // The first worker's call stays open until the second has begun work beside it.
    workers.push(worker('second'));
    await Promise.race([until(() => service.bills.size > 1 || batching.exitCode !== null), workers[1]]);
    workers[0].kill('SIGKILL');
    const { stdout } = await batching;
    const runs = names.map((name) => ({ name, ...essenceOf(join(out, name)), paid: service.bills.get(name).turns }));
    const survivors = await survivorsIn(join(root, 'first'));
    return { victim, runs, survivors, dollars, billed: service.billed(), summary: JSON.parse(stdout) };
  } finally {
    for (const each of workers) each.kill('SIGKILL');
    await Promise.all([...workers, service.close(), redis.close()]);
  }
}
