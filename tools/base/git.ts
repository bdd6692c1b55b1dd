import { devNull } from 'node:os';
import { simpleGit } from 'simple-git';
import { EnvironmentError, messageOf } from './errors.ts';
import type { ToolOptions } from './options.ts';
import { cleanEnvironment, type Environment } from './process/environment.ts';
import { redact } from './process/redact.ts';

const SILENCE_MS = 5 * 60_000;
const TRANSPORT_GRACE_MS = 500;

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

/** For a command that reaches another repository. It gives up when a transfer stalls. */
export const TRANSPORT = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
  GIT_HTTP_LOW_SPEED_LIMIT: '1',
  GIT_HTTP_LOW_SPEED_TIME: '120',
};

/** For repositories that tlafit makes, which the user's hooks, filters and line endings must not affect. */
export const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0' };

/** Git ran, and refused. The message is git's own reason. */
class GitRefusal extends EnvironmentError {}

/** A rejection handler that gets git's reason for refusing. Every other error goes on. */
export const ifRefused =
  <T>(recover: (reason: string) => T) =>
  (error: unknown): T | Promise<never> =>
    error instanceof GitRefusal ? recover(error.message) : Promise.reject(error);

export type Git = ReturnType<typeof gitIn>;

export function gitIn(cwd: string, { signal }: ToolOptions, added: Environment = {}) {
  const user = Object.fromEntries(Object.entries(process.env).filter(([name]) => USER_SETTINGS.test(name)));
  const fixed = { LC_ALL: 'C', GIT_LITERAL_PATHSPECS: '1', ...NEVER_PROMPT, ...NEVER_WRITE };
  const env = { ...cleanEnvironment({ network: true }), ...user, ...fixed, ...added };

  /** Gives standard output. */
  async function run(args: string[], input?: string): Promise<string> {
    try {
      signal?.throwIfAborted();
      const client = simpleGit({
        baseDir: cwd,
        abort: signal,
        timeout: { block: SILENCE_MS },
        // Only a transport can outlive git and hold its pipes. The wait for that is a timer, which keeps Node running.
        completion: { onClose: true, onExit: /^(clone|fetch|ls-remote)$/.test(args[0] ?? '') && TRANSPORT_GRACE_MS },
        config: ['core.fsmonitor=false', 'core.quotePath=false', 'gc.auto=0', 'maintenance.auto=false'],
        // All settings come from this file or from the user's own environment, never from a URL or a ref.
        allowEnvironment: Object.keys(env),
        allowConfig: ['*'],
        input: () => input,
        errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : Buffer.from(`exit code ${exitCode}`)),
      });
      return await client.env(env).raw(args);
    } catch (error) {
      signal?.throwIfAborted();
      const message = redact(messageOf(error));
      if (message.includes('spawn git ENOENT')) throw new EnvironmentError('git is not installed, or not on the PATH');
      const reason = /^(?:fatal|error|ssh): (.*)$|^(.*(?:Permission denied|Host key).*)$/m.exec(message);
      throw new GitRefusal((reason?.[1] ?? reason?.[2] ?? message).trim());
    }
  }
  /** For a command whose refusal is an answer. */
  const ask = (args: string[]) => run(args).catch(ifRefused(() => undefined));
  /** For a command that is given -z. */
  const list = async (args: string[]) => (await run(args)).split('\0').filter(Boolean);
  const commitOf = async (ref: string) => (await ask(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]))?.trim();
  return { run, ask, list, commitOf };
}

export const gitOf = (gitFolder: string, options: ToolOptions, env?: Environment) =>
  gitIn(gitFolder, options, { GIT_DIR: gitFolder, ...env });
