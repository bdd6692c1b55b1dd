import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { EnvironmentError, InputError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clonesFolder } from '../../base/paths.ts';
import type { Environment } from '../../base/process/environment.ts';
import { commitOf, GitRefusal, git, inGitFolder, tryGit } from './git.ts';
import { publicUrl } from './url.ts';

const FULL_COMMIT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const FETCH = ['fetch', '--progress', '--no-write-fetch-head'];
const ALL_REFS = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];

export interface Clone {
  gitFolder: string;
  commit: string;
  warnings: string[];
}

interface Remote {
  origin: string;
  gitFolder: string;
  env: Environment;
}

/** Brings the cached bare clone of `url` up to date, and finds `ref` in it. */
export async function cloneAt(url: string, ref: string | undefined, options: ToolOptions): Promise<Clone> {
  const origin = publicUrl(url);
  const name = basename(origin, '.git').replace(/[^\w-]+/g, '-');
  const gitFolder = join(clonesFolder(), `${name.slice(0, 40)}-${sha256(origin).slice(0, 12)}.git`);
  const remote = { origin, gitFolder, env: transportEnvironment(url, origin) };
  await mkdir(clonesFolder(), { recursive: true });
  const bringUpToDate = async () => {
    const warnings = existsSync(gitFolder) ? await update(remote, ref, options) : await clone(remote, options);
    return { gitFolder, commit: await resolveRef(remote, ref, options), warnings };
  };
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
  return {
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    GIT_HTTP_LOW_SPEED_LIMIT: '1',
    GIT_HTTP_LOW_SPEED_TIME: '120',
    ...(url === origin ? {} : rewrite),
  };
}

async function clone({ origin, gitFolder, env }: Remote, options: ToolOptions): Promise<string[]> {
  options.progress?.(`Cloning ${origin}`);
  const partial = `${gitFolder}.partial`;
  await rm(partial, { recursive: true, force: true });
  const args = ['clone', '--bare', '--progress', '--origin=origin', '--', origin, partial];
  await git({ cwd: dirname(gitFolder), env }, args, options).catch((error: unknown) => {
    throw error instanceof GitRefusal ? cloneError(origin, error.message) : error;
  });
  await rename(partial, gitFolder);
  return [];
}

function cloneError(origin: string, reason: string): Error {
  if (/could not read (Username|Password)|Authentication failed|Permission denied \(/.test(reason)) {
    return new InputError(
      `cannot clone ${origin}: it does not exist, or git has no valid credentials for it. Check the URL, or clone it yourself and give the folder`,
    );
  }
  const machineFailed = /No space left|Permission denied|Read-only file system/.test(reason);
  return new (machineFailed ? EnvironmentError : InputError)(`cannot clone ${origin}: ${reason}`);
}

async function update({ origin, gitFolder, env }: Remote, ref: string | undefined, options: ToolOptions) {
  const place = inGitFolder(gitFolder, env);
  if (ref && FULL_COMMIT_ID.test(ref) && (await commitOf(place, ref, options))) return [];
  options.progress?.(`Fetching ${origin}`);
  try {
    await git(place, [...FETCH, '--prune', 'origin', ...ALL_REFS], options);
    const head = /^ref: (\S+)\tHEAD$/m.exec(await git(place, ['ls-remote', '--symref', 'origin', 'HEAD'], options));
    if (head?.[1]) await git(place, ['symbolic-ref', 'HEAD', head[1]], options);
    return [];
  } catch (error) {
    if (!(error instanceof GitRefusal)) throw error;
    return [`${origin} could not be fetched (${error.message}), so the copy comes from an earlier clone`];
  }
}

async function resolveRef({ origin, gitFolder, env }: Remote, ref: string | undefined, options: ToolOptions) {
  const place = inGitFolder(gitFolder, env);
  const name = ref ?? 'HEAD';
  const cloned =
    (await commitOf(place, name, options)) ?? (await commitOf(place, name.replace(/^origin\//, ''), options));
  if (cloned) return cloned;
  // A pull request's head, or a commit on no branch, comes only when it is asked for.
  const kept = `refs/tlafit/${sha256(name)}`;
  await tryGit(place, [...FETCH, 'origin', `+${name}:${kept}`], options);
  const fetched = await commitOf(place, kept, options);
  if (fetched) return fetched;
  throw new InputError(
    ref ? `${origin} has no branch, tag or commit ${ref}` : `${origin} has no commit on its default branch`,
  );
}
