import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { execaSync } from 'execa';
import { memoized } from '../collections.ts';
import type { ToolOptions } from '../options.ts';
import { cacheFolder, clonesFolder, isInside } from '../paths.ts';
import { buildCaches, emptyToolHomes } from './caches.ts';
import { cleanEnvironment, type Environment } from './environment.ts';
import { installCommand } from './install.ts';
import { arrange, linksTo, type Mount, mountArguments, realPath, show } from './mounts.ts';
import { LIFELINE } from './process-tree.ts';
import { findProgram } from './programs.ts';
import { remedyFor } from './remedies.ts';
import { seatbelted, standInHome } from './seatbelt.ts';
import { homes, toolchainPaths } from './toolchains.ts';

/** The cgroup namespace stays shared: in a new one, JDK 17 misreads /sys/fs/cgroup and throws when JMX starts. */
const ISOLATION = [
  ...['--unshare-user-try', '--unshare-ipc', '--unshare-pid', '--unshare-uts'],
  ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
];
const OFFLINE = '--unshare-net';
const KERNEL_FOLDERS = ['--dev', '/dev', '--proc', '/proc'];
const SCRATCH_SIZE = ['--size', String(4 * 2 ** 30)];
const TRIAL = { extendEnv: false, env: {}, cwd: '/', timeout: 30_000, reject: false };

/** Secrets among the system's files, which root could read. */
const SYSTEM_SECRETS = [
  ...['shadow', 'shadow-', 'gshadow', 'gshadow-', 'environment', 'ssh', 'ssl/private', 'pki/tls/private'],
  ...['letsencrypt', 'kubernetes', 'wireguard', 'NetworkManager', 'krb5.keytab', 'apt/auth.conf', 'apt/auth.conf.d'],
].map((path) => `/etc/${path}`);

/** These name folders that the sandbox lacks. Without them, programs use its own /tmp and home. */
const OUTSIDE_FOLDERS = /^(TMPDIR|XDG_\w+|GO(PATH|CACHE|MODCACHE|TMPDIR|BIN)|CARGO_TARGET_DIR|CCACHE_DIR)$/;

/** What a confined process may do. It can read the system's own files, and nothing private. */
export interface Confinement {
  /** Folders that it may write, besides a private temporary folder. */
  writable: string[];
  /** Paths that it may read and not write, even where they lie in a hidden or a writable folder. */
  readable?: string[];
  /** Gives it the user's mirror settings, and build caches that last from one process to the next. */
  buildCaches?: boolean;
  /** Lets it reach more than its own loopback. */
  network?: boolean;
}

/** A command as it is started. `inputs` are written to the descriptors after the lifeline. */
export interface Launch {
  argv: string[];
  cwd: string;
  env: Environment;
  inputs: string[];
}

/** Without `bwrap`, it is macOS's. */
type Support = { bwrap?: string; scratchArgs: string[] } | { problem: string };

const supportUnder = memoized((_path?: string) => trySandbox());

function trySandbox(): Support {
  if (process.platform === 'darwin') return trySeatbelt();
  if (process.platform !== 'linux') return { problem: 'the sandbox needs Linux or macOS' };
  const bwrap = findProgram('bwrap');
  if (!bwrap) return { problem: `bubblewrap is not installed (${installCommand('bwrap')})` };
  const trial = (scratchArgs: string[]) => {
    const mounts = ['--ro-bind', '/', '/', ...KERNEL_FOLDERS, ...scratchArgs, '--tmpfs', '/tmp'];
    return execaSync(bwrap, [...ISOLATION, OFFLINE, ...mounts, '/bin/sh', '-c', ':'], TRIAL);
  };
  if (!trial(SCRATCH_SIZE).failed) return { bwrap, scratchArgs: SCRATCH_SIZE };
  // Older versions of bubblewrap have no --size.
  const { failed, stderr, shortMessage } = trial([]);
  if (!failed) return { bwrap, scratchArgs: [] };
  const refusal = stderr?.trim() || `${shortMessage}`;
  return { problem: `bubblewrap cannot run here (${refusal}). ${remedyFor(refusal)}` };
}

/** It fails inside another sandbox, for one. */
function trySeatbelt(): Support {
  const [shell = '', ...args] = seatbelted(['/usr/bin/true'], [], { network: false, loopback: false });
  const { failed, stderr, shortMessage } = execaSync(shell, args, TRIAL);
  return failed ? { problem: `sandbox-exec cannot run here (${stderr?.trim() || shortMessage})` } : { scratchArgs: [] };
}

/** Why this machine has no sandbox, or undefined if it has one. */
export function sandboxProblem(): string | undefined {
  const found = supportUnder(process.env.PATH);
  return 'problem' in found ? found.problem : undefined;
}

/** The sandbox starts empty. It gets toolchains unless they are hidden, then whatever the caller and the user name. */
function mountsFor({ argv: [program = ''], cwd, env }: Launch, confine: Confinement, hidden: string[]): Mount[] {
  const secret = [...SYSTEM_SECRETS, cacheFolder(), clonesFolder(), ...hidden].map(realPath);
  const scratch = ['/tmp', '/var/tmp', ...homes()].filter((path) => path !== '/');
  const isOpen = (real: string) => !secret.some((folder) => isInside(folder, real));
  const own = confine.writable.map(realPath);
  const isOwn = (real: string) => own.some((folder) => isInside(folder, real));
  // An earlier process may have put a link in a writable folder, and it must not choose what this one is shown.
  const isUnplanted = (path: string) => !linksTo(path).some((link) => isOwn(link.path));
  const shown = (kind: 'read' | 'write', paths: string[]) =>
    paths.filter(isUnplanted).flatMap((path) => show(kind, path));
  const holdsScratch = scratch.some((path) => isInside(realPath(cwd), realPath(path)));
  const implied = [program, ...(holdsScratch ? [] : [cwd])].filter((path) => !isOwn(realPath(path)));
  for (const folder of confine.writable) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  return [
    ...shown(
      'read',
      [...toolchainPaths(env), ...implied].filter((path) => isOpen(realPath(path))),
    ),
    ...secret.map((path): Mount => ({ kind: 'hide', path })),
    ...scratch.flatMap((path): Mount[] => [...linksTo(path), { kind: 'scratch', path: realPath(path) }]),
    ...emptyToolHomes(),
    ...shown('read', confine.readable ?? []),
    ...shown('write', confine.writable),
  ];
}

/** The paths that the user lists in TLAFIT_SANDBOX_READ, for a build that needs more. */
function grantedMounts(): Mount[] {
  const paths = (process.env.TLAFIT_SANDBOX_READ ?? '').split(delimiter).filter((path) => path !== '');
  return paths.flatMap((path) => show('read', path));
}

/** The hidden paths that change what an offline process can see. The others are absent from its sandbox anyway. */
export function hiddenInSight({ hidden = [] }: ToolOptions, readable: string[]): string[] {
  if (process.platform !== 'linux') return hidden;
  const granted = grantedMounts().map(({ path }) => path);
  const shown = [...toolchainPaths(cleanEnvironment({ network: false })), ...readable, ...granted].map(realPath);
  return hidden.map(realPath).filter((path) => shown.some((one) => isInside(one, path) || isInside(path, one)));
}

/** The same launch inside the sandbox, or unchanged where there is none. */
export function confined(launch: Launch, confine: Confinement, options: ToolOptions): Launch {
  const found = supportUnder(process.env.PATH);
  if ('problem' in found) return launch;
  const { network = false } = confine;
  const caches = confine.buildCaches ? buildCaches(options.cacheScope, network) : undefined;
  const wanted = [...mountsFor(launch, confine, options.hidden ?? []), ...(caches?.mounts ?? []), ...grantedMounts()];
  // With no network a proxy is out of reach, and would only divert calls to loopback.
  const applies = (name: string) => !OUTSIDE_FOLDERS.test(name) && (network || !/_PROXY$/i.test(name));
  const env = { ...Object.fromEntries(Object.entries(launch.env).filter(([name]) => applies(name))), ...caches?.env };
  if (!found.bwrap) {
    // The settings of a step with a network may hold a proxy's password, so it has a home of its own.
    const home = caches && join(caches.root, network ? 'online' : 'offline');
    const moved = home && standInHome(home, caches.mounts);
    const argv = seatbelted(launch.argv, [...wanted, ...(home ? show('write', home) : [])], {
      network,
      loopback: Boolean(caches),
    });
    return { ...launch, argv, env: { ...env, ...moved } };
  }
  const { args, inputs } = mountArguments(arrange(wanted), LIFELINE + 1, found.scratchArgs);
  const sandbox = [...ISOLATION, ...(network ? [] : [OFFLINE]), ...KERNEL_FOLDERS, ...args];
  return {
    argv: [found.bwrap, ...sandbox, '--chdir', resolve(launch.cwd), '--', ...launch.argv],
    // What runs before the walls are up must not find programs or libraries in the target's folder.
    cwd: '/',
    env,
    inputs,
  };
}
