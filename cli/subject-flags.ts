import { repeated } from './flags.ts';
import { modelCommand } from './run-flags.ts';

/** A command with the flags that say what to model in a repository. */
export function subjectCommand<Usage extends string>(...args: Parameters<typeof modelCommand<Usage>>) {
  return modelCommand(...args)
    .option('--ref <ref>', 'a branch, tag or commit')
    .option('--focus <text>', 'the part of the system to model')
    .option('--exclude <glob>', 'leave paths out of the copy and its history (repeatable)', repeated)
    .option('--file <path>', 'a file that holds the code to model (repeatable)', repeated)
    .option('--action <name>', 'an action that the spec must have (repeatable)', repeated)
    .option('--invariants <file>', 'properties that the spec must check: in words, TLA+ or YAML')
    .option('--traces <path>', 'your own NDJSON logs, in place of probes (repeatable)', repeated);
}
