import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside } from '../paths.ts';
import type { Environment } from './environment.ts';
import { realPath } from './mounts.ts';
import { findProgram } from './programs.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'],
  ...['/nix/store', '/gnu/store', '/run/current-system', '/snap', '/home/linuxbrew/.linuxbrew'],
  // These are links into /run or /var on many systems.
  ...['/etc/resolv.conf', '/etc/localtime', '/var/lib/ca-certificates'],
];

/** Version managers, whose shims lead to programs that no link names. */
const IN_HOME = [
  ...['.rustup', '.sdkman/candidates', '.nvm/versions', '.pyenv', '.jenv', '.goenv', '.volta', '.jdks', 'sdk'],
  ...['.asdf', '.tool-versions', '.local/share/mise', '.local/lib', '.local/share/pipx', '.local/share/uv/python'],
];

/** Variables whose values are paths of toolchains, libraries or certificates. */
const NAMES_PATHS =
  /^(PATH|(JAVA|JDK|GRAALVM|MAVEN|M2|GRADLE|ANT|RUSTUP|VOLTA)_HOME\w*|GOROOT|(PYENV|GOENV|VCPKG)_ROOT|(ASDF|MISE)_DATA_DIR|CONDA_PREFIX|VIRTUAL_ENV|CC|CXX|CPATH|\w*(LIBRARY|INCLUDE|PREFIX|PKG_CONFIG)_PATH|\w*SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)|GIT_SSL_CA\w+|CARGO_HTTP_CAINFO|PIP_CERT)$/;

/** Programs that need the rest of the folder that they were unpacked into. */
const INSTALLED_PROGRAMS = 'java javac mvn gradle ant go rustc cc gcc clang cmake node python3 protoc'.split(' ');

/** The home folder, and the account's if that is another: Java goes by the account. */
export function homes(): string[] {
  try {
    return [...new Set([homedir(), userInfo().homedir])];
  } catch {
    // A container may run under a user id that has no account.
    return [homedir()];
  }
}

export function cargoHome(): string {
  return process.env.CARGO_HOME ?? join(homedir(), '.cargo');
}

function installationOf(program: string): string {
  const folder = dirname(program);
  return basename(folder) === 'bin' ? dirname(folder) : program;
}

/** The system's own folders, and the toolchains wherever they are installed. */
export function toolchainPaths(env: Environment): string[] {
  const named = Object.entries(env).flatMap(([name, value]) => (NAMES_PATHS.test(name) ? value.split(delimiter) : []));
  const programs = INSTALLED_PROGRAMS.flatMap((name) => findProgram(name, env.PATH) ?? []).map(realPath);
  const managed = IN_HOME.map((path) => join(homedir(), path));
  const personal = ['/tmp', cargoHome(), ...homes().map((home) => join(home, '.local'))].map(realPath);
  const holdsNothingPersonal = (real: string) => !personal.some((folder) => isInside(real, folder));
  const found = [...managed, ...named, ...programs, ...programs.map(installationOf)];
  return [...SYSTEM, ...new Set(found.filter((path) => isAbsolute(path) && holdsNothingPersonal(realPath(path))))];
}
