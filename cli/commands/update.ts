import { MODEL_FORMS } from '../../report/model-choices.ts';
import { positiveWholeNumber, toolOptions, wholeNumber } from '../flags.ts';
import { EXIT, print } from '../output.ts';
import { interruptSignal, modelCommand, settingsOf } from '../run-flags.ts';

export default modelCommand(
  'update <spec-folder>',
  'bring a spec folder up to its code; only with --model is a model called',
  'tlafit update spec --repo .',
)
  .option(
    '--repo <git-url-or-path>',
    'the code (otherwise, the checkout that holds the folder, or its recorded source)',
  )
  .option('--ref <ref>', 'a branch, tag or commit')
  .option(
    '--model <model>',
    `revises the spec if behaviour has changed, in at most 20 turns unless set: ${MODEL_FORMS}`,
  )
  .option('--intended', 'let the model go on though the code breaks a property')
  .option('--seed <n>', "the driver's first seed (random unless set)", wholeNumber)
  .option('--runs <n>', 'how many traces to take (5 to 20 unless set)', positiveWholeNumber)
  .option('--accept <file>', 'known findings, as YAML: each property with your reason')
  .option('--out <dir>', "the folder of the model's run; one that is there goes on")
  .action(async (specFolder, flags, command) => {
    const { update } = await import('../../agent/update.ts');
    const { loadAccepted } = await import('../../tools/gate/verify.ts');
    const { renderUpdate } = await import('../../tools/update/render.ts');
    const { repo, ref, seed, runs: traces, intended, out, until } = flags;
    // A model in tlafit.yaml is for runs. Here it would spend money that the command line does not show.
    const model = command.getOptionValueSource('model') === 'cli' ? flags.model : undefined;
    const settings = model === undefined ? undefined : { ...settingsOf(flags), model };
    const accepted = flags.accept ? await loadAccepted(flags.accept) : undefined;
    const options = { ...toolOptions(flags), out, until, signal: interruptSignal() };
    const report = await update({ specFolder, repo, ref, seed, traces, accepted, settings, intended }, options);
    const fits = report.outcome === 'updated' || report.outcome === 'unchanged';
    print(flags, report, renderUpdate(report), fits ? EXIT.passed : EXIT.checkFailed);
  });
