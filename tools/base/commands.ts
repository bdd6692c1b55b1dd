import { shellWord } from './text.ts';

/** By their long names. A list repeats its flag, `true` is a flag with no value, and nothing else is written. */
export type Flags = Record<string, string | number | boolean | readonly string[] | undefined>;

/** A command of tlafit's, as a shell takes it. */
export function commandLine(name: string, operand: string, flags: Flags = {}): string {
  const words = Object.entries(flags).flatMap(([flag, value = false]) => {
    if (typeof value === 'boolean') return value ? [`--${flag}`] : [];
    return [value].flat().flatMap((each) => [`--${flag}`, String(each)]);
  });
  return ['tlafit', name, operand, ...words].map(shellWord).join(' ');
}
