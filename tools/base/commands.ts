import type { ToolOptions } from './options.ts';
import { shellWord } from './text.ts';

/** By their long names. A list repeats its flag, `true` is a flag with no value, and nothing else is written. */
export type Flags = Record<string, string | number | boolean | readonly string[] | undefined>;

/** A command of tlafit's, as a shell takes it. */
export function commandLine(name: string, operands: string | string[], flags: Flags = {}): string {
  const words = Object.entries(flags).flatMap(([flag, value = false]) => {
    if (typeof value === 'boolean') return value ? [`--${flag}`] : [];
    return [value].flat().flatMap((each) => [`--${flag}`, String(each)]);
  });
  return ['tlafit', name, ...[operands].flat(), ...words].map(shellWord).join(' ');
}

export const toolFlags = ({ tla2tools, lib, sandbox }: Pick<ToolOptions, 'tla2tools' | 'lib' | 'sandbox'>): Flags => ({
  tla2tools,
  lib,
  'no-sandbox': sandbox === false,
});

/** A finding's command, for the place where its spec folder lies now. The finding's own flags stand last in it. */
export function movedCommand(command: string, specFolder: string, shared: Flags): string {
  const [own = ''] = / --(finding \w+|hunt-seconds \d+|seed \d+ --runs 1)$/.exec(command) ?? [];
  return commandLine('verify', specFolder, shared) + own;
}
