import type { Command } from '@commander-js/extra-typings';
import { toolOptions, withToolFlags } from '../flags.ts';

export function register(program: Command): void {
  const command = program
    .command('mcp')
    .description("serve the model's tools and the gate to a coding agent, over standard input and output")
    .addHelpText(
      'after',
      '\nExample, in a client\'s configuration:\n  {"mcpServers": {"tlafit": {"command": "tlafit", "args": ["mcp"]}}}',
    );
  withToolFlags(command).action(async (flags) => (await import('../mcp.ts')).serve(toolOptions(flags)));
}
