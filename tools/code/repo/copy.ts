import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rm, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';
import { type Git, gitIn } from '../../base/git.ts';
import type { ToolOptions } from '../../base/options.ts';
import { cacheFolder, clonesFolder, isInside } from '../../base/paths.ts';
import { cloneAt } from './clone.ts';
import { commitSnapshot, copyCommit, copyFolder, missingSubmodules, removeEscapingLinks } from './populate.ts';
import { type PathTest, pathMatcher } from './source-paths.ts';
import type { TargetSource } from './source-schema.ts';
import { checkAddress, isRemote, publicUrl } from './url.ts';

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

type Copying = CopyRequest & { excluded: PathTest };
type Provenance = Omit<TargetSource, 'ref' | 'exclude' | 'files'>;

export const idleExclusion = (glob: string) => `--exclude ${glob} matches nothing`;

/** Makes a private copy of a source, and only reads the source. After a failure `dest` is gone. */
export async function copySource(request: CopyRequest, options: ToolOptions = {}): Promise<TargetSource> {
  const { source, ref, exclude = [] } = request;
  checkAddress(source, ref);
  const rules = exclude.map((glob) => ({ glob, matches: pathMatcher([glob]) }));
  // A glob that matches nothing is likely to be misspelt.
  const unused = new Set(exclude);
  const excluded = (path: string) =>
    rules.filter(({ matches }) => matches(path)).map(({ glob }) => unused.delete(glob)).length > 0;
  const folder = isRemote(source) ? undefined : await existingFolder(source);
  await mkdir(request.dest, { recursive: true });
  const dest = await realpath(request.dest);
  if ((await readdir(dest)).length > 0)
    throw new InputError(`${request.dest} is not empty, so the source is not copied there`);
  try {
    const copying = { ...request, source: folder ?? source, dest, excluded };
    const provenance = await (folder ? copyLocal : copyRemote)(copying, options);
    const { files, warnings } = await removeEscapingLinks(dest);
    const which = exclude.length > 0 ? ' that are not excluded' : '';
    if (files === 0) throw new InputError(`${provenance.origin} holds no files${which}`);
    await commitSnapshot(dest, files, options);
    warnings.push(...[...unused].map(idleExclusion));
    return { ...provenance, ref, exclude, files, warnings: [...provenance.warnings, ...warnings] };
  } catch (error) {
    await rm(dest, { recursive: true, force: true });
    throw error;
  }
}

async function existingFolder(source: string): Promise<string> {
  const status = await stat(source).catch(() => undefined);
  const hint = /^[\w-]+(\.[\w-]+)+\/./.test(source) ? ` Did you mean https://${source}?` : '';
  if (!status) throw new InputError(`${source} does not exist, and is not a git URL.${hint}`);
  if (!status.isDirectory()) throw new InputError(`${source} is a file: give the folder that holds the project`);
  return realpath(source);
}

async function copyRemote({ source, ref, dest, excluded }: Copying, options: ToolOptions): Promise<Provenance> {
  const { gitFolder, commit, warnings } = await cloneAt(source, ref, options);
  const repository = { gitFolder, prefix: '' };
  warnings.push(...(await copyCommit(repository, commit, dest, excluded, options)));
  const hidden = source.startsWith('file://') ? [gitFolder, decodeURI(new URL(source).pathname)] : [gitFolder];
  return { origin: publicUrl(source), remote: true, commit, dirty: false, repository, hidden, warnings };
}

/** The repository that a folder belongs to. A folder that merely lies inside one, untracked, belongs to none. */
async function checkoutOf(folder: string, git: Git) {
  const facts = await git.ask(['rev-parse', '--is-inside-work-tree', '--git-common-dir', '--show-prefix']);
  const [inWorkTree, gitPath = '', prefix = ''] = facts?.split('\n') ?? [];
  const isBare = inWorkTree !== 'true';
  if (!facts || (!isBare && prefix !== '' && (await git.run(['ls-files', '-z'])) === '')) return undefined;
  return { isBare, repository: { gitFolder: resolve(folder, gitPath), prefix } };
}

async function copyLocal(request: Copying, options: ToolOptions): Promise<Provenance> {
  const { source: folder, ref, dest, excluded, leaveOut = [] } = request;
  const git = gitIn(folder, options);
  const own = await Promise.all(
    [dest, clonesFolder(), cacheFolder(), ...leaveOut].map((path) => realpath(path).catch(() => path)),
  );
  const ownInside = own
    .filter((path) => path !== folder && isInside(folder, path))
    .map((path) => relative(folder, path));
  const skip = (path: string) => excluded(path) || ownInside.some((skipped) => `${path}/`.startsWith(`${skipped}/`));
  const plain = { origin: folder, remote: false, dirty: false, hidden: [folder], warnings: [] };
  const { isBare, repository } = (await checkoutOf(folder, git)) ?? {};
  if (!repository) {
    // In a container, a checkout often belongs to another user.
    const refusal = existsSync(join(folder, '.git')) && (await git.run(['rev-parse']).then(() => '', messageOf));
    const why = refusal ? `git cannot read ${folder} (${refusal})` : `${folder} is not in a git repository`;
    if (ref !== undefined) throw new InputError(`${why}, so it has no ref ${ref}`);
    const warnings = await copyFolder(folder, dest, skip, options);
    if (refusal) warnings.push(`${why}, so the copy has no history, and holds ignored files too`);
    return { ...plain, warnings };
  }
  const commit = await git.commitOf(ref ?? 'HEAD');
  const tracked = { ...plain, commit, repository, hidden: [folder, repository.gitFolder] };
  if (ref === undefined && !isBare) {
    const ignored = new Set(
      await git.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
    );
    const isLeftOut = (path: string) => skip(path) || ignored.has(path) || ignored.has(`${path}/`);
    const warnings = [
      ...(await copyFolder(folder, dest, isLeftOut, options)),
      ...(await missingSubmodules(git, folder, skip)),
    ];
    const changes = await git.list(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--', '.']);
    return {
      ...tracked,
      warnings,
      dirty: changes.some((change) => !skip(change.slice(`XY ${repository.prefix}`.length))),
    };
  }
  if (!commit) throw new InputError(`${folder} has no branch, tag or commit ${ref ?? 'HEAD'}`);
  return { ...tracked, warnings: await copyCommit(repository, commit, dest, excluded, options) };
}
