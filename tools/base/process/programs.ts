import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Where a shell in `cwd` would find a command. */
export function findProgram(command: string, path = process.env.PATH ?? '', cwd = '/'): string | undefined {
  const folders = command.includes('/') ? [''] : path.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, command)).find(isProgram);
}
