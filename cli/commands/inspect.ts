import { toolCommand, toolOptions, wholeNumber } from '../flags.ts';
import { print } from '../output.ts';

export default toolCommand(
  'inspect',
  "evaluate a TLA+ expression in the spec's state before and after a line of a trace",
  "tlafit inspect spec/binding.yaml trace.ndjson 28 'received[e.node]'",
)
  .argument('<binding>', 'the binding')
  .argument('<trace>', 'one trace file')
  .argument('<line>', 'a line of it, as conform reports it', wholeNumber)
  .argument('<expression>', "an expression over the spec's state and e, the line")
  .action(async (binding, trace, line, expression, flags) => {
    const { inspect } = await import('../../tools/conform/inspect.ts');
    const { renderInspect } = await import('../../tools/conform/render/render.ts');
    const report = await inspect({ binding, trace, line, expression }, toolOptions(flags));
    print(flags, report, renderInspect(report));
  });
