import { styleText } from 'node:util';
import { InputError, messageOf } from '../tools/base/errors.ts';

export const EXIT = { passed: 0, checkFailed: 1, badInput: 2, environment: 3, noVerdict: 4 } as const;

export const RECORDED = "The model's turns are recorded, so no model is called.";

/** Text from repositories, traces and models must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, (character) => (character === '\r' ? '' : '\uFFFD'));
}

/** Colours text for standard error on a terminal, unless NO_COLOR is set. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stderr.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}

export function progress(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Prints a command's one result: the data with --json, otherwise the text. */
export function print(flags: { json?: boolean }, data: unknown, text: string, exitCode: number = EXIT.passed): void {
  process.stdout.write(`${flags.json ? JSON.stringify(data, null, 2) : printable(text)}\n`);
  process.exitCode = exitCode;
}

export function fail(error: unknown, json: boolean): void {
  const kind = error instanceof InputError ? 'input' : 'environment';
  progress(`tlafit: ${process.env.TLAFIT_DEBUG && error instanceof Error ? error.stack : messageOf(error)}`);
  if (json) process.stdout.write(`${JSON.stringify({ error: { kind, message: messageOf(error) } }, null, 2)}\n`);
  process.exitCode = kind === 'input' ? EXIT.badInput : EXIT.environment;
}
