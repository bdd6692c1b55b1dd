import type { Command } from 'commander';
import { addCommand, type ToolFlags, toolOptions, withToolFlags } from '../flags.ts';
import { EXIT, print } from '../output.ts';

export function register(program: Command): void {
  const command = addCommand(
    program,
    'setup',
    'fetch TLC ahead of time, and say what this machine lacks',
    'tlafit setup',
  ).option('--community', 'clone the TLA+ Community Modules too');
  withToolFlags(command).action(async (flags: ToolFlags & { community?: boolean }) => {
    const { renderSetup, setup } = await import('../../tools/tlc/setup.ts');
    const report = await setup(flags, toolOptions(flags));
    print(flags, report, renderSetup(report), report.ready ? EXIT.passed : EXIT.environment);
  });
}
