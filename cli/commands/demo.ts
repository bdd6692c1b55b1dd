import { toolCommand } from '../flags.ts';
import { progress, RECORDED } from '../output.ts';

export default toolCommand(
  'demo [example]',
  'model a bundled example from recorded model turns: election (the default), lease or planted-bug',
  'tlafit demo',
  'tlafit demo planted-bug --out /tmp/planted',
)
  .option('--out <dir>', "the run's folder")
  .action(async (name = 'election', flags) => {
    const { loadExample } = await import('../../agent/examples.ts');
    const { newRunFolder } = await import('../../agent/create.ts');
    const [{ run }, { watch }] = await Promise.all([import('../../agent/run.ts'), import('../watch.ts')]);
    const { about, task } = await loadExample(name);
    progress(`${about}\n${RECORDED} Every tool runs now, and every verdict is computed again.`);
    await watch(flags, (options) => run(task, { ...options, out: flags.out ?? newRunFolder(task.repository, name) }));
  });
