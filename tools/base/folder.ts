import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { hashOfFile, sha256 } from './files.ts';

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
