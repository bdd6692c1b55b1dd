import { join } from 'node:path';
import { command, positiveWholeNumber, repeated, toolOptions } from '../flags.ts';
import { print, progress } from '../output.ts';

export default command(
  'survey <git-url-or-path>',
  'rank the protocol code of a repository, with its state and handlers',
  'tlafit survey ../my-service --focus "leader election"',
)
  .option('--focus <text>', 'words that name the component of interest')
  .option('--ref <ref>', 'a branch, tag or commit')
  .option('--exclude <glob>', 'leave paths out (repeatable)', repeated)
  .option('--top <count>', 'how many files to describe', positiveWholeNumber)
  .option('--tokens <count>', 'about how long the description may be', positiveWholeNumber)
  .action(async (source, flags) => {
    const { withTempFolder } = await import('../../tools/base/files.ts');
    const { copySource } = await import('../../tools/code/repo/copy.ts');
    const { survey } = await import('../../tools/code/survey/survey.ts');
    const { renderSurvey } = await import('../../tools/code/survey/render.ts');
    const { ref, exclude, focus, top, tokens } = flags;
    const options = toolOptions(flags);
    const report = await withTempFolder(async (folder) => {
      const root = join(folder, 'source');
      const { warnings } = await copySource({ source, ref, exclude, dest: root }, options);
      for (const warning of warnings) progress(`warning: ${warning}`);
      return survey({ root, focus, top, tokens }, options);
    });
    print(flags, report, renderSurvey(report));
  });
