import { mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { cacheFolder, clonesFolder, isInside } from '../../base/paths.ts';
import { plural } from '../../base/text.ts';
import { cloneAt } from './clone.ts';
import { exclusionOf } from './exclude.ts';
import { commitOf } from './git.ts';
import { changedPaths, checkoutOf, existingFolder, gitRefusalOf, ignoredPaths } from './local.ts';
import { copyCommit, copyFolder, type LeftOut } from './populate.ts';
import { commitSnapshot, removeEscapingLinks } from './seal.ts';
import type { TargetSource } from './source-schema.ts';
import { checkAddress, isRemote, publicUrl } from './url.ts';

const PATHS_IN_WARNING = 5;

export interface CopyRequest {
  /** A git URL, or any folder. */
  source: string;
  /** Without it, a URL gives its default branch and a folder its files as they are now. */
  ref?: string;
  exclude?: string[];
  /** A new or empty folder. */
  dest: string;
  /** Folders that are no part of the source even if they lie in it, such as the run's own. */
  leaveOut?: string[];
}

type Job = CopyRequest & { excluded: (path: string) => boolean };
type Provenance = Omit<TargetSource, 'ref' | 'exclude' | 'files'>;

/** Makes a private copy of a source, and only reads the source. After a failure `dest` is gone. */
export async function copySource(request: CopyRequest, options: ToolOptions = {}): Promise<TargetSource> {
  const { source, ref, exclude = [] } = request;
  checkAddress(source, ref);
  const exclusion = exclusionOf(exclude);
  const folder = isRemote(source) ? undefined : await existingFolder(source);
  const dest = await emptyFolder(request.dest);
  try {
    const job = { ...request, dest, excluded: exclusion.has };
    const provenance = await (folder === undefined ? copyRemote(job, options) : copyLocal(folder, job, options));
    const { files, removed } = await removeEscapingLinks(dest);
    if (files === 0) {
      throw new InputError(`${provenance.origin} holds no files${exclude.length > 0 ? ' that are not excluded' : ''}`);
    }
    await commitSnapshot(dest, options);
    const warnings = [
      ...provenance.warnings,
      ...leftOutWarning(removed, 'symbolic link', 'leading outside the source'),
      ...exclusion.unused().map((glob) => `--exclude ${glob} matches nothing`),
    ];
    return { ...provenance, ref, exclude, files, warnings };
  } catch (error) {
    await rm(dest, { recursive: true, force: true });
    throw error;
  }
}

async function emptyFolder(path: string): Promise<string> {
  await mkdir(path, { recursive: true });
  if ((await readdir(path)).length > 0) throw new InputError(`${path} is not empty, so the source is not copied there`);
  return realpath(path);
}

async function copyRemote({ source, ref, dest, excluded }: Job, options: ToolOptions): Promise<Provenance> {
  const { gitFolder, commit, warnings } = await cloneAt(source, ref, options);
  const repository = { gitFolder, prefix: '' };
  const leftOut = await copyCommit({ ...repository, commit }, dest, excluded, options);
  return {
    origin: publicUrl(source),
    remote: true,
    commit,
    dirty: false,
    repository,
    hidden: source.startsWith('file://') ? [gitFolder, decodeURI(new URL(source).pathname)] : [gitFolder],
    warnings: [...warnings, ...commitWarnings(leftOut)],
  };
}

async function copyLocal(folder: string, job: Job, options: ToolOptions): Promise<Provenance> {
  const { ref, dest, excluded } = job;
  const plain = { origin: folder, remote: false, dirty: false, hidden: [folder], warnings: [] };
  const checkout = await checkoutOf(folder, options);
  const skip = await skipperFor(folder, job);
  if (!checkout) {
    const refusal = await gitRefusalOf(folder, options);
    const why = refusal ? `git cannot read ${folder} (${refusal})` : `${folder} is not in a git repository`;
    if (ref !== undefined) throw new InputError(`${why}, so it has no ref ${ref}`);
    await copyFolder(folder, dest, skip, options);
    return { ...plain, warnings: refusal ? [`${why}, so the copy has no history, and holds ignored files too`] : [] };
  }
  const { top, ...repository } = checkout;
  const commit = await commitOf({ cwd: folder }, ref ?? 'HEAD', options);
  const tracked = { ...plain, commit, repository, hidden: [folder, repository.gitFolder] };
  if (ref === undefined && top !== undefined) {
    const ignored = await ignoredPaths(folder, options);
    await copyFolder(folder, dest, (path) => skip(path) || ignored.has(path), options);
    const changed = await changedPaths(folder, repository.prefix, options);
    return { ...tracked, dirty: changed.some((path) => !skip(path)) };
  }
  if (!commit) throw new InputError(`${folder} has no branch, tag or commit ${ref ?? 'HEAD'}`);
  return { ...tracked, warnings: commitWarnings(await copyCommit({ ...repository, commit }, dest, excluded, options)) };
}

/** Skips what is excluded, and tlafit's own folders where they lie inside the source. */
async function skipperFor(folder: string, { dest, leaveOut = [], excluded }: Job) {
  const own = [dest, clonesFolder(), cacheFolder(), ...leaveOut];
  const real = await Promise.all(own.map((path) => realpath(path).catch(() => path)));
  const inner = real.filter((path) => path !== folder && isInside(folder, path));
  return (path: string) => excluded(path) || inner.some((skipped) => isInside(skipped, join(folder, path)));
}

function commitWarnings({ submodules, missing }: LeftOut): string[] {
  return [
    ...leftOutWarning(submodules, 'submodule', '(to include submodules, give a checkout that has them, with no ref)'),
    ...leftOutWarning(missing, 'file', 'whose content is not in the repository'),
  ];
}

function leftOutWarning(paths: string[], noun: string, why: string): string[] {
  if (paths.length === 0) return [];
  const more = paths.length > PATHS_IN_WARNING ? ', ...' : '';
  return [
    `The copy leaves out ${plural(paths.length, noun)} ${why}: ${paths.slice(0, PATHS_IN_WARNING).join(', ')}${more}`,
  ];
}
