/** Earlier versions of a source. */
import { mkdir } from 'node:fs/promises';
import { InputError } from '../../base/errors.ts';
import { type Git, gitOf } from '../../base/git.ts';
import type { ToolOptions } from '../../base/options.ts';
import { copyCommit, removeEscapingLinks } from './populate.ts';
import { pathMatcher } from './source-paths.ts';
import type { TargetSource } from './source-schema.ts';
import { checkAddress } from './url.ts';

export const gitOfSource = ({ repository }: TargetSource, options: ToolOptions): Git | undefined =>
  repository && gitOf(repository.gitFolder, options);

/** Writes the source's files as they were at a commit. */
export async function copyEarlier(source: TargetSource, commit: string, dest: string, options: ToolOptions) {
  if (!source.repository) throw new InputError(`${source.origin} is not in a git repository`);
  await mkdir(dest, { recursive: true });
  await copyCommit(source.repository, commit, dest, pathMatcher(source.exclude), options);
  await removeEscapingLinks(dest);
}

/** The commit at which the source left `base`, so that what `base` has gained since does not count as a change. */
export async function forkPoint(source: TargetSource, base: string, options: ToolOptions): Promise<string> {
  checkAddress(source.origin, base);
  const git = gitOfSource(source, options);
  // HEAD is that of the main checkout there, which a linked one does not share.
  const commit = await git?.commitOf(base.replace(/^HEAD(?![^~^])/, source.commit ?? 'HEAD'));
  if (!git || !commit) {
    const why = git ? 'In a shallow clone, fetch it first' : 'It is not in a git repository';
    throw new InputError(`${source.origin} has no branch, tag or commit ${base}. ${why}`);
  }
  return (await git.ask(['merge-base', commit, source.commit ?? commit]))?.trim() || commit;
}
