import { join } from 'node:path';
import { batchAround } from '../agent/pages.ts';
import type { RunOptions } from '../agent/run.ts';
import type { BatchSummary } from '../report/batch-schema.ts';
import { afterRun, renderNext } from '../report/next.ts';
import type { RunResult } from '../report/run-schema.ts';
import { outcomeInWords, spending } from '../report/words.ts';
import { renderFinding, renderRows } from '../tools/gate/render.ts';
import { type ToolFlags, toolOptions } from './flags.ts';
import { openView } from './live.ts';
import { EXIT, print, progress as warn } from './output.ts';
import { interruptSignal } from './run-flags.ts';

const EXIT_CODES = {
  validated: EXIT.passed,
  violation: EXIT.checkFailed,
  failed: EXIT.environment,
  incomplete: EXIT.noVerdict,
};

function summaryOf(result: RunResult, batch: BatchSummary | undefined): string {
  const { title, text } = outcomeInWords(result);
  const places = [
    result.kept && `Spec:    ${join(result.folder, 'spec')}`,
    `Report:  ${join(result.folder, 'report.html')}`,
    `Spent:   ${spending(result.usage)}${result.task.model.startsWith('replay/') ? ' (recorded turns: no model was called)' : ''}`,
    ...(result.priceNote ? [`         ${result.priceNote}`] : []),
    ...renderNext(afterRun(result, batch)),
  ];
  const rows = result.gate.syntax.reached ? [renderRows(result.gate)] : [];
  return [...rows, ...result.findings.map(renderFinding), `${title}. ${text}`, places.filter(Boolean).join('\n')].join(
    '\n\n',
  );
}

/** Runs or resumes under a live view, then prints the result and sets the exit code. */
export async function watch(
  flags: ToolFlags & { until?: number },
  start: (options: RunOptions) => Promise<RunResult>,
): Promise<void> {
  const { onStatus, progress, close } = openView(flags.until);
  const options = { ...toolOptions(flags), until: flags.until, signal: interruptSignal(), onStatus, progress };
  const result = await start(options).finally(close);
  if (result.outcome === 'failed') warn(`tlafit: ${result.reason}`);
  print(flags, result, summaryOf(result, await batchAround(result.folder)), EXIT_CODES[result.outcome]);
}
