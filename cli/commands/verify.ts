import { lstatSync, rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { commandLine, toolFlags } from '../../tools/base/commands.ts';
import { positiveNumber, positiveWholeNumber, repeated, toolCommand, toolOptions, wholeNumber } from '../flags.ts';
import { EXIT, print } from '../output.ts';

export default toolCommand(
  'verify <spec-folder>',
  'probe, trace and gate a finished spec, with no model',
  'tlafit verify spec --repo . --junit tlafit.xml',
)
  .option('--repo <git-url-or-path>', 'the code as it is now (otherwise, the source that the folder records)')
  .option('--ref <ref>', 'a branch, tag or commit')
  .option('--base <commit>', 'name the lines of modelled code that changed since, and that no trace ran')
  .option('--seed <n>', "the driver's first seed (random unless set)", wholeNumber)
  .option('--runs <n>', 'how many traces to take (5 to 20 unless set)', positiveWholeNumber)
  .option('--logs <path>', 'your own NDJSON logs, in place of probes (repeatable)', repeated)
  .option('--invariants <file>', 'properties that the spec must check')
  .option('--accept <file>', 'known findings, as YAML: each property with your reason')
  .option('--strict', "apply today's rules, whichever the folder was validated under")
  .option(
    '--hunt-seconds <n>',
    'once all else passes, hunt this long in the larger models and from the traces',
    positiveNumber,
  )
  .option(
    '--code-mutants <n>',
    'how many small changes to the code to try (10 to 60 unless set; 0 for none)',
    wholeNumber,
  )
  .option('--mutant-seed <n>', 'try the nth further sample of those changes, in place of the first', wholeNumber)
  .option('--keep', 'write the scripts and seeds that add coverage into the spec folder')
  .option('--search-again', 'search the spec even if it is unchanged')
  .option('--finding <property>', 'run only the driver that reproduces this finding')
  .option('--junit <file>', 'write the rows as JUnit XML')
  .option('--summary <file>', 'write a summary in Markdown')
  .option('--sarif <file>', 'write the results at their lines of code, as SARIF')
  .option('--out <dir>', 'keep the traces and the harness here')
  .action(async (specFolder, flags) => {
    const { loadAccepted, verify, verifyFinding } = await import('../../tools/gate/verify.ts');
    const { renderConfirm, renderVerify } = await import('../../tools/gate/render.ts');
    const { repo, ref, seed, runs: traces, logs, strict, huntSeconds, codeMutants, mutantSeed, keep, out } = flags;
    const { base, searchAgain, junit, summary, sarif } = flags;
    // If this call ends in an error, CI must not take an earlier one's results for its own.
    for (const file of [junit, summary, sarif])
      if (file && lstatSync(file, { throwIfNoEntry: false })?.isFile()) rmSync(file);
    const measures = { huntSeconds, codeMutants, mutantSeed, base, searchAgain };
    const request = { specFolder, repo, ref, seed, traces, logs, strict, keep, out, ...measures };
    if (flags.finding) {
      const report = await verifyFinding(request, flags.finding, toolOptions(flags));
      const { conformance, tracing } = report;
      const isBroken = conformance?.violations?.length || tracing.runs.some(({ crash }) => crash);
      const isClean = conformance?.verdict === 'conforms' && !isBroken;
      return print(flags, report, renderConfirm(report), isClean ? EXIT.passed : EXIT.checkFailed);
    }
    const { loadProperties } = await import('../../agent/task/properties.ts');
    const properties = flags.invariants ? await loadProperties(flags.invariants) : undefined;
    const accepted = flags.accept ? await loadAccepted(flags.accept) : undefined;
    const { publicUrl } = await import('../../tools/code/repo/url.ts');
    const { invariants, accept } = flags;
    const same = {
      repo: repo && publicUrl(repo),
      ref,
      logs,
      strict,
      invariants,
      accept,
      ...toolFlags(toolOptions(flags)),
    };
    const report = await verify({ ...request, properties, accepted, again: same }, toolOptions(flags));
    const { writeJson, writeText } = await import('../../tools/base/files.ts');
    const name = basename(resolve(specFolder));
    if (junit) await writeText(junit, (await import('../../tools/gate/junit.ts')).junitOf(report, name));
    if (sarif) await writeJson(sarif, (await import('../../tools/gate/sarif.ts')).sarifOf(report));
    if (summary) {
      const again = commandLine('verify', specFolder, {
        ...same,
        seed: report.seed,
        runs: traces,
        'code-mutants': codeMutants,
        'mutant-seed': mutantSeed,
        'hunt-seconds': huntSeconds,
      });
      await writeText(summary, (await import('../../report/verify.ts')).verifySummary(report, name, again));
    }
    print(flags, report, renderVerify(report), report.verdict === 'validated' ? EXIT.passed : EXIT.checkFailed);
  });
