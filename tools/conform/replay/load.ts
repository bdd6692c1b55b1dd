import { rankTrace } from '../../trace/rank.ts';
import { readTraces } from '../../trace/read.ts';
import type { Compiled } from '../binding/compile.ts';
import { LineMaker } from './lines.ts';
import type { Line } from './protocol.ts';

/** The engine's lines for each trace of these files or folders. */
export async function loadLines(compiled: Compiled, paths: string[]): Promise<Line[][]> {
  const maker = new LineMaker(compiled);
  return (await readTraces(paths)).map((trace) =>
    maker.linesOf(rankTrace(trace, compiled.setting.binding.rank), trace),
  );
}
