/** Notices a command that changes the code that it is meant to run. */
import { readFileSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { resolveInside } from '../../base/files.ts';
import { languageOf } from '../../code/parse/parse.ts';
import { TraceFailure } from '../failure.ts';
import { isReformatted, mayRunFormatter } from './formatters.ts';
import { statsOf, type WorkingCopy } from './working-copy.ts';

const LOCK_FILE = /^(go\.sum|go\.work\.sum|package-lock\.json|.*\.lock|.*\.lockfile)$/;
const BUILD_OUTPUT = /(^|\/)(target|build|out|bin|dist|\.gradle|CMakeFiles)\/|\.(class|o|a|so|d|exe|log)$/;
const GENERATED = /\bgenerated\b.*\b(do not (edit|modify)|by|from)\b|@generated|\bauto-?generated\b/i;
const HEADER_BYTES = 2048;
const MAX_LISTED_CHANGES = 10;

/** Source that no build makes. JavaScript is often built, and a package manager sets its mode. */
const isOnlyWritten = (path: string) => languageOf(path) !== undefined && !/\.([cm]?js|d\.[cm]?ts)$/.test(path);

const replacements = (manifest: Buffer) => String(`${manifest}`.match(/\S+(?: v\S+)?\s*=>.*/g));

/** Whether an ordinary build may rewrite this file of the target. */
function isBuildsOwn(path: string, pristine: Buffer): boolean {
  const header = pristine.subarray(0, HEADER_BYTES);
  if (GENERATED.test(header.toString()) || LOCK_FILE.test(basename(path))) return true;
  return !isOnlyWritten(path) && (BUILD_OUTPUT.test(path) || header.includes(0));
}

/**
 * Runs a command of probes.yaml. If it changes the target, nothing that was built in the copy is trusted again.
 * A process cannot set a file's change time, so source code that was changed and put back still shows.
 */
export async function watched<T>(
  copy: WorkingCopy,
  { name, command }: { name: string; command: string },
  run: () => Promise<T>,
): Promise<T> {
  const { folder, original, ownFiles, added } = copy;
  const before = statsOf(folder, [...ownFiles, ...added]);
  const own = new Set(ownFiles);
  const isFormattable = (path: string) => mayRunFormatter(command) && languageOf(path) === 'java';
  const textIn = (root: string, path: string) => readFileSync(join(root, path), 'latin1');
  const written = new Map(
    added.filter((path) => before.has(path) && isFormattable(path)).map((path) => [path, textIn(folder, path)]),
  );
  /** Puts back a file that a formatter has been over, since errors and stacks are read by its lines. */
  const undoesFormatting = (path: string, now: Stats | undefined): boolean => {
    if (!now?.isFile() || !isFormattable(path)) return false;
    const text = written.get(path) ?? textIn(original, path);
    if (!isReformatted(text, textIn(folder, path))) return false;
    const place = resolveInside(folder, path);
    rmSync(place);
    writeFileSync(place, text, 'latin1');
    return true;
  };
  const isChange = (path: string, now: Stats | undefined): boolean => {
    // The driver's own scripts and manifests are its own affair.
    if (added.includes(path)) return own.has(path) || languageOf(path) !== undefined;
    const pristine = readFileSync(join(original, path));
    if (isBuildsOwn(path, pristine)) return false;
    if (isOnlyWritten(path) || !now?.isFile()) return true;
    // `chmod +x gradlew` changes no content, and `go mod tidy` swaps no code for other code.
    const content = readFileSync(join(folder, path));
    return basename(path) === 'go.mod' ? replacements(content) !== replacements(pristine) : !content.equals(pristine);
  };
  const check = async () => {
    const after = statsOf(folder, [...before.keys()]);
    const message = `the \`${name}\` command changed this file. Traces must come from the code as it is, so commands may only add files`;
    const problems = [...before]
      .filter(([path, { ctimeMs, ino }]) => after.get(path)?.ctimeMs !== ctimeMs || after.get(path)?.ino !== ino)
      .filter(([path]) => !undoesFormatting(path, after.get(path)))
      .flatMap(([file]) => (isChange(file, after.get(file)) ? { file, message } : []));
    if (problems.length === 0) return;
    await copy.discard();
    throw new TraceFailure({ status: 'target-changed', problems: problems.slice(0, MAX_LISTED_CHANGES) });
  };
  return run().finally(check);
}
