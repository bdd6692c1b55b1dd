import type { Command, Option } from 'commander';
import { z } from 'zod';
import { InputError, messageOf } from '../tools/base/errors.ts';
import { didYouMean } from '../tools/base/text.ts';
import { readYaml } from '../tools/base/yaml/yaml.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const value = z.union([scalar, z.array(scalar), z.null()]);
/** Flags by their long names, for every command that has them, or under the name of one command. */
const defaultsSchema = z.record(z.string(), z.union([value, z.record(z.string(), value)])).nullable();
type Default = z.output<typeof value>;

// The file may have come with someone else's repository, so it cannot lift a guard, run a jar or send a key away.
const FLAGS_ONLY = ['no-sandbox', 'tla2tools', 'lib', 'queue'];
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/;

const isSection = (given: unknown): given is Record<string, Default> =>
  typeof given === 'object' && given !== null && !Array.isArray(given);

function check(name: string, given: Default, options: readonly Option[], file: string): void {
  const names = options.map((option) => option.name());
  if (!names.includes(name)) throw new InputError(`${file}: there is no flag --${name}.${didYouMean(name, names)}`);
  if (FLAGS_ONLY.includes(name) || (name === 'base-url' && !LOOPBACK.test(String(given)))) {
    throw new InputError(
      `${file}: for safety, --${name}${name === 'base-url' ? ' to another machine' : ''} must be given on the command line`,
    );
  }
}

/** YAML reads `yes` as text. Taken for false, it would make a paid run of `dry-run: yes`. */
function yesOrNo(given: Default): boolean {
  const { data } = z.stringbool().safeParse(String(given));
  if (data === undefined) throw new Error(`expected true or false, but found ${JSON.stringify(given)}`);
  return data;
}

function parsed(option: Option, given: Default, file: string): unknown {
  try {
    if (option.isBoolean() || option.negate) return yesOrNo(given) !== option.negate;
    return [given]
      .flat()
      .reduce<unknown>((earlier, item) => option.parseArg?.(String(item), earlier) ?? String(item), undefined);
  } catch (error) {
    throw new InputError(`${file}: ${option.name()}: ${messageOf(error)}`);
  }
}

function commandNamed(name: string, commands: readonly Command[], file: string): Command {
  const command = commands.find((candidate) => candidate.name() === name);
  if (command) return command;
  const names = commands.map((other) => other.name());
  throw new InputError(`${file}: there is no command ${name}.${didYouMean(name, names)}`);
}

/** Fills in the flags that the command line left out. */
export async function applyDefaults(command: Command, file: string): Promise<void> {
  const commands = command.parent?.commands ?? [];
  const everyOption = commands.flatMap(({ options }) => options);
  const shared: Record<string, Default> = {};
  let own: Record<string, Default> = {};
  for (const [key, given] of Object.entries((await readYaml(file, defaultsSchema)) ?? {})) {
    if (isSection(given)) {
      const owner = commandNamed(key, commands, file);
      for (const [name, inner] of Object.entries(given)) check(name, inner, owner.options, file);
      if (owner === command) own = given;
    } else {
      // A command's section may be empty.
      if (given !== null || !commands.some((one) => one.name() === key)) check(key, given, everyOption, file);
      shared[key] = given;
    }
  }
  for (const option of command.options) {
    const given = own[option.name()] ?? shared[option.name()];
    if (given !== undefined && given !== null && command.getOptionValueSource(option.attributeName()) !== 'cli') {
      command.setOptionValueWithSource(option.attributeName(), parsed(option, given, file), 'config');
    }
  }
}
