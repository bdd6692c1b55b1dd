import type { ConformReport } from '../../tools/conform/conform-schema.ts';
import { configFlag, positiveNumber, secondsInMs, toolCommand, toolOptions, wholeNumber } from '../flags.ts';
import { EXIT, print, progress } from '../output.ts';

function exitCodeOf({ verdict, violations = [] }: ConformReport): number {
  if (verdict === 'mismatch' || violations.some(({ certain }) => certain)) return EXIT.checkFailed;
  return verdict === 'bounded' ? EXIT.noVerdict : EXIT.passed;
}

export default toolCommand(
  'conform <binding> <trace...>',
  'check traces against a spec, and report every mismatch by action and cause',
  'tlafit conform spec/binding.yaml traces/',
  'tlafit conform spec/binding.yaml run1.ndjson run2.ndjson.gz --strictness --invariants',
)
  .option('--strictness', 'also measure how tightly the spec fits: strictness, slack and unexercised guards')
  .option('--invariants', "also check the configuration's invariants and action properties along the traces")
  .option('--branches', 'also count the branches of the spec that the traces take')
  .option('--config <file>', 'the TLC configuration, by path or label (default: the .cfg beside the spec)')
  .option('--harness <folder>', 'keep the generated harness here, to read or to run with stock TLC')
  .option('--seed <number>', 'the seed of the corruptions that measure strictness', wholeNumber)
  .option('--timeout <seconds>', 'stop without a verdict after this long', secondsInMs)
  .option('--action <name>', 'show the mismatches of one action or event only')
  .option('--limit <characters>', 'about how long the text may be (default: 12000)', positiveNumber)
  .action(async (binding, traces, flags) => {
    const { conform } = await import('../../tools/conform/conform.ts');
    const { renderConform } = await import('../../tools/conform/render/render.ts');
    const { loadBinding } = await import('../../tools/conform/binding/binding.ts');
    const config = flags.config && (await configFlag((await loadBinding(binding)).spec, flags.config));
    const { strictness, invariants = false, branches, harness, seed, timeout: timeoutMs, action, limit } = flags;
    const job = { binding, traces, strictness, invariants, branches, config, harnessFolder: harness, seed, timeoutMs };
    const report = await conform(job, toolOptions(flags));
    if (harness) progress(`The harness is in ${harness}`);
    print(flags, report, renderConform(report, { action, limit }), exitCodeOf(report));
  });
