import type { Command, OptionValues } from '@commander-js/extra-typings';
import { repeated } from './flags.ts';

/** Adds the flags that say what to model in a repository. */
export function withSubjectFlags<Args extends unknown[], Flags extends OptionValues>(plain: Command<Args, Flags>) {
  return plain
    .option('--ref <ref>', 'a branch, tag or commit')
    .option('--focus <text>', 'the part of the system to model')
    .option('--exclude <glob>', 'leave paths out of the copy and its history (repeatable)', repeated)
    .option('--file <path>', 'a file that holds the code to model (repeatable)', repeated)
    .option('--action <name>', 'an action that the spec must have (repeatable)', repeated)
    .option('--invariants <file>', 'properties that the spec must check: in words, TLA+ or YAML')
    .option('--traces <path>', 'your own NDJSON logs, in place of probes (repeatable)', repeated);
}
