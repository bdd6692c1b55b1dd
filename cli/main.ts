#!/usr/bin/env node
import { existsSync, readdirSync } from 'node:fs';
import { extname } from 'node:path';
import { Command, CommanderError } from 'commander';
import { manifest } from '../tools/base/paths.ts';
import { ON_WINDOWS } from '../tools/base/process/remedies.ts';
import { EXIT, fail } from './output.ts';

const DEFAULTS_FILE = 'tlafit.yaml';

// `npm start` moves to the package's folder, but the user's paths are relative to where they typed it.
if (process.env.npm_package_name === 'tlafit' && process.env.npm_lifecycle_event === 'start' && process.env.INIT_CWD) {
  process.chdir(process.env.INIT_CWD);
}

// A closed pipe or terminal must not end a run: its results are in its folder.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const program = new Command('tlafit')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride()
  .hook('preAction', async (_, command) => {
    if (process.platform === 'win32') throw new Error(ON_WINDOWS);
    if (existsSync(DEFAULTS_FILE)) await (await import('./defaults.ts')).applyDefaults(command, DEFAULTS_FILE);
  })
  .addHelpText('after', '\nExamples:\n  tlafit demo\n  tlafit run ../my-service --focus "leader election"');

// A command's file imports its work only when it runs, which keeps --help quick.
const commands = new URL('commands/', import.meta.url);
const files = readdirSync(commands).filter((file) => extname(file) === extname(import.meta.url));
for (const { default: command } of await Promise.all(files.map((file) => import(new URL(file, commands).href)))) {
  program.addCommand(command.copyInheritedSettings(program));
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.badInput;
  else fail(error, process.argv.includes('--json'));
}
