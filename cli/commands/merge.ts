import { command } from '../flags.ts';
import { print, progress } from '../output.ts';

export default command(
  'merge <trace...>',
  'merge the logs of several processes into one trace, in causal order',
  'tlafit merge logs/ --clock e.time --sends e.sent --receives e.msg.id --out merged.ndjson',
)
  .requiredOption('--out <file>', 'the trace to write, which must be new')
  .option('--clock <field>', 'a time, a Lamport clock or a vector clock')
  .option('--sends <field>', 'the id of the message that a line sends, or a list of ids')
  .option('--receives <field>', 'the id of the message that a line receives, or a list of ids')
  .action(async (paths, flags) => {
    const { mergeFiles } = await import('../../tools/trace/merge.ts');
    const { plural } = await import('../../tools/base/text.ts');
    const merged = await mergeFiles(paths, flags, flags.out);
    for (const warning of merged.warnings) progress(`Warning: ${warning}`);
    const from = plural(merged.processes, 'process', 'processes');
    print(flags, merged, `Wrote ${plural(merged.events, 'event')} of ${from} to ${merged.path}`);
  });
