import {
  configFlag,
  positiveNumber,
  positiveWholeNumber,
  repeated,
  toolCommand,
  toolOptions,
  wholeNumber,
} from '../flags.ts';
import { printVerdict } from '../verdict.ts';

export default toolCommand(
  'hunt <spec.tla>',
  'look for deep violations in a model that is too large to search whole',
  'tlafit hunt Election.tla --config Election.three.cfg',
  'tlafit hunt Raft.tla --seconds 600 --goal SecondLeaderCommits',
  'tlafit hunt spec/Raft.tla --binding spec/binding.yaml --traces traces/',
)
  .option('--config <file>', "TLC's configuration, by path or label (default: the .cfg file of the spec's name)")
  .option('--seconds <n>', 'how long to look', positiveNumber, 60)
  .option('--seed <n>', 'with one worker, the same seed takes the same steps', wholeNumber, 1)
  .option('--workers <n>', 'threads (default: one for each core)', positiveWholeNumber)
  .option('--goal <name>', 'a state predicate that should be reachable (repeatable)', repeated)
  .option('--binding <file>', 'with --traces: the binding, whose constants then hold')
  .option('--traces <path...>', 'also start from the states on these traces (files or folders)')
  .option('--first', 'end at the first violation')
  .option('--memory <MiB>', 'cap on the heap (default: a quarter of the memory, at most 4096)', positiveWholeNumber)
  .option('--itf <file>', 'write the first counterexample in the Informal Trace Format')
  .action(async (spec, flags) => {
    const { hunt } = await import('../../tools/hunt/hunt.ts');
    const { renderHunt } = await import('../../tools/hunt/render.ts');
    const config = await configFlag(spec, flags.config);
    const { seconds, seed, workers, goal: goals, first, binding, traces, memory: maxMemoryMebibytes } = flags;
    const report = await hunt(
      { spec, config, seconds, seed, workers, goals, first, binding, traces, maxMemoryMebibytes },
      toolOptions(flags),
    );
    await printVerdict(flags, spec, report, renderHunt(report));
  });
