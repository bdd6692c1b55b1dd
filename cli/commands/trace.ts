import { join } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import { inLines } from '../../tools/base/text.ts';
import type { TraceReport } from '../../tools/probe/trace-schema.ts';
import { command, repeated, secondsInMs, toolOptions, wholeNumber } from '../flags.ts';
import { EXIT, print, progress } from '../output.ts';

const MAX_SEEDS = 10_000;

function exitCodeOf({ status, runs, faults, neverFired }: TraceReport): number {
  if (status !== 'traced') return status === 'target-changed' ? EXIT.checkFailed : EXIT.badInput;
  if (runs.some((run) => run.status === 'hung' || run.status === 'flooded')) return EXIT.noVerdict;
  const sound = faults.length === 0 && neverFired.length === 0 && runs.every((run) => run.status === 'ok');
  return sound ? EXIT.passed : EXIT.checkFailed;
}

export default command(
  'trace <spec-folder>',
  'add probes to a private copy of the code, run the driver and collect its traces',
  'tlafit trace specs/election --repo . --out traces --seeds 5',
)
  .requiredOption('--repo <git-url-or-path>', 'the code to probe')
  .requiredOption('--out <folder>', 'where the traces and instrumentation.patch go')
  .option('--ref <ref>', 'a branch, tag or commit of it')
  .option('--exclude <glob>', 'paths to leave out of the copy (repeatable)', repeated)
  .option('--seeds <count>', 'how many traces to make', wholeNumber, 3)
  .option('--first-seed <seed>', 'the seed of the first trace', wholeNumber, 1)
  .option('--reproduce <property>', "run this property's `reproduce` command in place of `run`")
  .option('--switches', 'count the branches of the code, pause its threads, and name the branches that never ran')
  .option('--timeout <seconds>', 'the limit for one run of the driver (default: 120)', secondsInMs)
  .option('--no-sandbox', 'run child processes unconfined')
  .action(async (specFolder, flags) => {
    const { withTempFolder, writeText } = await import('../../tools/base/files.ts');
    const { loadProbes, PROBES_FILE } = await import('../../tools/probe/probes-schema.ts');
    const { renderSwitches, renderTrace } = await import('../../tools/probe/render.ts');
    const { trace } = await import('../../tools/probe/trace.ts');
    const { copySource } = await import('../../tools/code/repo/copy.ts');
    const { confinedTo, requireSandboxFor } = await import('../../tools/code/repo/trust.ts');
    const options = toolOptions(flags);
    const { repo, ref, exclude, out, reproduce, timeout: timeoutMs } = flags;
    if (flags.seeds < 1 || flags.seeds > MAX_SEEDS) throw new InputError(`--seeds must be from 1 to ${MAX_SEEDS}`);
    // A mistake in these should not wait for a clone or a build.
    await loadProbes(join(specFolder, PROBES_FILE));
    requireSandboxFor(repo, options);
    const patchPath = join(out, 'instrumentation.patch');
    await writeText(patchPath, '').catch((error: Error) => {
      throw new InputError(`cannot write to ${out}: ${error.message}`);
    });

    const report = await withTempFolder(async (folder) => {
      const original = join(folder, 'original');
      const source = await copySource({ source: repo, ref, exclude, dest: original, leaveOut: [out] }, options);
      for (const warning of source.warnings) progress(warning);
      const seeds = Array.from({ length: flags.seeds }, (_, index) => flags.firstSeed + index);
      const request = { specFolder, original, copy: join(folder, 'source'), outFolder: out, seeds, reproduce };
      return trace({ ...request, timeoutMs, switches: flags.switches }, confinedTo(source, options));
    });
    await writeText(patchPath, report.patch);
    print(flags, report, inLines(renderTrace(report), renderSwitches(report)), exitCodeOf(report));
  });
