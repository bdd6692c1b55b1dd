import { join } from 'node:path';
import { command } from '../flags.ts';
import { print } from '../output.ts';

export default command(
  'report <run>',
  'write the pages of a run, a batch or a comparison again, as after it was moved',
  'tlafit report runs/raft',
)
  .option('--out <dir>', 'where to write them, if not in that folder')
  .action(async (folder, flags) => {
    const { rewritePages } = await import('../../agent/pages.ts');
    const out = flags.out ?? folder;
    await rewritePages(folder, out);
    const files = { html: join(out, 'report.html'), markdown: join(out, 'report.md') };
    print(flags, files, Object.values(files).join('\n'));
  });
