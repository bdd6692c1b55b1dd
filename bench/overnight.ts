// Usage: npx tsx bench/overnight.ts [--gate] [--count N] [kills] [flaky] [workers]
// With --gate each task also compiles and traces real code, and passes the gate.
// The model's turns are scripted, and come from a server on loopback. Every tool is real.
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { execaNode } from 'execa';
import { CHECKED_TURNS, GATED_TURNS } from '../test/support/night.ts';
import { flakyTrial, killTrial, workerTrial } from '../test/support/overnight.ts';
import { withTempFolder } from '../tools/base/files.ts';
import { packageRoot } from '../tools/base/paths.ts';

// The trials start the command line from dist/.
await execaNode(join(packageRoot, 'scripts/build.js'));

const { values, positionals } = parseArgs({
  options: { gate: { type: 'boolean' }, count: { type: 'string' } },
  allowPositionals: true,
});
const turns = values.gate ? GATED_TURNS : undefined;

const count = (items, test) => items.filter(test).length;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const tally = (values) =>
  Object.fromEntries([...new Set(values)].sort().map((key) => [key, count(values, (value) => value === key)]));
const mebibytes = (samples) => Number((sum(samples) / samples.length / 2 ** 20).toFixed(1));

const TRIALS = {
  async kills(root) {
    const { expected, trials } = await killTrial(root, {
      turns: turns ?? CHECKED_TURNS,
      kills: Number(values.count ?? 50),
      seed: 1,
    });
    return {
      undisturbed: expected.outcome,
      kills: tally(trials.map(({ way }) => way)),
      byCallsMadeBeforeTheKill: tally(trials.map(({ calls }) => calls)),
      sameAsUndisturbed: count(trials, ({ differs }) => !differs),
      byCallsPaidTwice: tally(trials.map(({ repeated }) => repeated)),
      survivingProcesses: sum(trials.map(({ survivors }) => survivors)),
      differences: trials.filter(({ differs }) => differs),
      passed: trials.every(({ differs, repeated, survivors }) => !differs && repeated <= 1 && survivors === 0),
    };
  },

  async flaky(root) {
    const { passes, bills, faults, heap } = await flakyTrial(root, {
      tasks: Number(values.count ?? 30),
      failing: 0.2,
      seed: 1,
      turns,
    });
    const finished = count(passes[1].summary.tasks, (task) => task.finished);
    const overBudget =
      count(bills, ({ dollars, budget }) => dollars > budget) +
      count(passes, ({ billed, dollars }) => billed > dollars);
    const [early, late] = [mebibytes(heap.slice(5, 10)), mebibytes(heap.slice(-5))];
    return {
      finished,
      answeredCalls: sum(bills.map(({ turns }) => turns.length)),
      faults,
      passes: passes.map(({ dollars, billed, summary }) => ({
        dollars,
        billed,
        counted: summary.usage.dollars,
        counts: summary.counts,
      })),
      overBudget,
      heapMebibytes: { afterTasks6To10: early, afterTheLast5: late, ratio: Number((late / early).toFixed(3)) },
      passed: finished === bills.length && overBudget === 0,
    };
  },

  async workers(root) {
    const { victim, runs, survivors, summary, billed } = await workerTrial(root, { tasks: 8, turns });
    const once = count(runs, ({ paid }) => isDeepStrictEqual(paid, [1, 2, 3, 4]));
    const finished = count(summary.tasks, (task) => task.finished);
    return {
      victim,
      finished,
      outcomes: summary.counts,
      survivors,
      paidOnceForEachTurn: once,
      billed,
      counted: summary.usage.dollars,
      passed: once === runs.length && finished === runs.length && survivors === 0,
    };
  },
};

for (const name of positionals.length > 0 ? positionals : Object.keys(TRIALS)) {
  if (!TRIALS[name]) throw new Error(`The trials are ${Object.keys(TRIALS).join(', ')}`);
  const figures = await withTempFolder(TRIALS[name]);
  console.log(name, JSON.stringify(figures, null, 2));
  if (!figures.passed) process.exitCode = 1;
}
