import { configFlag, positiveNumber, positiveWholeNumber, toolCommand, toolOptions, wholeNumber } from '../flags.ts';
import { printVerdict } from '../verdict.ts';

export default toolCommand(
  'check <spec.tla>',
  'parse a spec, explain its errors, and model-check it with TLC',
  'tlafit check Election.tla',
  'tlafit check Election.tla --config Election.three.cfg --simulate --itf counterexample.itf.json',
)
  .option('--config <file>', "TLC's configuration, by path or label (default: the .cfg file of the spec's name)")
  .option('--timeout <seconds>', 'end the search as bounded after this time', positiveNumber, 120)
  .option('--simulate', 'follow random behaviours in place of a full search')
  .option('--seed <n>', 'with --simulate: the seed', wholeNumber, 1)
  .option('--traces <n>', 'with --simulate: how many behaviours', positiveWholeNumber, 1000)
  .option('--depth <n>', 'with --simulate: the most states in one', positiveWholeNumber, 100)
  .option('--workers <n>', 'threads for a long search (default: one for each core)', positiveWholeNumber)
  .option('--memory <MiB>', "cap on TLC's heap (default: a quarter of the memory, at most 4096)", positiveWholeNumber)
  .option('--disk <MiB>', "cap on TLC's state files (default: 4096)", positiveWholeNumber)
  .option('--no-coverage', 'do not count the steps of each action')
  .option('--itf <file>', 'write the counterexample in the Informal Trace Format')
  .action(async (spec, flags) => {
    const { check } = await import('../../tools/search/check.ts');
    const { renderCheck } = await import('../../tools/search/render.ts');
    const config = await configFlag(spec, flags.config);
    const { workers, coverage, seed, traces, depth } = flags;
    const simulate = flags.simulate && { seed, traces, depth };
    const limits = {
      timeoutMs: flags.timeout * 1000,
      maxMemoryMebibytes: flags.memory,
      maxDiskMebibytes: flags.disk,
    };
    const report = await check({ spec, config, workers, coverage, simulate, ...limits }, toolOptions(flags));
    await printVerdict(flags, spec, report, renderCheck(report));
  });
