/** What `update` does with no model, and how it puts the result in place. */
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { gitIn } from '../base/git.ts';
import type { ToolOptions } from '../base/options.ts';
import type { TargetSource } from '../code/repo/source-schema.ts';
import type { CodeCopy } from '../gate/code-copy.ts';
import { readFittedSource, SOURCE_FILE } from '../gate/fitted-schema.ts';
import { loadProbes, PROBES_FILE } from '../probe/probes-schema.ts';
import { keepTraceNames } from './aliases.ts';
import { baselineOf, lastCommitOf } from './baseline.ts';
import { folderCode } from './folder-code.ts';
import { followRenames } from './follow.ts';
import { relocate } from './relocate.ts';

/** The checkout that holds a folder and its probed code, or else where the folder says that it came from. */
export async function homeOf(specFolder: string, options: ToolOptions): Promise<string | undefined> {
  const top =
    (await lastCommitOf(specFolder, options)) &&
    (await gitIn(specFolder, options).ask(['rev-parse', '--show-toplevel']))?.trim();
  const files = (await loadProbes(join(specFolder, PROBES_FILE))).probes.map(({ file }) => file);
  const hasCode = top && (await gitIn(top, options).ask(['log', '-1', '--format=%H', '--', ...files]))?.trim();
  return hasCode ? top : (await readFittedSource(specFolder))?.origin;
}

/** Follows renames and moves in `staged`, a copy of the spec folder. */
export async function mend(copy: CodeCopy, source: TargetSource, staged: string) {
  const { places, options } = copy;
  const probes = await loadProbes(join(staged, PROBES_FILE));
  const baseline = await baselineOf(copy, source, probes);
  if (!baseline)
    return { ...(await relocate(staged, probes, await folderCode(probes, staged, places.original))), baseline };
  const { drift, followed, ambiguous } = await followRenames(staged, baseline.code, places.original);
  const aliased = ambiguous.length > 0 ? [] : await keepTraceNames({ ...places, specFolder: staged }, drift, options);
  const isKnown = (rename: (typeof aliased)[number]) =>
    followed.some(({ from, to }) => from === rename.from && to === rename.to);
  return { baseline, ambiguous, followed: [...followed, ...aliased.filter((rename) => !isKnown(rename))] };
}

/** No signal is handled in between, since nothing here waits. The record of the source comes last. */
export function install(files: string[], from: string, to: string): void {
  const contents = [...files, SOURCE_FILE].map((file) => ({
    path: join(to, file),
    content: existsSync(join(from, file)) && readFileSync(join(from, file)),
  }));
  for (const { path, content } of contents) {
    mkdirSync(dirname(path), { recursive: true });
    if (content) writeFileAtomic.sync(path, content);
    else rmSync(path, { force: true });
  }
}
