import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import { withTempFolder } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { copySource } from '../code/repo/copy.ts';
import type { TargetSource } from '../code/repo/source-schema.ts';
import { confinedTo, requireSandboxFor } from '../code/repo/trust.ts';
import { PROBES_FILE } from '../probe/probes-schema.ts';
import type { Places } from '../probe/trace.ts';
import { type FittedSource, readFittedSource, SOURCE_FILE } from './fitted-schema.ts';
import { BINDING_FILE } from './request.ts';

export interface CodeRequest {
  specFolder: string;
  /** The code to check against. By default, the source and commit that the folder records. */
  repo?: string;
  ref?: string;
  /** The user's own traces, with which no code is needed. */
  logs?: string[];
  /** Keeps the traces and the harness. */
  out?: string;
}

/** A private copy of the code that a spec folder is checked against. */
export interface CodeCopy {
  places: Places;
  /** Confined to that source. */
  options: ToolOptions;
  /** A temporary folder. */
  work: string;
  fitted?: FittedSource;
  source?: TargetSource;
}

export function requireSpecFolder({ specFolder, logs }: CodeRequest): void {
  const missing = [BINDING_FILE, ...(logs ? [] : [PROBES_FILE])].find((file) => !existsSync(join(specFolder, file)));
  if (missing) throw new InputError(`${specFolder} is not a spec folder: it has no ${missing}`);
}

/** Lends `use` a copy, which is gone afterwards. */
export async function withCode<T>(
  request: CodeRequest,
  options: ToolOptions,
  use: (copy: CodeCopy) => Promise<T>,
): Promise<T> {
  const { specFolder, repo, out, logs } = request;
  requireSpecFolder(request);
  const fitted = await readFittedSource(specFolder);
  const origin = repo ?? fitted?.origin;
  if (!origin && !logs) throw new InputError(`${specFolder} has no ${SOURCE_FILE}, so name the code with --repo`);
  // Uncommitted changes exist only in the folder that they were made in.
  const ref = request.ref ?? (repo || fitted?.dirty ? undefined : fitted?.commit);
  return withTempFolder(async (work) => {
    const [original, copy] = [join(work, 'original'), join(work, 'source')];
    const places = { specFolder, original, copy, outFolder: join(resolve(out ?? work), 'traces') };
    if (!origin || logs) return use({ places, options, work, fitted });
    requireSandboxFor(origin, options);
    const leaveOut = out ? [places.outFolder, resolve(out, 'harness')] : [];
    const source = await copySource(
      { source: origin, ref, exclude: fitted?.exclude, dest: original, leaveOut },
      options,
    );
    for (const warning of source.warnings) options.progress?.(warning);
    return use({ places, options: confinedTo(source, options), work, fitted, source });
  });
}
