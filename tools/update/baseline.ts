/** Finds the version of the code that a spec folder was last fitted to. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unique } from '../base/collections.ts';
import { ifBadInput } from '../base/errors.ts';
import { gitIn } from '../base/git.ts';
import type { ToolOptions } from '../base/options.ts';
import { copySource } from '../code/repo/copy.ts';
import { copyEarlier, gitOfSource } from '../code/repo/earlier.ts';
import type { TargetSource } from '../code/repo/source-schema.ts';
import { isRemote } from '../code/repo/url.ts';
import type { CodeCopy } from '../gate/code-copy.ts';
import { changedFiles } from '../gate/fitted-schema.ts';
import type { Probes } from '../probe/probes-schema.ts';
import { type FolderCode, folderCode } from './folder-code.ts';

const MOST_COMMITS = 20;

export interface Baseline {
  folder: string;
  commit?: string;
  code: FolderCode;
}

/** The last commit that changed something in a folder. */
export const lastCommitOf = async (folder: string, options: ToolOptions) =>
  (await gitIn(folder, options).ask(['log', '-1', '--format=%H', '--', '.']))?.trim() || undefined;

/** The likeliest come first. */
async function commitsToTry({ fitted, places, options }: CodeCopy, source: TargetSource, probes: Probes) {
  const git = gitOfSource(source, options);
  if (!git || !source.commit) return undefined;
  const saved = await lastCommitOf(places.specFolder, options);
  const claimed = fitted?.dirty ? [saved, fitted.commit] : [fitted?.commit, saved];
  const named = await Promise.all(
    claimed.map((commit) => (commit && /^[\da-f]+$/.test(commit) ? git.commitOf(commit) : undefined)),
  );
  const folders = unique(probes.probes.map(({ file }) => join(source.repository?.prefix ?? '', dirname(file))));
  const log = await git.ask([
    'log',
    `-${MOST_COMMITS}`,
    '--first-parent',
    '--format=%H',
    source.commit,
    '--',
    ...folders,
  ]);
  return { named: named.flatMap((commit) => commit ?? []), others: log?.match(/\w+/g) ?? [] };
}

export async function baselineOf(copy: CodeCopy, source: TargetSource, probes: Probes): Promise<Baseline | undefined> {
  const { fitted, places, options, work } = copy;
  const read = async (folder: string, commit?: string) => ({
    folder,
    commit,
    code: await folderCode(probes, places.specFolder, folder),
  });
  const isRecorded = async (folder: string) =>
    fitted && Object.keys(fitted.files).length > 0 && (await changedFiles(fitted, folder)).length === 0;
  const { named = [], others = [] } = (await commitsToTry(copy, source, probes)) ?? {};
  let [best, bestFit]: [Baseline | undefined, number] = [undefined, 0];
  for (const commit of unique([...named, ...others])) {
    const folder = join(work, commit);
    await copyEarlier(source, commit, folder, options);
    const candidate = await read(folder, commit);
    const isPlaced = candidate.code.problems.length === 0;
    if (isPlaced && named.includes(commit) && (await isRecorded(folder))) return candidate;
    const fit = isPlaced ? candidate.code.fit() : 0;
    if (fit > bestFit) [best, bestFit] = [candidate, fit];
    else if (fit < bestFit && !named.includes(commit)) break;
  }
  // The code may have been copied without its history, from a folder that is still as it was.
  if (!fitted || isRemote(fitted.origin) || fitted.origin === source.origin || !existsSync(fitted.origin)) return best;
  const request = {
    source: fitted.origin,
    ref: fitted.dirty ? undefined : fitted.commit,
    exclude: fitted.exclude,
    dest: join(work, 'origin'),
  };
  const isCopied = await copySource(request, options).catch(ifBadInput(() => undefined));
  return isCopied && (await isRecorded(request.dest)) ? read(request.dest) : best;
}
