import { MODEL_FORMS } from '../../report/model-choices.ts';
import { modelCommand, settingsOf } from '../run-flags.ts';

export default modelCommand(
  'resume <run>',
  'continue a run that was stopped, killed or left incomplete; limits count from its start',
  'tlafit resume runs/raft --max-dollars 50 --hint "leave snapshots out"',
)
  .option('--model <model>', MODEL_FORMS)
  .option('--hint <text>', 'a word from you to the model')
  .action(async (folder, flags) => {
    const [{ resume }, { watch }] = await Promise.all([import('../../agent/run.ts'), import('../watch.ts')]);
    const { budget, ...settings } = settingsOf(flags, flags.model);
    await watch(flags, (options) => resume(folder, { ...options, budget, settings, hint: flags.hint }));
  });
