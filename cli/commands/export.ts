import { toolCommand, toolOptions } from '../flags.ts';
import { print } from '../output.ts';

export default toolCommand(
  'export <folder...>',
  'write finished runs and comparisons as training data for Hugging Face TRL',
  'tlafit export runs --out data',
  'tlafit export runs/raft runs/comparison --out data --conforming --force',
)
  .requiredOption('--out <dir>', 'where to write sft.jsonl, preference.jsonl and repair.jsonl')
  .option('--conforming', 'teach only specs that matched every event of their traces')
  .option('--force', 'replace the files of an earlier export')
  .action(async (folders, flags) => {
    const { exportDatasets } = await import('../../agent/export/export.ts');
    const { renderExport } = await import('../../agent/export/render.ts');
    const report = await exportDatasets({ folders, ...flags }, toolOptions(flags));
    print(flags, report, renderExport(report));
  });
