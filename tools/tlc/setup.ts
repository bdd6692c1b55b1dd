import { tmpdir } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { EnvironmentError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { installCommand } from '../base/process/install.ts';
import { findProgram } from '../base/process/programs.ts';
import { runProcess } from '../base/process/run.ts';
import { sandboxProblem } from '../base/process/sandbox.ts';
import { columns } from '../base/text.ts';
import { communityFolder } from './community.ts';
import { OLDEST_JAVA } from './jdk.ts';
import { toolchainOf } from './toolchain.ts';

const VERSION_TIMEOUT_MS = 30_000;

const itemSchema = z.object({
  name: z.string(),
  /** What cannot be done without it. */
  neededFor: z.string(),
  required: z.boolean(),
  found: z.boolean(),
  /** Its version or place, or what is wrong. */
  detail: z.string(),
  /** The command that installs it, when it is missing. */
  install: z.string().optional(),
});
const setupReportSchema = z.object({ ready: z.boolean(), items: z.array(itemSchema) });
export type SetupReport = z.infer<typeof setupReportSchema>;
type Item = z.infer<typeof itemSchema>;
type Need = Pick<Item, 'name' | 'neededFor' | 'required'>;
type Program = Need & { command: [string, ...string[]]; installedAs?: string };

const JDK: Program = {
  name: 'JDK',
  command: ['javac', '-version'],
  installedAs: 'java',
  neededFor: 'TLC',
  required: true,
};
const GIT: Program = { name: 'git', command: ['git', '--version'], neededFor: 'repositories', required: true };
const TOOLCHAINS: Program[] = [
  { name: 'Go', command: ['go', 'version'], neededFor: 'Go targets', required: false },
  {
    name: 'Maven',
    command: ['mvn', '--batch-mode', '--version'],
    installedAs: 'maven',
    neededFor: 'Java targets that use it',
    required: false,
  },
  { name: 'Rust', command: ['cargo', '--version'], neededFor: 'Rust targets', required: false },
  { name: 'C', command: ['cc', '--version'], neededFor: 'C targets', required: false },
  { name: 'C++', command: ['c++', '--version'], neededFor: 'C++ targets', required: false },
];

/** Fetches and prepares TLC, and the Community Modules if asked, and looks for everything else that tlafit can use. */
export async function setup(
  { community = false }: { community?: boolean },
  options: ToolOptions = {},
): Promise<SetupReport> {
  const items = await Promise.all([
    jdkItem(options),
    fetched({ name: 'TLC', neededFor: 'every check', required: true }, async () => {
      const { version, jar } = await toolchainOf(options);
      return `${version}, in ${jar}`;
    }),
    programItem(GIT, options),
    sandboxItem(),
    ...TOOLCHAINS.map((toolchain) => programItem(toolchain, options)),
    ...(community
      ? [
          fetched({ name: 'Community Modules', neededFor: 'specs that extend them', required: true }, () =>
            communityFolder(options),
          ),
        ]
      : []),
  ]);
  return { ready: items.every(({ required, found }) => found || !required), items };
}

async function programItem(
  { command: [command, ...args], installedAs, ...need }: Program,
  options: ToolOptions,
): Promise<Item> {
  const missing = (detail: string) => ({
    ...need,
    found: false,
    detail,
    install: installCommand(installedAs ?? command),
  });
  if (!findProgram(command)) return missing(`${command} is not on the PATH`);
  const { exitCode, output } = await runProcess(
    { command, args, cwd: tmpdir(), timeoutMs: VERSION_TIMEOUT_MS },
    options,
  );
  const lines = stripVTControlCharacters(output).trim().split('\n');
  const detail = lines.find((line) => /\d\.\d/.test(line) && !line.startsWith('Picked up')) ?? lines[0] ?? '';
  return exitCode === 0 ? { ...need, found: true, detail } : missing(`${command} does not run: ${detail}`);
}

async function jdkItem(options: ToolOptions): Promise<Item> {
  const item = await programItem(JDK, options);
  // Java 8 calls itself 1.8.
  if (!item.found || Number(/\d+/.exec(item.detail)?.[0]) >= OLDEST_JAVA) return item;
  return {
    ...item,
    found: false,
    detail: `${item.detail} is older than ${OLDEST_JAVA}`,
    install: installCommand('java'),
  };
}

function sandboxItem(): Item {
  const problem = sandboxProblem();
  return {
    name: 'sandbox',
    neededFor: 'remote repositories, unless you pass --no-sandbox',
    required: false,
    found: !problem,
    detail: problem ?? 'bubblewrap',
    install: process.platform === 'linux' && !findProgram('bwrap') ? installCommand('bwrap') : undefined,
  };
}

async function fetched(need: Need, fetch: () => Promise<string>): Promise<Item> {
  try {
    return { ...need, found: true, detail: await fetch() };
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    return { ...need, found: false, detail: error.message };
  }
}

export function renderSetup({ ready, items }: SetupReport): string {
  const missing = items
    .filter(({ found }) => !found)
    .map(({ name, neededFor, required, detail, install }) =>
      [
        `${required ? 'Missing' : 'Optional'}: ${name}, for ${neededFor}`,
        ...detail.split('\n'),
        ...(install ? [install] : []),
      ].join('\n  '),
    );
  const present = columns(items.filter(({ found }) => found).map(({ name, detail }) => [name, detail]));
  return [ready ? 'tlafit is ready.' : 'tlafit is not ready.', missing.join('\n'), present]
    .filter(Boolean)
    .join('\n\n');
}
