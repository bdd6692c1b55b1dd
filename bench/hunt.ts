// Plants the bugs of bench/planted one at a time, and counts those that a search finds within some CPU time.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { readText, withTempFolder, writeText } from '../tools/base/files.ts';
import { readYaml } from '../tools/base/yaml/yaml.ts';
import { checkReportSchema } from '../tools/search/check-schema.ts';
import { timeCommand } from './conform/measure.ts';

const FOLDER = join(import.meta.dirname, 'planted');

const plantingSchema = z.object({
  spec: z.string(),
  config: z.string(),
  /** Such bugs played no part in tuning the explorer. */
  heldOut: z.boolean().optional(),
  bugs: z.record(
    z.string(),
    z.object({
      old: z.string(),
      new: z.string(),
      heldOut: z.boolean().optional(),
      unproven: z.boolean().optional().describe('No counterexample is known'),
    }),
  ),
});

const { values: flags } = parseArgs({
  options: {
    cli: { type: 'string' },
    /** Any of `hunt`, and TLC's own `search` and `simulation`, in the jar that TLAFIT_TLA2TOOLS names. */
    methods: { type: 'string', default: 'hunt' },
    seconds: { type: 'string', default: '60' },
    seeds: { type: 'string', default: '1,2,3' },
    workers: { type: 'string', default: '1' },
    /** A regular expression for a case's name and group. Each spec also has one called `sound`, with no bug. */
    only: { type: 'string', default: '' },
  },
});

/** `check` loses about this much when it gives up its warm JVM, which is no fault of TLC's. */
const RESTART_SECONDS = 6;
const NO_LIMIT = '3600';

function commandOf(method: string, spec: string, seed: string, seconds: string): string[] {
  const check = ['check', spec, '--timeout', seconds, '--no-coverage', '--workers', flags.workers];
  if (method === 'search') return check;
  if (method === 'simulation')
    return [...check, '--simulate', '--seed', seed, '--depth', '200', '--traces', '1000000000'];
  return ['hunt', spec, '--first', '--seconds', seconds, '--seed', seed, '--workers', flags.workers];
}

async function* cases() {
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith('.yaml'))) {
    const { spec, config, bugs, heldOut } = await readYaml(join(FOLDER, file), plantingSchema);
    const sound = await readText(join(FOLDER, spec));
    const common = { module: basename(spec, '.tla'), config };
    yield { ...common, name: `${basename(file, '.yaml')}/sound`, group: 'sound', text: sound };
    for (const [name, bug] of Object.entries(bugs)) {
      if (sound.split(bug.old).length !== 2)
        throw new Error(`${file}: ${name} must match exactly one place in ${spec}`);
      const group = bug.unproven ? 'unproven' : heldOut || bug.heldOut ? 'held out' : 'tuning';
      yield { ...common, name: `${basename(file, '.yaml')}/${name}`, group, text: sound.split(bug.old).join(bug.new) };
    }
  }
}

const tallies = new Map<string, { found: number; runs: number }>();
for await (const { name, group, module, config, text } of cases()) {
  if (!new RegExp(flags.only).test(`${name} (${group})`)) continue;
  await withTempFolder(async (folder) => {
    await writeText(join(folder, `${module}.tla`), text);
    await writeText(join(folder, `${module}.cfg`), config);
    for (const method of flags.methods.split(',')) {
      for (const seed of flags.seeds.split(',')) {
        // A sound spec has to give its verdict, so it is held to the clock and the others to their CPU time.
        const isSound = group === 'sound';
        const command = commandOf(method, join(folder, `${module}.tla`), seed, isSound ? flags.seconds : NO_LIMIT);
        const limit = isSound ? Infinity : Number(flags.seconds) + (method === 'hunt' ? 0 : RESTART_SECONDS);
        const { json, cpuSeconds } = await timeCommand(command, flags, limit);
        const {
          verdict = 'not found',
          violated,
          counterexample,
          generatedStates,
        } = checkReportSchema.partial().parse(json ?? {});
        const { found = 0, runs = 0 } = tallies.get(`${method}, ${group}`) ?? {};
        tallies.set(`${method}, ${group}`, { found: found + Number(verdict === 'violation'), runs: runs + 1 });
        if (isSound && verdict === 'violation') process.exitCode = 1;
        const outcome = violated ? `${violated} in ${counterexample?.length} states` : verdict;
        const steps = generatedStates === undefined ? '' : `${generatedStates} steps, `;
        console.log(
          `${name} (${group}), ${method}, seed ${seed}: ${outcome}; ${steps}${cpuSeconds.toFixed(1)} s of CPU`,
        );
      }
    }
  });
}
for (const [group, { found, runs }] of tallies) console.log(`${group}: a violation in ${found} of ${runs} runs`);
