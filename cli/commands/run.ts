import type { Command } from 'commander';
import { InputError } from '../../tools/base/errors.ts';
import { addCommand, repeated, type ToolFlags, toolOptions, withToolFlags } from '../flags.ts';
import { print } from '../output.ts';
import {
  type BudgetFlags,
  budgetOf,
  type ModelFlags,
  settingsOf,
  withBudgetFlags,
  withModelFlags,
} from '../run-flags.ts';

interface Flags extends ToolFlags, ModelFlags, BudgetFlags {
  ref?: string;
  focus?: string;
  exclude?: string[];
  file?: string[];
  action?: string[];
  invariants?: string;
  from?: string;
  traces?: string[];
  hunt?: boolean;
  out?: string;
  dryRun?: boolean;
}

export function register(program: Command): void {
  const command = addCommand(
    program,
    'run <git-url-or-path>',
    'model a repository, and validate the spec against its code',
    'tlafit run https://github.com/etcd-io/raft --focus elections --exclude tla --model manual',
  )
    .option('--ref <ref>', 'a branch, tag or commit')
    .option('--focus <text>', 'the part of the system to model')
    .option('--exclude <glob>', 'leave paths out of the copy and its history (repeatable)', repeated)
    .option('--file <path>', 'a file that holds the code to model (repeatable)', repeated)
    .option('--action <name>', 'an action that the spec must have (repeatable)', repeated)
    .option('--invariants <file>', 'properties that the spec must check: in words, TLA+ or YAML')
    .option('--from <spec-folder>', 'repair or extend this spec')
    .option('--traces <path>', 'your own NDJSON logs, in place of probes (repeatable)', repeated)
    .option('--hunt', 'after the gate passes, hunt for bugs with the rest of the budget')
    .option('--out <dir>', "the run's folder")
    .option('--dry-run', 'show the scope, the toolchains and the most that it can cost, and call no model');

  withToolFlags(withBudgetFlags(withModelFlags(command))).action(async (repository: string, flags: Flags) => {
    const { ref, focus, exclude, file: files, action: actions, from, traces, hunt, out } = flags;
    const { loadProperties } = await import('../../agent/task/properties.ts');
    const { defaultModel } = await import('../../agent/providers/open.ts');
    const properties = flags.invariants ? await loadProperties(flags.invariants) : [];
    if (flags.baseUrl && !flags.model) throw new InputError("Name the server's model too: --model openai/<id>");
    const settings = { model: defaultModel(), ...settingsOf(flags), budget: budgetOf(flags), hunt };
    const task = { repository, ref, focus, exclude, files, actions, properties, from, traces, ...settings };
    if (flags.dryRun) {
      const { plan, renderPlan } = await import('../../agent/plan.ts');
      const planned = await plan(task, toolOptions(flags));
      return print(flags, planned, renderPlan(planned));
    }
    const [{ run }, { watch }] = await Promise.all([import('../../agent/run.ts'), import('../watch.ts')]);
    await watch(flags, (options) => run(task, { ...options, out }));
  });
}
