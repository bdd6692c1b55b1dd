import { devNull } from 'node:os';
import { type SimpleGit, simpleGit } from 'simple-git';
import { EnvironmentError, messageOf } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { cleanEnvironment, type Environment } from '../../base/process/environment.ts';
import { redact } from '../../base/process/redact.ts';

const SILENCE_MS = 5 * 60_000;

/** How the user's git finds its settings and signs in. GIT_DIR and the like, which a hook sets, are not among them. */
const USER_SETTINGS =
  /^(GIT_(SSH|SSL_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))|SSH_AUTH_SOCK$|DBUS_SESSION_)/;

const NEVER_PROMPT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS: 'false',
  SSH_ASKPASS_REQUIRE: 'force',
};

/** Reading must not refresh the index of a checkout, or make a partial clone fetch what it lacks. */
const NEVER_WRITE = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** For repositories that tlafit makes, which the user's hooks, filters and line endings must not affect. */
export const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0' };

export interface GitPlace {
  cwd: string;
  env?: Environment;
  /** Standard input. */
  input?: string;
}

/** Git ran, and refused. The message is git's own reason. */
export class GitRefusal extends EnvironmentError {}

function clientAt({ cwd, env: added, input }: GitPlace, signal?: AbortSignal): SimpleGit {
  const user = Object.fromEntries(Object.entries(process.env).filter(([name]) => USER_SETTINGS.test(name)));
  const fixed = { LC_ALL: 'C', GIT_LITERAL_PATHSPECS: '1', ...NEVER_PROMPT, ...NEVER_WRITE };
  const env = { ...cleanEnvironment({ network: true }), ...user, ...fixed, ...added };
  return simpleGit({
    baseDir: cwd,
    abort: signal,
    timeout: { block: SILENCE_MS },
    // Waiting only for the exit can cut long output short on a busy machine.
    completion: { onClose: true, onExit: 5000 },
    config: ['core.fsmonitor=false', 'core.quotePath=false', 'gc.auto=0', 'maintenance.auto=false'],
    // All settings come from this file or from the user's own environment, never from a URL or a ref.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    input: () => input,
    errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : Buffer.from(`exit code ${exitCode}`)),
  }).env(env);
}

/** Runs git and returns its standard output. */
export async function git(place: GitPlace, args: string[], options: ToolOptions): Promise<string> {
  options.signal?.throwIfAborted();
  try {
    return await clientAt(place, options.signal).raw(args);
  } catch (error) {
    options.signal?.throwIfAborted();
    const message = redact(messageOf(error));
    if (message.includes('spawn git ENOENT')) throw new EnvironmentError('git is not installed, or not on the PATH');
    throw new GitRefusal(reasonIn(message));
  }
}

function reasonIn(output: string): string {
  const reason = /^(?:fatal|error|ssh): (.*)$|^(.*(?:Permission denied|Host key).*)$/m.exec(output);
  return (reason?.[1] ?? reason?.[2] ?? output).trim();
}

/** Runs a git command whose refusal is an answer. */
export function tryGit(place: GitPlace, args: string[], options: ToolOptions): Promise<string | undefined> {
  return git(place, args, options).catch((error: unknown) => {
    if (error instanceof GitRefusal) return undefined;
    throw error;
  });
}

export function inGitFolder(gitFolder: string, env?: Environment): GitPlace {
  return { cwd: gitFolder, env: { GIT_DIR: gitFolder, ...env } };
}

export async function commitOf(place: GitPlace, ref: string, options: ToolOptions): Promise<string | undefined> {
  return (await tryGit(place, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`], options))?.trim();
}

/** Splits the output of a command that was given -z. */
export function records(output: string): string[] {
  return output.split('\0').filter((record) => record !== '');
}
