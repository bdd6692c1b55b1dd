import { MODEL_FORMS } from '../../report/model-choices.ts';
import { toolOptions } from '../flags.ts';
import { EXIT, print } from '../output.ts';
import { serviceCommand } from '../run-flags.ts';

export default serviceCommand(
  'setup',
  'fetch TLC ahead of time, and say what this machine lacks',
  'tlafit setup',
  'tlafit setup --model anthropic/claude-opus-5-5',
)
  .option('--model <model>', `try it with one tiny call: ${MODEL_FORMS}`)
  .optionsGroup('Options:')
  .option('--community', 'clone the TLA+ Community Modules too')
  .action(async (flags, command) => {
    const { renderSetup, setup } = await import('../../tools/tlc/setup.ts');
    const options = toolOptions(flags);
    // A model in tlafit.yaml is for runs. Here it would spend money that the command line does not show.
    const model = command.getOptionValueSource('model') === 'cli' ? flags.model : undefined;
    const others =
      model === undefined
        ? []
        : [await (await import('../../agent/providers/trial.ts')).tryModel(model, flags, options)];
    const report = await setup({ community: flags.community, others }, options);
    print(flags, report, renderSetup(report), report.ready ? EXIT.passed : EXIT.environment);
  });
