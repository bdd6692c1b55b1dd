import { join } from 'node:path';
import { execa } from 'execa';
import { packageRoot } from '../../tools/base/paths.ts';

/** The arguments that make Node run the command line from its source. */
export const cliArgs = [
  '--import',
  join(packageRoot, 'node_modules/tsx/dist/loader.mjs'),
  join(packageRoot, 'cli/main.ts'),
];

/** Starts the command line as a user would. The result has `exitCode`, `stdout` and `stderr`. */
export function tlafit(args, options = {}) {
  return execa(process.execPath, [...cliArgs, ...args], { reject: false, ...options });
}
