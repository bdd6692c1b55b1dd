import { holdsSecret, withoutCredentials } from './redact.ts';

export type Environment = Record<string, string>;

/** What children inherit. It is a list of what builds need, because no list of secrets could be complete. */
const INHERITED = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\w+|XDG_(CACHE|CONFIG|DATA)_HOME)$/,
  /^(HTTPS?|FTP|ALL|NO)_PROXY$/i,
  /^(SSL_CERT_\w+|NIX_\w+|\w+_CA_(BUNDLE|CERTS)|GIT_SSL_CA\w+)$/,
  /^(_?JAVA|JDK|JRE|GRAALVM|MAVEN|MVNW|M2|GRADLE|ANT|SDKMAN|JENV)_\w+$/,
  /^(GO(?!OGLE)[A-Z0-9]+|(CGO|GOENV)_\w+)$/,
  /^(CARGO_\w+|RUST\w+)$/,
  /^(CC|CXX|AR|LD|(C|CXX|CPP|LD)FLAGS|CPATH|(C|CPLUS)_INCLUDE_PATH|((DY)?LD_)?LIBRARY_PATH|SDKROOT|DEVELOPER_DIR)$/,
  /^(CMAKE|PKG_CONFIG|CONAN|VCPKG|CCACHE|ACLOCAL|CONDA|ASDF|MISE|NVM|VOLTA|PYENV|PIP|NPM_CONFIG)_\w+$/i,
  /^(VIRTUAL_ENV|PYTHON\w+)$/,
];

/** A model provider's variables are never passed on, even on request. */
const PROVIDER = /^(ANTHROPIC|OPENAI)_/;

/** The user's toolchain, proxy, certificate and mirror settings, and nothing else. */
export function cleanEnvironment({ network }: { network: boolean }): Environment {
  // The user lists in TLAFIT_PASS_ENV the names that a build needs besides.
  const requested = process.env.TLAFIT_PASS_ENV?.split(/[\s,]+/) ?? [];
  const entries = Object.entries(process.env).flatMap(([name, value = '']) => {
    if (requested.includes(name) && !PROVIDER.test(name)) return [[name, value]];
    if (!INHERITED.some((pattern) => pattern.test(name)) || holdsSecret(name, value)) return [];
    // The password in a proxy's or a mirror's URL is of use only to a process that can reach it.
    return [[name, network ? value : withoutCredentials(value)]];
  });
  return Object.fromEntries(entries);
}
