import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { ListedRun, RunList } from '../../agent/batch/list.ts';
import type { Revision } from '../../report/run-schema.ts';
import { dollars, duration, rowsOf, score } from '../../report/words.ts';
import { commandLine } from '../../tools/base/commands.ts';
import { cacheFolder } from '../../tools/base/paths.ts';
import { columns } from '../../tools/base/text.ts';
import { command } from '../flags.ts';
import { print } from '../output.ts';

function render({ runs, unreadable }: RunList): string {
  const share = (name: keyof Revision['scores']) => (run: ListedRun) => score(run.revision?.scores[name], '-');
  const rows = rowsOf<ListedRun, string | number>(runs, {
    Run: ({ folder }) => (relative('.', folder).startsWith('..') ? folder : relative('.', folder) || '.'),
    State: ({ worker, state }) => (worker ? `on ${worker}` : state),
    Phase: ({ phase, tool }) => (tool ? `${phase} (${tool})` : phase),
    Syntax: share('syntax'),
    Runtime: share('runtime'),
    Conformance: share('conformance'),
    Invariants: share('invariants'),
    Turns: ({ usage }) => usage.turns,
    Tokens: ({ usage }) => usage.tokens.toLocaleString('en-US'),
    Cost: ({ usage }) => dollars(usage.dollars),
    Time: ({ usage }) => duration(usage.seconds),
  });
  return [
    runs.length > 0 ? columns(rows) : 'No runs.',
    ...unreadable.map(({ folder, reason }) => `Cannot read ${folder}: ${reason}`),
    ...runs.flatMap(({ state, folder }) =>
      state === 'dead' ? `A dead run goes on with: ${commandLine('resume', folder)}` : [],
    ),
  ].join('\n');
}

export default command(
  'status [folder...]',
  'show every run, live or dead, with its phase, scores and spend',
  'tlafit status',
  'tlafit status runs/night',
).action(async (folders, flags) => {
  const { listRuns } = await import('../../agent/batch/list.ts');
  const { runsFolder } = await import('../../agent/create.ts');
  const usual = [...new Set([runsFolder(), join(cacheFolder(), 'runs')])].filter((folder) => existsSync(folder));
  const list = await listRuns(folders.length > 0 ? folders : usual);
  print(flags, list, render(list));
});
