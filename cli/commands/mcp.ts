import { Command } from '@commander-js/extra-typings';
import { toolOptions, withToolFlags } from '../flags.ts';

const CONFIGURATION = '{"mcpServers": {"tlafit": {"command": "tlafit", "args": ["mcp"]}}}';

export default withToolFlags(new Command('mcp'))
  .description("serve the model's tools and the gate to a coding agent, over standard input and output")
  .addHelpText('after', `\nExample, in a client's configuration:\n  ${CONFIGURATION}`)
  .action(async (flags) => (await import('../mcp.ts')).serve(toolOptions(flags)));
