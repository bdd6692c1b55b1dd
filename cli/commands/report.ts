import { join } from 'node:path';
import { command } from '../flags.ts';
import { print } from '../output.ts';

export default command(
  'report <run>',
  "write a run's report.html and report.md again, from its result",
  'tlafit report runs/raft',
)
  .option('--out <dir>', "where to write them, if not in the run's folder")
  .action(async (folder, flags) => {
    const { readResult } = await import('../../agent/store/store.ts');
    const { writeRunReports } = await import('../../report/run.ts');
    const out = flags.out ?? folder;
    await writeRunReports(await readResult(folder), out);
    const files = { html: join(out, 'report.html'), markdown: join(out, 'report.md') };
    print(flags, files, Object.values(files).join('\n'));
  });
