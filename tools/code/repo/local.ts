import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { git, records, tryGit } from './git.ts';
import type { Repository } from './source-schema.ts';

export interface Checkout extends Repository {
  /** The root of the work tree. A bare repository has none. */
  top?: string;
}

export async function existingFolder(source: string): Promise<string> {
  const status = await stat(source).catch(() => undefined);
  if (!status) {
    const hint = /^[\w-]+(\.[\w-]+)+\/./.test(source) ? ` Did you mean https://${source}?` : '';
    throw new InputError(`${source} does not exist, and is not a git URL.${hint}`);
  }
  if (!status.isDirectory()) throw new InputError(`${source} is a file: give the folder that holds the project`);
  return realpath(source);
}

/** The repository that a folder belongs to. A folder that merely lies inside one, untracked, belongs to none. */
export async function checkoutOf(folder: string, options: ToolOptions): Promise<Checkout | undefined> {
  const place = { cwd: folder };
  const facts = await tryGit(
    place,
    ['rev-parse', '--is-inside-work-tree', '--git-common-dir', '--show-prefix'],
    options,
  );
  if (facts === undefined) return undefined;
  const [inWorkTree, gitPath = '', prefix = ''] = facts.split('\n');
  const gitFolder = resolve(folder, gitPath);
  if (inWorkTree !== 'true') return { gitFolder, prefix };
  if (prefix !== '' && (await git(place, ['ls-files', '-z'], options)) === '') return undefined;
  return { gitFolder, prefix, top: resolve(folder, prefix.replace(/[^/]+/g, '..')) };
}

/** Why git refuses a folder that looks like a checkout. In a container, it often belongs to another user. */
export async function gitRefusalOf(folder: string, options: ToolOptions): Promise<string | undefined> {
  if (!existsSync(resolve(folder, '.git'))) return undefined;
  return git({ cwd: folder }, ['rev-parse'], options).then(() => undefined, messageOf);
}

/** The files and folders below `folder` that git ignores. */
export async function ignoredPaths(folder: string, options: ToolOptions): Promise<Set<string>> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  return new Set(records(await git({ cwd: folder }, args, options)).map((path) => path.replace(/\/$/, '')));
}

/** The files below `folder` that are new, changed or deleted since the last commit. */
export async function changedPaths(folder: string, prefix: string, options: ToolOptions): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--', '.'];
  return records(await git({ cwd: folder }, args, options)).map((record) => record.slice('XY '.length + prefix.length));
}
