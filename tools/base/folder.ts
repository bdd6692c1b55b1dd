import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { execa } from 'execa';
import { glob } from 'tinyglobby';
import { unique } from './collections.ts';
import { EnvironmentError } from './errors.ts';
import { hashOfFile, readForeign, sha256 } from './files.ts';

/** The plain files below a folder, as sorted relative paths. Links are left out, and so are hidden files unless asked for. */
export async function listFiles(folder: string, { hidden = false } = {}): Promise<string[]> {
  return (await glob('**', { cwd: folder, dot: hidden, followSymbolicLinks: false, ignore: ['.git/**'] })).sort();
}

/** A hash of the names and contents of a folder's files, or of those that `keep` accepts. */
export async function hashOf(folder: string, keep: (file: string) => boolean = () => true): Promise<string> {
  const files = (await listFiles(folder)).filter(keep);
  const hashes = await Promise.all(files.map(async (file) => [file, await hashOfFile(join(folder, file))]));
  return sha256(JSON.stringify(hashes));
}

/** The files that only one of two folders has, or whose contents differ. */
export async function differingFiles(before: string, after: string): Promise<string[]> {
  const [olds, news] = [new Set(await listFiles(before)), new Set(await listFiles(after))];
  const differing: string[] = [];
  for (const file of unique([...olds, ...news])) {
    const isSame =
      olds.has(file) &&
      news.has(file) &&
      (await hashOfFile(join(before, file))) === (await hashOfFile(join(after, file)));
    if (!isSame) differing.push(file);
  }
  return differing;
}

/** A unified diff of these files. */
export async function diffOfFolders(before: string, after: string, files: string[], context = 2): Promise<string> {
  const textIn = (folder: string, file: string) =>
    existsSync(join(folder, file)) ? readForeign(join(folder, file)) : '';
  let diff = '';
  for (const file of files) {
    const [old, current] = [await textIn(before, file), await textIn(after, file)];
    diff += createTwoFilesPatch(file, file, old, current, undefined, undefined, { context });
  }
  return diff;
}

/** Copies a folder with its links and times, into a new one. Node's own `cp` takes many times as long as the system's. */
export async function copyTree(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  const { failed, stderr, shortMessage } = await execa('cp', ['-RPp', `${resolve(from)}/.`, resolve(to)], {
    reject: false,
  });
  if (failed) throw new EnvironmentError(`cannot copy ${from}: ${stderr?.split('\n')[0] || shortMessage}`);
}
