import { Command } from '@commander-js/extra-typings';
import { positiveNumber, toolOptions, withToolFlags } from '../flags.ts';

/** Some clients end a call after a minute. */
const CALL_SECONDS = 50;
const CONFIGURATION = '{"mcpServers": {"tlafit": {"command": "tlafit", "args": ["mcp"]}}}';

export default withToolFlags(new Command('mcp'))
  .description("serve the model's tools and the gate to a coding agent, over standard input and output")
  .option('--call-seconds <n>', 'a call that takes longer gives a handle to wait on', positiveNumber, CALL_SECONDS)
  .addHelpText('after', `\nExample, in a client's configuration:\n  ${CONFIGURATION}`)
  .action(async (flags) => (await import('../mcp.ts')).serve(flags.callSeconds, toolOptions(flags)));
