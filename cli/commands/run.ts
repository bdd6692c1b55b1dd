import { MODEL_FORMS } from '../../report/model-choices.ts';
import { InputError } from '../../tools/base/errors.ts';
import { positiveNumber, toolOptions } from '../flags.ts';
import { print } from '../output.ts';
import { settingsOf } from '../run-flags.ts';
import { subjectCommand } from '../subject-flags.ts';

export default subjectCommand(
  'run <git-url-or-path>',
  'model a repository, and validate the spec against its code',
  'tlafit run https://github.com/etcd-io/raft --focus elections --exclude tla --model manual',
)
  .option('--model <model>', MODEL_FORMS)
  .option('--from <spec-folder>', 'repair or extend this spec')
  .option('--hunt', 'after the gate passes, hunt for bugs with the rest of the budget')
  .option(
    '--hunt-seconds <n>',
    'how long tlafit hunts before the run ends validated (up to 5% of its time unless set)',
    positiveNumber,
  )
  .option('--out <dir>', "the run's folder")
  .option('--dry-run', 'show the scope, the toolchains and the most that it can cost, and call no model')
  .action(async (repository, flags) => {
    const { ref, focus, exclude, file: files, action: actions, from, traces, hunt, huntSeconds, out } = flags;
    const { loadProperties } = await import('../../agent/task/properties.ts');
    const { defaultModel } = await import('../../agent/providers/open.ts');
    const properties = flags.invariants ? await loadProperties(flags.invariants) : [];
    if (flags.baseUrl && !flags.model) throw new InputError("Name the server's model too: --model openai/<id>");
    const settings = { ...settingsOf(flags), model: flags.model ?? defaultModel(), hunt, huntSeconds };
    const task = { repository, ref, focus, exclude, files, actions, properties, from, traces, ...settings };
    if (flags.dryRun) {
      const { dryRun, renderDryRun } = await import('../../agent/dry-run.ts');
      const planned = await dryRun(task, toolOptions(flags));
      return print(flags, planned, renderDryRun(planned));
    }
    const [{ run }, { watch }] = await Promise.all([import('../../agent/run.ts'), import('../watch.ts')]);
    await watch(flags, (options) => run(task, { ...options, out }));
  });
