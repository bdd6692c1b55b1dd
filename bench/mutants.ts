// Compares the cost of 50 mutants of the election spec with that of 50 cold starts of TLC.
// Usage: npx tsx bench/mutants.ts
import { join } from 'node:path';
import { packageRoot } from '../tools/base/paths.ts';
import { columns } from '../tools/base/text.ts';
import { grade } from '../tools/grade/grade.ts';
import { runTlc } from '../tools/tlc/tlc.ts';
import { toolchainOf } from '../tools/tlc/toolchain.ts';

const MUTANTS = 50;
const TARGET_RATIO = 0.5;
const folder = join(packageRoot, 'test/fixtures/election');
const spec = join(folder, 'Election.tla');
const limits = { mutants: MUTANTS, tlaProver: false };

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function gradeWith(config?: string): Promise<void> {
  const { mutation, timeouts } = await grade({ spec, config, limits });
  if (mutation?.tried !== MUTANTS || timeouts.length > 0) throw new Error(`Not all ${MUTANTS} mutants were tried`);
}

/** A spec of one state, so that the start is all there is to pay for. */
async function coldStart(): Promise<void> {
  const files = {
    'One.tla': "---- MODULE One ----\nVARIABLE x\nInit == x = 0\nNext == x' = x\n====\n",
    'One.cfg': 'INIT Init NEXT Next',
  };
  const { counts } = await runTlc({ files, module: 'One', timeoutMs: 120_000 });
  if (counts.distinctStates !== 1) throw new Error('TLC did not run');
}

// Fetching the jar and compiling the launcher happen once on a machine, and belong to neither side.
await toolchainOf({});
await coldStart();

const small = await seconds(() => gradeWith(join(folder, 'Election.cfg')));
const both = await seconds(() => gradeWith());
const cold = await seconds(async () => {
  for (let start = 0; start < MUTANTS; start++) await coldStart();
});

const row = (name: string, time: number) => [name, time.toFixed(1), (time / cold).toFixed(2)];
console.log(
  columns([
    ['', 'Seconds', 'Ratio'],
    row(`${MUTANTS} cold starts of TLC`, cold),
    row(`grade with ${MUTANTS} mutants in Election.cfg, its JVM's start included`, small),
    row('the same, then the survivors simulated in Election.three.cfg', both),
  ]),
);
process.exitCode = small / cold < TARGET_RATIO ? 0 : 1;
