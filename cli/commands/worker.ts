import { positiveNumber, positiveWholeNumber, toolCommand, toolOptions } from '../flags.ts';
import { print } from '../output.ts';
import { interruptSignal } from '../run-flags.ts';

export default toolCommand(
  'worker',
  'run the tasks that `batch --queue` hands out, until stopped',
  'tlafit worker --queue redis://queue-host:6379',
)
  .requiredOption('--queue <url>', 'the Redis server')
  .option('--concurrency <n>', 'how many tasks run at once (by cores and memory unless set)', positiveWholeNumber)
  .option('--lease <seconds>', 'how long it may be silent before others take its tasks (30 unless set)', positiveNumber)
  .action(async (flags) => {
    const { work } = await import('../../agent/batch/queue/worker.ts');
    const limits = { concurrency: flags.concurrency, leaseSeconds: flags.lease };
    const tasks = await work(flags.queue, { ...toolOptions(flags), ...limits, signal: interruptSignal() });
    print(flags, { tasks }, `Stopped. Tasks run to their end: ${tasks}`);
  });
