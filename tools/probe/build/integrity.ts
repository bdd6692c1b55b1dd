/** Notices a command that changes the code that it is meant to run. */
import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { languageOf } from '../../code/parse/parse.ts';

const LOCK_FILE = /^(go\.sum|go\.work\.sum|package-lock\.json|.*\.lock|.*\.lockfile)$/;
const BUILD_OUTPUT = /(^|\/)(target|build|out|bin|dist|\.gradle|CMakeFiles)\/|\.(class|o|a|so|d|exe|log)$/;
const GENERATED = /\bgenerated\b.*\b(do not (edit|modify)|by|from)\b|@generated|\bauto-?generated\b/i;
const HEADER_BYTES = 2048;

/** Files that are gone have no stamp. */
export function stampsOf(folder: string, paths: readonly string[]): Map<string, Stats> {
  const stamps = new Map<string, Stats>();
  for (const path of paths) {
    try {
      stamps.set(path, lstatSync(join(folder, path)));
    } catch {
      // Gone, or a folder above it is.
    }
  }
  return stamps;
}

const replacements = (manifest: Buffer) =>
  manifest
    .toString()
    .match(/\S+(?: v\S+)?\s*=>.*/g)
    ?.join();

/** Whether an ordinary build may rewrite this file of the target. */
function isBuildsOwn(path: string, pristine: Buffer): boolean {
  const header = pristine.subarray(0, HEADER_BYTES);
  if (GENERATED.test(header.toString()) || LOCK_FILE.test(basename(path))) return true;
  return !languageOf(path) && (BUILD_OUTPUT.test(path) || header.includes(0));
}

interface Watched {
  folder: string;
  original: string;
  ownFiles: string[];
  added: string[];
}

/**
 * Starts to watch a copy, and gives a function that lists the files changed since. A process cannot set a file's
 * change time, so source code that was changed and put back still shows.
 */
export function watch({ folder, original, ownFiles, added }: Watched): () => string[] {
  const before = stampsOf(folder, [...ownFiles, ...added]);
  const own = new Set(ownFiles);
  const isChange = (path: string, now: Stats | undefined): boolean => {
    // The driver's own scripts and manifests are its own affair.
    if (added.includes(path)) return own.has(path) || languageOf(path) !== undefined;
    const pristine = readFileSync(join(original, path));
    if (isBuildsOwn(path, pristine)) return false;
    if (languageOf(path) || !now?.isFile()) return true;
    // `chmod +x gradlew` changes no content, and `go mod tidy` swaps no code for other code.
    const content = readFileSync(join(folder, path));
    return basename(path) === 'go.mod' ? replacements(content) !== replacements(pristine) : !content.equals(pristine);
  };
  return () => {
    const after = stampsOf(folder, [...before.keys()]);
    return [...before]
      .filter(([path, { ctimeMs, ino }]) => after.get(path)?.ctimeMs !== ctimeMs || after.get(path)?.ino !== ino)
      .flatMap(([path]) => (isChange(path, after.get(path)) ? path : []));
  };
}
