import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { lexer } from 'marked';
import { packageRoot } from '../../tools/base/paths.ts';
import { shellWord } from '../../tools/base/text.ts';

/** The arguments that make Node run the command line. */
export const cliArgs = [join(packageRoot, 'dist/cli/main.js')];

/** Starts the command line as a user would. The result has `exitCode`, `stdout` and `stderr`. */
export function tlafit(args, options = {}) {
  return execa(process.execPath, [...cliArgs, ...args], { reject: false, ...options });
}

/** The commands on a folder's page, in order. */
export const commandsIn = (folder) =>
  lexer(readFileSync(join(folder, 'report.md'), 'utf8')).flatMap(({ lang, text }) => (lang === 'sh' ? [text] : []));

/** Gives a command to a shell, as a user who pastes it would. */
export function paste(command, options = {}) {
  const script = `tlafit() { ${[process.execPath, ...cliArgs].map(shellWord).join(' ')} "$@"; }\n${command}`;
  return execa('sh', ['-ec', script], { reject: false, ...options });
}
