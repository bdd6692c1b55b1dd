import { findProgram } from './programs.ts';

/** Each package manager's command, and its package for each program. */
const MANAGERS = {
  'apt-get': {
    command: 'sudo apt-get install',
    packages: { java: 'default-jdk-headless', go: 'golang-go', cc: 'gcc', 'c++': 'g++', bwrap: 'bubblewrap' },
  },
  dnf: {
    command: 'sudo dnf install',
    packages: { java: 'java-latest-openjdk-devel', go: 'golang', cc: 'gcc', 'c++': 'gcc-c++', bwrap: 'bubblewrap' },
  },
  pacman: {
    command: 'sudo pacman -S',
    packages: { java: 'jdk-openjdk', cargo: 'rust', cc: 'gcc', 'c++': 'gcc', bwrap: 'bubblewrap' },
  },
  brew: { command: 'brew install', packages: { java: '--cask temurin', cargo: 'rust', cc: 'llvm', 'c++': 'llvm' } },
} satisfies Record<string, { command: string; packages: Record<string, string> }>;

/** The command that installs a program with this machine's package manager. */
export function installCommand(program: string): string {
  const usual = process.platform === 'darwin' ? MANAGERS.brew : MANAGERS['apt-get'];
  const manager = Object.entries(MANAGERS).find(([name]) => findProgram(name))?.[1] ?? usual;
  const packages: Record<string, string> = manager.packages;
  return `${manager.command} ${packages[program] ?? program}`;
}
