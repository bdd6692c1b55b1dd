import type { DryBatch } from '../../agent/batch/dry-batch.ts';
import { parseUntil } from '../../agent/time.ts';
import type { BatchSummary } from '../../report/batch-schema.ts';
import { positiveNumber, positiveWholeNumber, toolCommand, toolOptions } from '../flags.ts';
import { EXIT, print } from '../output.ts';
import { interruptSignal } from '../run-flags.ts';

function exitCodeOf({ counts, tasks }: BatchSummary): number {
  if (counts.failed > 0) return EXIT.environment;
  if (counts.violation > 0) return EXIT.checkFailed;
  return counts.validated === tasks.length ? EXIT.passed : EXIT.noVerdict;
}

function exitCodeOfPlan({ tasks }: DryBatch): number {
  if (tasks.some(({ error }) => error?.kind === 'input')) return EXIT.badInput;
  return tasks.some(({ error }) => error) ? EXIT.environment : EXIT.passed;
}

export default toolCommand(
  'batch <manifest>',
  'run a YAML list of tasks unattended; run it again to go on',
  'tlafit batch night.yaml --dry-run',
  'tlafit batch night.yaml --max-dollars 200 --until 07:00',
)
  .option('--model <model>', 'the model of the tasks that name none')
  .option('--max-dollars <n>', 'the most that all the tasks together may cost', positiveNumber)
  .option('--until <time>', 'stop by this time, such as 07:00', parseUntil)
  .option('--concurrency <n>', 'how many tasks run at once (by cores and memory unless set)', positiveWholeNumber)
  .option('--queue <url>', 'give the tasks to the workers of a Redis server, such as redis://host:6379')
  .option('--out <dir>', "the batch's folder")
  .option('--continue', 'go on with the batch in that folder, and refuse to begin a new one')
  .option('--dry-run', "show each task's scope and toolchains and the most that it can cost, and call no model")
  .action(async (manifest, flags) => {
    const { model, maxDollars: dollars, until, concurrency, queue, out } = flags;
    const options = { ...toolOptions(flags), model, dollars, until, concurrency, queue, out, continue: flags.continue };
    if (flags.dryRun) {
      const { dryBatch, renderDryBatch } = await import('../../agent/batch/dry-batch.ts');
      const planned = await dryBatch(manifest, options);
      return print(flags, planned, renderDryBatch(planned), exitCodeOfPlan(planned));
    }
    const { batch } = await import('../../agent/batch/batch.ts');
    const { renderBatch } = await import('../../report/batch.ts');
    const summary = await batch(manifest, { ...options, signal: interruptSignal() });
    print(flags, summary, renderBatch(summary), exitCodeOf(summary));
  });
