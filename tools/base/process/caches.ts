import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writableCache } from '../disk.ts';
import { sha256 } from '../files.ts';
import { cacheFolder } from '../paths.ts';
import type { Environment } from './environment.ts';
import { linksTo, type Mount, realPath, show } from './mounts.ts';
import { withoutCredentials } from './redact.ts';
import { cargoHome, homes } from './toolchains.ts';

/** The folder where a build tool keeps downloads and settings side by side. */
interface ToolHome {
  name: string;
  path: string;
  caches: string[];
  /** Files by which builds that share the caches take turns. */
  locks?: string[];
  settings: string[];
}

/** Maven's logins, and its choice of a local repository, which the sandbox's own replaces. */
const PRIVATE_ELEMENTS =
  /<(servers|localRepository|[\w.-]*(?:password|passphrase|token|secret|key)[\w.-]*)>[\s\S]*?<\/\1>/gi;
const PRIVATE_ASSIGNMENTS =
  /[\w.-]*(?:password|passphrase|token|secret|key|_auth)[\w.-]*\s*(?:[=:]\s*(?:"[^"\n]*"|'[^'\n]*'|.*)| ["'].*),?/gi;

/** Where npm and pip are told of a mirror, in the home folder. */
const MIRROR_SETTINGS = ['.npmrc', '.config/pip/pip.conf', '.pip/pip.conf'];

function toolHomes(): ToolHome[] {
  const gradle = process.env.GRADLE_USER_HOME ?? join(homedir(), '.gradle');
  const initScripts = existsSync(join(gradle, 'init.d')) ? readdirSync(join(gradle, 'init.d')) : [];
  return [
    ...homes().map((home) => ({
      name: 'maven',
      path: join(home, '.m2'),
      caches: ['repository', 'wrapper'],
      settings: ['settings.xml', 'toolchains.xml'],
    })),
    {
      name: 'gradle',
      path: gradle,
      caches: ['caches', 'wrapper', 'jdks'],
      settings: ['gradle.properties', 'init.gradle', 'init.gradle.kts', ...initScripts.map((name) => `init.d/${name}`)],
    },
    {
      name: 'cargo',
      path: cargoHome(),
      caches: ['registry', 'git'],
      locks: ['.package-cache', '.package-cache-mutate'],
      settings: ['config.toml', 'config'],
    },
  ];
}

/** Covers the build tools' own folders, which hold logins and may lie among the system's. */
export function emptyToolHomes(): Mount[] {
  return toolHomes().flatMap(({ path }) => [...linksTo(path), { kind: 'scratch', path: realPath(path) } as const]);
}

/** A settings file with its mirrors and proxies, and without its logins. */
function settingsAt(path: string, file: string, network: boolean): Mount[] {
  if (!existsSync(file) || !statSync(file).isFile()) return [];
  const settings = readFileSync(file, 'utf8');
  const text = settings.replace(file.endsWith('.xml') ? PRIVATE_ELEMENTS : PRIVATE_ASSIGNMENTS, '');
  return [{ kind: 'text', path, text: network ? text : withoutCredentials(text) }];
}

function toolMounts({ name, path, caches, locks = [], settings }: ToolHome, root: string, network: boolean): Mount[] {
  const place = realPath(path);
  for (const cache of caches) mkdirSync(join(root, name, cache), { recursive: true });
  for (const lock of locks) appendFileSync(join(root, name, lock), '');
  return [
    ...[...caches, ...locks].map(
      (part): Mount => ({ kind: 'write', from: join(root, name, part), path: join(place, part) }),
    ),
    ...settings.flatMap((file) => settingsAt(join(place, file), join(path, file), network)),
  ];
}

/**
 * Build caches that belong to the sandbox, in the places where the tools look for the user's. What a target writes
 * there reaches no build that the user runs, and no target of another `scope`.
 */
export function buildCaches(
  scope: string | undefined,
  network: boolean,
): { root: string; mounts: Mount[]; env: Environment } {
  const root = realPath(join(cacheFolder(), 'build', scope === undefined ? 'local' : sha256(scope).slice(0, 16)));
  const go = join(root, 'go');
  writableCache(go);
  const usersSettings = process.env.GOENV ?? join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'go/env');
  const goSettings = join(realPath(homedir()), '.config/go/env');
  return {
    root,
    mounts: [
      ...toolHomes().flatMap((home) => toolMounts(home, root, network)),
      ...show('write', go),
      ...settingsAt(goSettings, usersSettings, network),
      ...MIRROR_SETTINGS.flatMap((file) => settingsAt(join(realPath(homedir()), file), join(homedir(), file), network)),
    ],
    env: { GOENV: goSettings, GOPATH: go, GOMODCACHE: join(go, 'pkg/mod'), GOCACHE: join(go, 'cache') },
  };
}
