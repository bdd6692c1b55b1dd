import { tmpdir } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { EnvironmentError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { installCommand } from '../base/process/install.ts';
import { findProgram } from '../base/process/programs.ts';
import { runProcess } from '../base/process/run.ts';
import { sandboxProblem } from '../base/process/sandbox.ts';
import { columns, indent, inLines, inParagraphs } from '../base/text.ts';
import { communityFolder } from './community.ts';
import { OLDEST_JAVA } from './jdk.ts';
import { toolchainOf } from './toolchain.ts';

const VERSION_TIMEOUT_MS = 30_000;

export interface SetupItem {
  name: string;
  /** What cannot be done without it. */
  neededFor: string;
  required: boolean;
  found: boolean;
  /** Its version or place, or what is wrong. */
  detail: string;
  /** The command that installs it, when it is missing. */
  install?: string;
}
type Need = Pick<SetupItem, 'name' | 'neededFor' | 'required'>;

const needOf = (name: string, neededFor: string, required = false): Need => ({ name, neededFor, required });

/** Fetches and prepares TLC, and the Community Modules if asked, and looks for everything else that tlafit can use. */
export async function setup(
  { community = false, others = [] }: { community?: boolean; others?: SetupItem[] },
  options: ToolOptions = {},
) {
  const tlc = () => toolchainOf(options).then(({ version, jar }) => `${version}, in ${jar}`);
  const modules = needOf('Community Modules', 'specs that extend them', true);
  const items = await Promise.all([
    jdkItem(options),
    fetched(needOf('TLC', 'every check', true), tlc),
    programItem(needOf('git', 'repositories', true), 'git --version', options),
    sandboxItem(),
    programItem(needOf('Go', 'Go targets'), 'go version', options),
    programItem(needOf('Maven', 'Java targets that use it'), 'mvn --batch-mode --version', options, 'maven'),
    programItem(needOf('Rust', 'Rust targets'), 'cargo --version', options),
    programItem(needOf('C', 'C targets'), 'cc --version', options),
    programItem(needOf('C++', 'C++ targets'), 'c++ --version', options),
    programItem(needOf('Python', 'Python targets'), 'python3 --version', options),
    ...(community ? [fetched(modules, () => communityFolder(options))] : []),
    ...others,
  ]);
  return { ready: items.every(({ required, found }) => found || !required), items };
}

async function programItem(need: Need, asking: string, options: ToolOptions, installedAs?: string): Promise<SetupItem> {
  const [command = '', ...args] = asking.split(' ');
  const missing = { ...need, found: false, install: installCommand(installedAs ?? command) };
  if (!findProgram(command)) return { ...missing, detail: `${command} is not on the PATH` };
  const job = { command, args, cwd: tmpdir(), timeoutMs: VERSION_TIMEOUT_MS };
  const { exitCode, output } = await runProcess(job, options);
  const lines = stripVTControlCharacters(output).trim().split('\n');
  const detail = lines.find((line) => /\d\.\d/.test(line) && !line.startsWith('Picked up')) ?? lines[0] ?? '';
  if (exitCode !== 0) return { ...missing, detail: `${command} does not run: ${detail}` };
  return { ...need, found: true, detail };
}

async function jdkItem(options: ToolOptions): Promise<SetupItem> {
  const item = await programItem(needOf('JDK', 'TLC', true), 'javac -version', options, 'java');
  // Java 8 calls itself 1.8.
  if (!item.found || Number(/\d+/.exec(item.detail)?.[0]) >= OLDEST_JAVA) return item;
  const detail = `${item.detail} is older than ${OLDEST_JAVA}`;
  return { ...item, found: false, detail, install: installCommand('java') };
}

function sandboxItem(): SetupItem {
  const problem = sandboxProblem();
  return {
    ...needOf('sandbox', 'remote repositories, unless you pass --no-sandbox'),
    found: !problem,
    detail: problem ?? (process.platform === 'darwin' ? 'sandbox-exec' : 'bubblewrap'),
    install: process.platform === 'linux' && !findProgram('bwrap') ? installCommand('bwrap') : undefined,
  };
}

async function fetched(need: Need, fetch: () => Promise<string>): Promise<SetupItem> {
  try {
    return { ...need, found: true, detail: await fetch() };
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    return { ...need, found: false, detail: error.message };
  }
}

function renderMissing({ name, neededFor, required, detail, install }: SetupItem): string {
  return `${required ? 'Missing' : 'Optional'}: ${name}, for ${neededFor}\n${indent(inLines(detail, install))}`;
}

export function renderSetup({ ready, items }: Awaited<ReturnType<typeof setup>>): string {
  const missing = items.filter(({ found }) => !found).map(renderMissing);
  const present = columns(items.filter(({ found }) => found).map(({ name, detail }) => [name, detail]));
  return inParagraphs(ready ? 'tlafit is ready.' : 'tlafit is not ready.', inLines(...missing), present);
}
