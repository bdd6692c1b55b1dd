import type { Command } from 'commander';
import { addCommand, type ToolFlags, toolOptions, wholeNumber, withToolFlags } from '../flags.ts';
import { print } from '../output.ts';

export function register(program: Command): void {
  const command = addCommand(
    program,
    'inspect',
    "evaluate a TLA+ expression in the spec's state before and after a line of a trace",
    "tlafit inspect spec/binding.yaml trace.ndjson 28 'received[e.node]'",
  )
    .argument('<binding>', 'the binding')
    .argument('<trace>', 'one trace file')
    .argument('<line>', 'a line of it, as conform reports it', wholeNumber)
    .argument('<expression>', "an expression over the spec's state and e, the line");
  withToolFlags(command).action(
    async (binding: string, trace: string, line: number, expression: string, flags: ToolFlags) => {
      const { inspect } = await import('../../tools/conform/inspect.ts');
      const { renderInspect } = await import('../../tools/conform/render/render.ts');
      const report = await inspect({ binding, trace, line, expression }, toolOptions(flags));
      print(flags, report, renderInspect(report));
    },
  );
}
