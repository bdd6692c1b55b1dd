/** The working copy of a target: kept between calls, so that its builds are incremental. */

import { existsSync, lstatSync, type Stats } from 'node:fs';
import { cp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { readJson, resolveInside, sha256, writeJson, writeText } from '../../base/files.ts';
import { copyTree, listFiles } from '../../base/folder.ts';
import { type CopyState, copyStateSchema } from './copy-schema.ts';

/** Files that are gone have no stamp. */
export function statsOf(folder: string, paths: readonly string[]): Map<string, Stats> {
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

export class WorkingCopy {
  private constructor(
    readonly folder: string,
    readonly original: string,
    /** The paths of the target's own files. */
    readonly ownFiles: string[],
    private state: CopyState,
  ) {}

  static async open(original: string, folder: string): Promise<WorkingCopy> {
    const ownFiles = await listFiles(original, { hidden: true });
    const stamps = [...statsOf(original, ownFiles)].map(([path, { size, mtimeMs }]) => [path, size, mtimeMs]);
    const identity = sha256(JSON.stringify(stamps));
    const copy = new WorkingCopy(folder, original, ownFiles, { original: '', added: {} });
    if (existsSync(copy.statePath)) copy.state = await readJson(copy.statePath, copyStateSchema);
    else if (existsSync(folder) && (await readdir(folder)).length > 0) {
      throw new InputError(`${folder} is not empty, so the target is not copied there`);
    }
    if (copy.state.original !== identity || !existsSync(folder)) {
      await copy.discard();
      await copyTree(original, folder);
      await copy.remember({ original: identity });
    }
    return copy;
  }

  /** Beside the copy, where the target's commands cannot write. */
  private get statePath(): string {
    return `${this.folder}.state.json`;
  }

  get added(): string[] {
    return Object.keys(this.state.added);
  }

  /** The last `setup` that succeeded. */
  get setup(): string | undefined {
    return this.state.setup;
  }

  /** Copies it with all that was fetched and built, and without the probes and the driver. */
  async copyUnprobed(folder: string): Promise<void> {
    await copyTree(this.folder, folder);
    for (const path of this.added) await this.put(folder, path);
  }

  /** Without a text, the file becomes as the target has it. */
  private async put(folder: string, path: string, text?: string): Promise<void> {
    const place = resolveInside(folder, path);
    await rm(place, { force: true, recursive: true });
    if (text !== undefined) await writeText(place, text);
    else if (this.ownFiles.includes(path)) await cp(join(this.original, path), place);
  }

  has(step: 'setup' | 'build', given: string): boolean {
    return this.state[step] === given;
  }

  async remember(change: Partial<CopyState>): Promise<void> {
    this.state = { ...this.state, ...change };
    await writeJson(this.statePath, this.state);
  }

  /** Removes the copy with all that was built in it. */
  async discard(): Promise<void> {
    await this.remember({ original: '', added: {}, setup: undefined, build: undefined });
    await rm(this.folder, { recursive: true, force: true });
  }

  /** Makes `files` the only additions, and touches no file that is already right. */
  async update(files: readonly { path: string; text: string }[]): Promise<void> {
    const before = this.state.added;
    const added = Object.fromEntries(files.map(({ path, text }) => [path, sha256(text)]));
    const changed = Object.keys({ ...before, ...added }).filter(
      (path) => before[path] !== added[path] || !existsSync(join(this.folder, path)),
    );
    if (changed.length === 0) return;
    // Noted first, so that a call that is killed here leaves nothing unknown behind.
    const unknown = Object.fromEntries(changed.map((path) => [path, '']));
    await this.remember({ added: { ...before, ...unknown }, build: undefined });
    for (const path of changed) await this.put(this.folder, path, files.find((file) => file.path === path)?.text);
    await this.remember({ added });
  }
}
