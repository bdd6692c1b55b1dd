import type { GradeReport } from '../../tools/grade/grade-schema.ts';
import { configFlag, positiveNumber, secondsInMs, toolCommand, toolOptions, wholeNumber } from '../flags.ts';
import { EXIT, print } from '../output.ts';

function exitCodeOf({ tier, configurations, conformance }: GradeReport): number {
  const isSound = tier !== 'bronze' && configurations.every(({ verdict }) => ['ok', 'bounded'].includes(verdict));
  if (!isSound || (conformance && conformance.matched < conformance.events)) return EXIT.checkFailed;
  return tier === 'silver' ? EXIT.noVerdict : EXIT.passed;
}

export default toolCommand(
  'grade <spec.tla>',
  'score a spec and put it in a tier: Bronze, Silver, Gold or Diamond',
  'tlafit grade spec/Election.tla',
  'tlafit grade spec/Election.tla --binding spec/binding.yaml --traces traces/',
  'tlafit grade Fixed.tla --before Broken.tla --json',
)
  .option(
    '--config <file>',
    'use this configuration alone, by path or label (default: Name.cfg and each Name.<label>.cfg)',
  )
  .option('--binding <file>', 'measure conformance with this binding')
  .option('--traces <path...>', 'trace files or folders, for --binding')
  .option('--before <spec.tla>', "an earlier version: also print TLA-Prover's repair reward")
  .option('--mutants <count>', 'most mutants of the actions to try (default: 100)', wholeNumber)
  .option('--states <count>', 'most states to search in the first configuration (default: 1000000)', positiveNumber)
  .option(
    '--hunt-steps <count>',
    'steps for the explorer where a search does not finish (default: 200000)',
    wholeNumber,
  )
  .option('--timeout <seconds>', 'most time for one run of TLC (default: 120)', secondsInMs)
  .option('--seed <number>', 'the seed of the simulations and hunts (default: 1)', wholeNumber)
  .option('--no-tla-prover', 'do not mutate the invariants for comparison')
  .option('--all', 'list every mutant, guard and error')
  .action(async (spec, flags) => {
    const { grade } = await import('../../tools/grade/grade.ts');
    const { renderGrade } = await import('../../tools/grade/render.ts');
    const config = await configFlag(spec, flags.config);
    const { binding, traces, before, mutants, states, timeout, seed, huntSteps, tlaProver } = flags;
    const limits = {
      mutants,
      seed,
      huntSteps,
      tlaProver,
      states: states && Math.ceil(states),
      configurationMs: timeout,
    };
    const report = await grade({ spec, config, binding, traces, before, limits }, toolOptions(flags));
    print(flags, report, renderGrade(report, flags), exitCodeOf(report));
  });
