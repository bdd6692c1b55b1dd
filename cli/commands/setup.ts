import { toolCommand, toolOptions } from '../flags.ts';
import { EXIT, print } from '../output.ts';

export default toolCommand('setup', 'fetch TLC ahead of time, and say what this machine lacks', 'tlafit setup')
  .option('--community', 'clone the TLA+ Community Modules too')
  .action(async (flags) => {
    const { renderSetup, setup } = await import('../../tools/tlc/setup.ts');
    const report = await setup(flags, toolOptions(flags));
    print(flags, report, renderSetup(report), report.ready ? EXIT.passed : EXIT.environment);
  });
