import type { CheckReport } from '../tools/search/check-schema.ts';
import { EXIT, print, progress } from './output.ts';

const EXIT_CODES: Partial<Record<CheckReport['verdict'], number>> = { ok: EXIT.passed, bounded: EXIT.noVerdict };

/** Ends `check` and `hunt`. */
export async function printVerdict(
  flags: { json?: boolean; itf?: string },
  spec: string,
  report: CheckReport,
  text: string,
) {
  print(flags, report, text, EXIT_CODES[report.verdict] ?? EXIT.checkFailed);
  if (flags.itf) await writeItf(flags.itf, spec, report);
}

/** The report is already printed, so a file that cannot be written loses nothing and adds no second document. */
async function writeItf(path: string, source: string, report: CheckReport): Promise<void> {
  const { writeJson } = await import('../tools/base/files.ts');
  const { toItf } = await import('../tools/search/itf.ts');
  const { counterexample, loop, verdict, violated } = report;
  if (!counterexample) return progress(`There is no counterexample, so ${path} was not written.`);
  const description = violated ? `${violated} is violated` : verdict;
  await writeJson(path, toItf(counterexample, { source, description, loop })).catch((error: Error) => {
    progress(`tlafit: ${path} cannot be written: ${error.message}`);
    process.exitCode = EXIT.badInput;
  });
}
