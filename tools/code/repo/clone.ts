import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writableCache } from '../../base/disk.ts';
import { EnvironmentError, InputError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { type Git, gitIn, gitOf, ifRefused, TRANSPORT } from '../../base/git.ts';
import { withLock } from '../../base/lock.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clonesFolder } from '../../base/paths.ts';
import type { Environment } from '../../base/process/environment.ts';
import { publicUrl } from './url.ts';

const FULL_COMMIT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const FETCH = ['fetch', '--progress', '--no-write-fetch-head'];
const ALL_REFS = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];

/** Brings the cached bare clone of `url` up to date, and finds `ref` in it. */
export async function cloneAt(url: string, ref: string | undefined, options: ToolOptions) {
  const origin = publicUrl(url);
  const name = basename(origin, '.git').replace(/[^\w-]+/g, '-');
  const gitFolder = join(clonesFolder(), `${name.slice(0, 40)}-${sha256(origin).slice(0, 12)}.git`);
  const env = transportEnvironment(url, origin);
  const git = gitOf(gitFolder, options, env);
  const warnings: string[] = [];
  const bringUpToDate = async () => {
    if (!existsSync(gitFolder)) {
      options.progress?.(`Cloning ${origin}`);
      await clone(gitIn(clonesFolder(), options, env), origin, gitFolder);
    } else if (!(ref && FULL_COMMIT_ID.test(ref) && (await git.commitOf(ref)))) {
      options.progress?.(`Fetching ${origin}`);
      const warn = (why: string) =>
        warnings.push(`${origin} could not be fetched (${why}), so the copy comes from an earlier clone`);
      await update(git).catch(ifRefused(warn));
    }
    const commit = await resolveRef(git, ref ?? 'HEAD');
    if (commit) return { gitFolder, commit, warnings };
    throw new InputError(`${origin} has no ${ref ? `branch, tag or commit ${ref}` : 'commit on its default branch'}`);
  };
  writableCache(clonesFolder());
  return withLock(gitFolder, bringUpToDate, options);
}

/** Credentials reach git as a rewrite rule in its environment, so no command line and no file holds them. */
function transportEnvironment(url: string, origin: string): Environment {
  const slot = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const rewrite = {
    GIT_CONFIG_COUNT: String(slot + 1),
    [`GIT_CONFIG_KEY_${slot}`]: `url.${url}.insteadOf`,
    [`GIT_CONFIG_VALUE_${slot}`]: origin,
  };
  return { ...TRANSPORT, ...(url !== origin && rewrite) };
}

async function clone(git: Git, origin: string, gitFolder: string): Promise<void> {
  const partial = `${gitFolder}.partial`;
  await rm(partial, { recursive: true, force: true });
  const explain = (reason: string) => {
    const isShut = /could not read (Username|Password)|Authentication failed|Permission denied \(/.test(reason);
    const shut =
      'it does not exist, or git has no valid credentials for it. Check the URL, or clone it yourself and give the folder';
    const machineFailed = !isShut && /No space left|Permission denied|Read-only file system/.test(reason);
    throw new (machineFailed ? EnvironmentError : InputError)(`cannot clone ${origin}: ${isShut ? shut : reason}`);
  };
  await git.run(['clone', '--bare', '--progress', '--origin=origin', '--', origin, partial]).catch(ifRefused(explain));
  await rename(partial, gitFolder);
}

async function update(git: Git): Promise<void> {
  await git.run([...FETCH, '--prune', 'origin', ...ALL_REFS]);
  const head = /^ref: (\S+)\tHEAD$/m.exec(await git.run(['ls-remote', '--symref', 'origin', 'HEAD']))?.[1];
  if (head) await git.run(['symbolic-ref', 'HEAD', head]);
}

async function resolveRef(git: Git, ref: string): Promise<string | undefined> {
  const cloned = (await git.commitOf(ref)) ?? (await git.commitOf(ref.replace(/^origin\//, '')));
  if (cloned) return cloned;
  // A pull request's head, or a commit on no branch, comes only when it is asked for.
  const kept = `refs/tlafit/${sha256(ref)}`;
  await git.ask([...FETCH, 'origin', `+${ref}:${kept}`]);
  return git.commitOf(kept);
}
