import { join } from 'node:path';
import { execa } from 'execa';
import { packageRoot } from '../../tools/base/paths.ts';

/** The arguments that make Node run the command line. */
export const cliArgs = [join(packageRoot, 'dist/cli/main.js')];

/** Starts the command line as a user would. The result has `exitCode`, `stdout` and `stderr`. */
export function tlafit(args, options = {}) {
  return execa(process.execPath, [...cliArgs, ...args], { reject: false, ...options });
}
