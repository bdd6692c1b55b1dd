/** The sandbox on macOS, which has rules for paths where Linux has mounts. sandbox-runtime writes its profile. */
import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import type * as Runtime from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { resolveInside } from '../files.ts';
import { isInside } from '../paths.ts';
import { shellWord } from '../text.ts';
import { type Mount, realPath } from './mounts.ts';

const PERSONAL = ['/Users', '/Volumes'];
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper'];

// Its public entry confines a whole process tree under one policy, where each of ours has its own.
const runtime = (): typeof Runtime =>
  createRequire(import.meta.url)('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');

function replace(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
  renameSync(draft, path);
}

/** Nothing can be mounted over the user's home, so the caches and settings go into a stand-in for it. */
export function standInHome(home: string, mounts: Mount[]): Record<string, string> {
  const real = realPath(homedir());
  mkdirSync(home, { recursive: true });
  for (const mount of mounts.filter(({ path }) => path !== real && isInside(real, path))) {
    // A target may have left links there.
    const place = join(resolveInside(home, dirname(relative(real, mount.path))), basename(mount.path));
    mkdirSync(dirname(place), { recursive: true });
    if (mount.kind === 'text') replace(place, mount.text);
    else if (mount.kind === 'write' && !lstatSync(place, { throwIfNoEntry: false })) symlinkSync(mount.from, place);
  }
  return {
    HOME: home,
    CARGO_HOME: join(home, '.cargo'),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(real, '.rustup'),
    GRADLE_USER_HOME: join(home, '.gradle'),
    GOENV: join(home, '.config/go/env'),
    MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} -Duser.home=${home}`,
  };
}

/** `loopback` costs every JVM a line of output, so it is only for the target's programs. */
export function seatbelted(
  argv: string[],
  mounts: Mount[],
  { network, loopback }: Record<'network' | 'loopback', boolean>,
): string[] {
  const pathsOf = (...kinds: Mount['kind'][]) =>
    mounts.flatMap((mount) => (kinds.includes(mount.kind) ? ('from' in mount ? mount.from : mount.path) : []));
  // Compilers and Java ask the system for the temporary folder, so it cannot be moved.
  const temporary = [realPath(tmpdir()), realPath('/tmp')];
  const command = runtime().wrapCommandWithSandboxMacOS({
    command: `TMPDIR=${shellWord(tmpdir())} exec ${argv.map(shellWord).join(' ')}`,
    binShell: 'sh',
    needsNetworkRestriction: !network,
    allowLocalBinding: loopback,
    readConfig: {
      denyOnly: [...PERSONAL, realPath(homedir()), ...pathsOf('hide')],
      allowWithinDeny: pathsOf('read', 'write'),
    },
    writeConfig: {
      allowOnly: [...DEVICES, ...temporary, ...pathsOf('write')],
      denyWithinAllow: pathsOf('hide').filter((path) => !pathsOf('write').some((own) => isInside(path, own))),
    },
  });
  return ['/bin/sh', '-c', `exec ${command}`];
}
