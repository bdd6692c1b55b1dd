import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Command } from '@commander-js/extra-typings';
import type { RunList } from '../../agent/batch/list.ts';
import { addCommand } from '../flags.ts';
import { print } from '../output.ts';

const SCORES = ['syntax', 'runtime', 'conformance', 'invariants'] as const;

async function render({ runs, unreadable }: RunList): Promise<string> {
  const { dollars, duration } = await import('../../report/words.ts');
  const { columns, percent } = await import('../../tools/base/text.ts');
  const rows = runs.map(({ folder, state, worker, phase, tool, revision, usage }) => [
    relative('.', folder).startsWith('..') ? folder : relative('.', folder) || '.',
    worker ? `on ${worker}` : state,
    tool ? `${phase} (${tool})` : phase,
    ...SCORES.map((name) => revision?.scores[name]).map((share) => (typeof share === 'number' ? percent(share) : '-')),
    usage.turns,
    usage.tokens.toLocaleString('en-US'),
    dollars(usage.dollars),
    duration(usage.seconds),
  ]);
  const header = [
    'Run',
    'State',
    'Phase',
    'Syntax',
    'Runtime',
    'Conformance',
    'Invariants',
    'Turns',
    'Tokens',
    'Cost',
    'Time',
  ];
  return [
    runs.length > 0 ? columns([header, ...rows]) : 'No runs.',
    ...unreadable.map(({ folder, reason }) => `Cannot read ${folder}: ${reason}`),
    ...(runs.some(({ state }) => state === 'dead') ? ['A dead run goes on with: tlafit resume <run>'] : []),
  ].join('\n');
}

export function register(program: Command): void {
  addCommand(
    program,
    'status [folder...]',
    'show every run, live or dead, with its phase, scores and spend',
    'tlafit status',
    'tlafit status runs/night',
  ).action(async (folders, flags) => {
    const { listRuns } = await import('../../agent/batch/list.ts');
    const { runsFolder } = await import('../../agent/create.ts');
    const { cacheFolder } = await import('../../tools/base/paths.ts');
    const usual = [...new Set([runsFolder(), join(cacheFolder(), 'runs')])].filter((folder) => existsSync(folder));
    const list = await listRuns(folders.length > 0 ? folders : usual);
    print(flags, list, await render(list));
  });
}
