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
  bugs: z.record(z.string(), z.object({ old: z.string(), new: z.string(), heldOut: z.boolean().optional() })),
});

const { values: flags } = parseArgs({
  options: {
    cli: { type: 'string' },
    /** `hunt`, or TLC's own `search` or `simulation`, in the jar that TLAFIT_TLA2TOOLS names. */
    method: { type: 'string', default: 'hunt' },
    seconds: { type: 'string', default: '60' },
    seeds: { type: 'string', default: '1,2,3' },
    workers: { type: 'string', default: '1' },
    /** A regular expression for the names of the cases. Each spec also has one called `sound`, with no bug. */
    only: { type: 'string', default: '' },
  },
});

function commandOf(spec: string, seed: string): string[] {
  const check = ['check', spec, '--timeout', flags.seconds, '--no-coverage', '--workers', flags.workers];
  if (flags.method === 'search') return check;
  if (flags.method === 'simulation')
    return [...check, '--simulate', '--seed', seed, '--depth', '200', '--traces', '1000000000'];
  return ['hunt', spec, '--first', '--seconds', flags.seconds, '--seed', seed, '--workers', flags.workers];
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
      const group = heldOut || bug.heldOut ? 'held out' : 'tuning';
      yield { ...common, name: `${basename(file, '.yaml')}/${name}`, group, text: sound.split(bug.old).join(bug.new) };
    }
  }
}

const tallies = new Map<string, { found: number; runs: number }>();
for await (const { name, group, module, config, text } of cases()) {
  if (!new RegExp(flags.only).test(name)) continue;
  await withTempFolder(async (folder) => {
    await writeText(join(folder, `${module}.tla`), text);
    await writeText(join(folder, `${module}.cfg`), config);
    for (const seed of flags.seeds.split(',')) {
      const { json, cpuSeconds } = await timeCommand(commandOf(join(folder, `${module}.tla`), seed), flags);
      const { verdict, violated, counterexample, generatedStates } = checkReportSchema.parse(json);
      const isFound = verdict === 'violation' && (group === 'sound' || cpuSeconds <= Number(flags.seconds));
      const { found = 0, runs = 0 } = tallies.get(group) ?? {};
      tallies.set(group, { found: found + Number(isFound), runs: runs + 1 });
      const outcome = violated ? `${violated} in ${counterexample?.length} states` : verdict;
      console.log(
        `${name} (${group}), seed ${seed}: ${outcome}; ${generatedStates} steps, ${cpuSeconds.toFixed(1)} s of CPU`,
      );
    }
  });
}
for (const [group, { found, runs }] of tallies) console.log(`${group}: a violation in ${found} of ${runs} runs`);
if (tallies.get('sound')?.found) process.exitCode = 1;
