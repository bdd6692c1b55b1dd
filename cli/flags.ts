import { Command, InvalidArgumentError, type OptionValues } from '@commander-js/extra-typings';
import type { ToolOptions } from '../tools/base/options.ts';
import { progress } from './output.ts';

export type ToolFlags = Pick<ToolOptions, 'tla2tools' | 'lib' | 'sandbox'> & { json?: boolean };

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function positiveNumber(value: string): number {
  const number = Number(value);
  if (!(number > 0 && Number.isFinite(number))) throw new InvalidArgumentError('It must be a number above 0.');
  return number;
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export function positiveWholeNumber(value: string): number {
  return positiveNumber(String(wholeNumber(value)));
}

export function secondsInMs(value: string): number {
  return positiveNumber(value) * 1000;
}

/** A command with the --json flag and an example under its help. */
export function command<Usage extends string>(usage: Usage, about: string, ...examples: string[]) {
  return new Command()
    .command(usage)
    .description(about)
    .option('--json', 'print one JSON document on standard output')
    .addHelpText('after', `\nExample:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/** Adds the flags of every command that runs TLC. */
export function withToolFlags<Args extends unknown[], Flags extends OptionValues>(plain: Command<Args, Flags>) {
  return plain
    .optionsGroup('Tools:')
    .option('--tla2tools <jar>', 'your own TLA+ tools jar')
    .option('--lib <path>', 'a folder or jar of TLA+ modules (repeatable)', repeated)
    .option('--no-sandbox', 'run child processes unconfined')
    .optionsGroup('Options:');
}

export function toolCommand<Usage extends string>(...args: Parameters<typeof command<Usage>>) {
  return withToolFlags(command(...args));
}

export function toolOptions({ tla2tools, lib, sandbox }: ToolFlags): ToolOptions {
  return { tla2tools, lib, sandbox, progress };
}

/** The file that --config names, by its path or by its label. */
export async function configFlag(spec: string, given: string | undefined): Promise<string | undefined> {
  return given && (await import('../tools/spec/sources.ts')).configNamed(spec, given);
}
