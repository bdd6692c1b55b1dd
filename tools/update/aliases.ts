/** Keeps the keys and words of traces as they were, where a probe records a whole object whose members were renamed. */
import { join } from 'node:path';
import { readForeign } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { loadProbes, PROBES_FILE } from '../probe/probes-schema.ts';
import { type Places, trace } from '../probe/trace.ts';
import type { Drift } from './drift.ts';
import { editFile, type WrittenProbes } from './follow.ts';
import type { Followed } from './update-schema.ts';

const SEEDS = [1, 2, 3];

export async function keepTraceNames(places: Places, drift: Drift, options: ToolOptions): Promise<Followed[]> {
  const renamed = drift.members();
  if (renamed.length === 0) return [];
  const path = join(places.specFolder, PROBES_FILE);
  const { runs } = await trace({ ...places, seeds: SEEDS }, options);
  const traces = await Promise.all(runs.map((run) => readForeign(run.path, 256)));
  const { aliases } = await loadProbes(path);
  const shown = renamed.filter(({ to }) => traces.some((text) => text.includes(`"${to}"`)));
  await editFile<WrittenProbes>(path, (data) => {
    const kept = Object.entries(aliases).filter(([name]) => !shown.some(({ from }) => from === name));
    const added = shown
      .map(({ from, to }) => [to, aliases[from] ?? from] as const)
      .filter(([now, then]) => now !== then);
    data.aliases = kept.length + added.length > 0 ? Object.fromEntries([...kept, ...added]) : undefined;
  });
  return shown;
}
