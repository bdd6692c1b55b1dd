import { withTempFolder } from '../tools/base/files.ts';
import { LOCK_BINDING, writeLockTrace } from './conform/lock.ts';
import {
  type BenchFlags,
  benchCommand,
  linesOf,
  showAnswer,
  showCost,
  showRatio,
  timeConform,
} from './conform/measure.ts';

const FAULTS = 100;

const flags = benchCommand('conform-scale', 'How the cost of conform grows from 10,000 events to 100,000')
  .parse()
  .opts<BenchFlags>();

await withTempFolder(async (folder) => {
  const run = async (events: number) => {
    const { path, planted } = await writeLockTrace(folder, events, FAULTS);
    const result = await timeConform([LOCK_BINDING, path], flags);
    showCost(`${events} events`, result);
    showAnswer(`exactly the ${FAULTS} planted lines`, linesOf(result.report), planted);
    return result;
  };
  const small = await run(10_000);
  showRatio('Ten times the events cost', await run(100_000), small);
});
